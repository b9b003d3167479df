import type { FileStore } from '../ports';
import { locationOf } from '../transcript/attachment-names';
import { textOf, type Excerpt, type Reading } from '../types';
import { sum, tokensOf } from '../util';
import { readingTokens } from './carried-readings';
import { questionText, type ContextState } from './context-state';
import { isPaste } from './plan-input';
import { LEAST_FOCUS_SHARE } from './read-modes';
import { recallRoomOf } from './recalled-passages';
import { excerptBytes } from './segments';
import { locationsIn, newReading, readWhole, withoutText } from './whole-readings';

/** The heading of a Focus. */
const HEADING_TOKENS = 30;
/** A follow-up adds at most this share of a Focus, and with less room than the least, the Focus is made afresh. */
const FOLLOW_UP_SHARE = { most: 0.4, least: 0.05 };
const LEAST_FOCUS_TOKENS = 50;
const CHOSEN_FOCUS = { share: 0.25, leastTokens: 32_000 };
const CHANGE_HINT_CHARACTERS = 1000;
/** A new Focus names the files that are gone, unless that would take more than this share of it. */
const MOST_REMOVALS_SHARE = 0.1;

/** What a request carries of the attachments. */
export interface AttachedText {
  readings: Reading[];
  /** Those among them that are not stored yet. */
  newReadings: Reading[];
  /** The state's stable tokens, with these whole readings in place of the stored ones. */
  stable: number;
  /** In an estimate: the tokens that whole attachments and a new Focus are yet to add. */
  unread: number;
  unfocused: number;
  /** The request goes on with a stored Focus. */
  followsUp: boolean;
}

/** `losesPrefix` says that the cached prefix is lost anyway, so outdated copies of files may as well go. */
export async function readAttachments(
  state: ContextState,
  files: FileStore,
  options: { estimates?: boolean; losesPrefix: boolean; compressedTo?: number },
  signal: AbortSignal,
): Promise<AttachedText> {
  const { readings, made, unread } = await readWhole(state, files, options);
  const withWhole =
    state.stable - state.unread - readingTokens(state.readings) + readingTokens(readings) + unread;
  const stable = Math.min(withWhole, options.compressedTo ?? Infinity);
  const planned = planFocus(state, stable);
  const { stored, added } = options.estimates
    ? { ...planned, added: [] }
    : await readFocus(state, planned, readings, files, signal);
  const followsUp = stored.length > 0;
  return {
    readings: [...readings, ...stored, ...added],
    newReadings: [...(state.newProjectReading ? [state.newProjectReading] : []), ...made, ...added],
    stable,
    unread,
    unfocused: options.estimates && !followsUp ? Math.min(planned.freshRoom, tokensOf(state.focused)) : 0,
    followsUp,
  };
}

/** The size up to which a request is filled with a Focus and recalled passages. */
export function fillLimit({ room }: ContextState, stable: number): number {
  return Math.floor(Math.min(room.usable, Math.max(room.fitted, stable + room.budget * LEAST_FOCUS_SHARE)));
}

/** What a Focus would take if nothing else needed the room. */
export function wantedFocus(state: ContextState): number {
  const { focused } = state;
  if (focused.length === 0) return 0;
  const isChosen = focused.every(({ attachment }) => attachment.mode === 'focus');
  const scanOf = (id: string) => state.attached.find(({ attachment }) => attachment.id === id)?.scan;
  const most =
    sum(focused, ({ attachment, tokens }) => scanOf(attachment.id)?.focusTokens ?? tokens * 2) + 500;
  return Math.floor(Math.min(focusSize(tokensOf(focused), isChosen, state), most));
}

/** The most that a Focus of so many tokens takes. One that is chosen for what would fit whole is meant to save. */
export function focusSize(
  whole: number,
  isChosen: boolean,
  { settings, limits, room }: ContextState,
): number {
  const most = settings.focusTokens / limits.scale;
  if (!isChosen || whole > room.usable) return most;
  return Math.min(most, Math.max(CHOSEN_FOCUS.leastTokens / limits.scale, whole * CHOSEN_FOCUS.share));
}

/** Whether a Focus is only an overview, since no file had the words of its question. */
export function isUnmatched({ excerpts }: Reading): boolean {
  return excerpts.some(({ unmatched }) => unmatched);
}

interface FocusPlan {
  /** The stored Focus, if it still serves. */
  stored: Reading[];
  /** What the question may add to it, and what may be added in all, with the changes to its files. */
  room: number;
  spare: number;
  /** For a new Focus. */
  freshRoom: number;
}

function planFocus(state: ContextState, stable: number): FocusPlan {
  const { focused, history, question, steps } = state;
  const left = fillLimit(state, stable) - stable;
  const forRecall = Math.min(recallRoomOf(state), left / 4);
  const room = Math.min(wantedFocus(state), left - forRecall) - HEADING_TOKENS;
  const fresh = { stored: [], room: 0, spare: 0, freshRoom: room < LEAST_FOCUS_TOKENS ? 0 : room };
  if (fresh.freshRoom === 0) return fresh;

  const stored = history.focus;
  const [first] = stored;
  const ids = focused.map(({ attachment }) => attachment.id);
  // A map in format 1 does not record what it names, so it cannot be held against the rules.
  if (first?.maskVersion === undefined) return fresh;
  const sameAttachments =
    first.attachments.length === ids.length && ids.every((id) => first.attachments.includes(id));
  if (!first.room || !sameAttachments || room > first.room * 1.5 || first.room > wantedFocus(state) * 1.25)
    return fresh;

  const taken = readingTokens(stored) + HEADING_TOKENS * stored.length;
  const spare = Math.min(state.room.usable - stable - forRecall, 2 * first.room) - taken;
  const madeForQuestion = stored.at(-1)?.question === question.id || steps.latest.results;
  if (isUnmatched(first) && !madeForQuestion) return fresh;
  const least = madeForQuestion ? 0 : first.room * FOLLOW_UP_SHARE.least + HEADING_TOKENS;
  if (mediaLeft(state, stored) < 0 || spare < least) return fresh;
  const more = Math.floor(Math.min(spare - HEADING_TOKENS, first.room * FOLLOW_UP_SHARE.most));
  return { ...fresh, stored, room: madeForQuestion ? 0 : more, spare: spare - HEADING_TOKENS };
}

function mediaLeft({ attached, limits }: ContextState, focus: Reading[]): number {
  const whole = sum(attached, ({ mode, scan }) => (mode === 'whole' ? scan.mediaBytes : 0));
  return limits.mediaBytes - whole - sum(focus, ({ excerpts }) => excerptBytes(excerpts));
}

/** Adds to the stored Focus, or makes a new one if that has no room for what must be added. */
async function readFocus(
  state: ContextState,
  { stored, room, spare, freshRoom }: FocusPlan,
  whole: Reading[],
  files: FileStore,
  signal: AbortSignal,
): Promise<{ stored: Reading[]; added: Reading[] }> {
  // The files are scanned once for a send, so they cannot have changed between its tool steps.
  if (freshRoom === 0 || (stored.length > 0 && state.steps.latest.results)) return { stored, added: [] };
  const attachments = state.focused.map(({ attachment }) => attachment);
  for (const paste of attachments.filter(isPaste)) await files.scan(paste, {}, signal);
  const sentWhole = locationsIn(
    whole,
    state.attached.flatMap(({ attachment, mode }) => (mode === 'whole' ? attachment : [])),
  );
  const isSentWhole = ({ attachment: id, path }: Excerpt) =>
    attachments.some((attachment) => attachment.id === id && sentWhole.has(locationOf(attachment, path)));
  const read = async (earlier: Reading[], most: number, question: string) => {
    const held = withoutText(earlier.flatMap(({ excerpts }) => excerpts));
    const query = {
      question,
      previousReply: previousReplyOf(state),
      room: Math.floor(most),
      held,
      mediaBytes: mediaLeft(state, earlier),
    };
    const excerpts = (await files.focus(attachments, query, signal)).filter(
      (excerpt) => !isSentWhole(excerpt),
    );
    const ids = attachments.map(({ id }) => id);
    return newReading(state, {
      mode: 'focus',
      attachments: ids,
      fresh: earlier.length === 0,
      room: query.room,
      excerpts,
    });
  };

  const question = questionText(state);
  if (stored.length === 0 || stored.some(({ excerpts }) => excerpts.some(isSentWhole)))
    return { stored: [], added: [await read([], freshRoom, question)] };
  const followUp = await read(stored, room, question);
  if (followUp.excerpts.length === 0) return { stored, added: [] };
  // A file that is gone may have been moved to where it is ignored, and old notes may name one that is hidden now.
  const removals = followUp.excerpts.filter(({ form }) => form === 'removed');
  const maps = new Set(stored.flatMap(({ excerpts }) => excerpts.filter(isMap).map(({ path }) => path)));
  if (removals.length > 0 || followUp.excerpts.some((excerpt) => isMap(excerpt) && maps.has(excerpt.path))) {
    const told = tokensOf(removals) <= freshRoom * MOST_REMOVALS_SHARE ? removals : [];
    const focus = await read([], freshRoom - tokensOf(told), question);
    return { stored: [], added: [{ ...focus, excerpts: [...focus.excerpts, ...told] }] };
  }
  // A question that wants more than is left would be served worse than if it had been asked first.
  const isCramped =
    room > 0 && room < freshRoom * FOLLOW_UP_SHARE.most * 0.9 && tokensOf(followUp.excerpts) > room * 0.9;
  if (!isCramped && tokensOf(followUp.excerpts) <= spare && mediaLeft(state, [...stored, followUp]) >= 0)
    return { stored, added: [followUp] };
  // With the changed lines in its question, the new Focus ranks them first.
  const changed = followUp.excerpts.filter(({ hash, path }) =>
    stored.some(({ excerpts }) => excerpts.some((sent) => sent.path === path && sent.hash !== hash)),
  );
  const hint = changed.map(({ text }) => text.slice(0, CHANGE_HINT_CHARACTERS)).join('');
  return {
    stored: [],
    added: [await read([], freshRoom, `${question}\n${hint.slice(0, CHANGE_HINT_CHARACTERS * 4)}`.trimEnd())],
  };
}

function isMap({ form }: Excerpt): boolean {
  return form === 'map';
}

function previousReplyOf({ steps: { earlier, question } }: ContextState): string {
  const previous = earlier.findLast(({ end }) => end < question.end)?.message;
  return previous?.role === 'model' ? textOf(previous.parts) : '';
}
