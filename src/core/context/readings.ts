import type { FileStore } from '../ports';
import { unstored } from '../transcript/transcript';
import type { Excerpt, Reading, SentExcerpt } from '../types';
import { sum, tokensOf } from '../util';
import { questionText, readingTokens, type ContextState } from './context-state';
import { isPaste } from './plan-input';
import { LEAST_FOCUS_SHARE } from './read-modes';
import { recallRoomOf } from './recalled-passages';
import { excerptBytes } from './segments';

/** The heading of a Focus. */
const HEADING_TOKENS = 30;
/** A follow-up adds at most this share of a Focus, and with less room than the least, the Focus is made afresh. */
const FOLLOW_UP_SHARE = { most: 0.4, least: 0.05 };
const LEAST_FOCUS_TOKENS = 50;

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

/** `dropsOldCopies` says that the cached prefix is lost anyway, so outdated copies of files may as well go. */
export async function readAttachments(
  state: ContextState,
  dropsOldCopies: boolean,
  files: FileStore,
  signal: AbortSignal,
): Promise<AttachedText> {
  const whole = await readWhole(state, dropsOldCopies, files);
  const stable = state.stable - state.unread - readingTokens(state.readings) + readingTokens(whole.all);
  const focus = planFocus(state, stable);
  const made = await readFocus(state, focus, files, signal);
  return {
    readings: [...whole.all, ...focus.stored, ...made],
    newReadings: [...whole.made, ...made],
    stable,
    unread: 0,
    unfocused: 0,
    followsUp: focus.stored.length > 0,
  };
}

/** Works from the scans' counts, and reads nothing. `stable` allows for a compression that is due. */
export function estimateAttachments(state: ContextState, stable: number): AttachedText {
  const { stored, room } = planFocus(state, stable);
  const followsUp = stored.length > 0;
  const unfocused = followsUp ? 0 : Math.min(room, tokensOf(state.focused));
  const readings = [...state.readings, ...stored];
  return { readings, newReadings: [], stable, unread: state.unread, unfocused, followsUp };
}

function newReading(
  { question }: ContextState,
  fields: Pick<Reading, 'mode' | 'attachments' | 'fresh' | 'excerpts' | 'room'>,
): Reading {
  return { kind: 'reading', ...unstored(), question: question.id, ...fields };
}

function withoutText(excerpts: Excerpt[]): SentExcerpt[] {
  return excerpts.map(({ text: _text, media: _media, ...rest }) => rest);
}

/** The latest copy of each file in a chain of whole readings. */
function latestOf(chain: readonly Reading[]): Excerpt[] {
  const byPath = new Map(
    chain.flatMap(({ excerpts }) => excerpts.map((excerpt) => [excerpt.path, excerpt] as const)),
  );
  return [...byPath.values()].filter(({ form }) => form !== 'removed');
}

/**
 * Reads what the model lacks of each whole attachment. A changed file is sent again after its old copy, which
 * keeps the request's prefix, for as long as there is room for both.
 */
async function readWhole(state: ContextState, dropsOldCopies: boolean, files: FileStore) {
  let spare = state.room.usable - state.stable;
  let all = state.readings;
  const made: Reading[] = [];
  for (const { attachment, mode, scan } of state.attached) {
    if (mode !== 'whole') continue;
    const chain = state.history.whole.get(attachment.id) ?? [];
    const changes = await files.whole(attachment, withoutText(latestOf(chain)));
    const stale = readingTokens(chain) + tokensOf(changes) - scan.wholeTokens;
    const growth = stale - Math.max(0, readingTokens(chain) - scan.wholeTokens);
    const redo =
      chain.length > 0 &&
      stale > 0 &&
      (dropsOldCopies || growth > spare || stale > scan.wholeTokens || scan.mediaBytes > 0);
    const excerpts = redo ? await files.whole(attachment, []) : changes;
    if (redo) all = all.filter((reading) => !chain.includes(reading));
    else spare -= growth;
    if (excerpts.length === 0 && !redo) continue;
    made.push(
      newReading(state, { mode, attachments: [attachment.id], fresh: redo || chain.length === 0, excerpts }),
    );
  }
  return { all: [...all, ...made], made };
}

/** The size up to which a request is filled with a Focus and recalled passages. */
export function fillLimit({ room }: ContextState, stable: number): number {
  return Math.floor(Math.min(room.usable, Math.max(room.fitted, stable + room.budget * LEAST_FOCUS_SHARE)));
}

/** What a Focus would take if nothing else needed the room. */
export function wantedFocus({ focused, settings, limits }: ContextState): number {
  if (focused.length === 0) return 0;
  return Math.floor(Math.min(settings.focusTokens / limits.scale, tokensOf(focused) * 2 + 500));
}

interface FocusPlan {
  /** The stored Focus, if it still serves. */
  stored: Reading[];
  /** For what is added to it, or for a new one. */
  room: number;
}

function planFocus(state: ContextState, stable: number): FocusPlan {
  const { focused, history, question, steps } = state;
  const left = fillLimit(state, stable) - stable;
  const forRecall = Math.min(recallRoomOf(state), left / 4);
  const room = Math.min(wantedFocus(state), left - forRecall) - HEADING_TOKENS;
  if (room < LEAST_FOCUS_TOKENS) return { stored: [], room: 0 };

  const stored = history.focus;
  const [first] = stored;
  const ids = focused.map(({ attachment }) => attachment.id);
  const sameAttachments =
    first?.attachments.length === ids.length && ids.every((id) => first.attachments.includes(id));
  if (!first?.room || !sameAttachments || room > first.room * 1.5 || first.room > wantedFocus(state) * 1.25)
    return { stored: [], room };

  const taken = readingTokens(stored) + HEADING_TOKENS * stored.length;
  const spare = Math.min(state.room.usable - stable - forRecall, 2 * first.room) - taken;
  const madeForQuestion = stored.at(-1)?.question === question.id || steps.latest.results;
  const least = madeForQuestion ? 0 : first.room * FOLLOW_UP_SHARE.least + HEADING_TOKENS;
  if (mediaLeft(state, stored) < 0 || spare < least) return { stored: [], room };
  const more = Math.floor(Math.min(spare - HEADING_TOKENS, first.room * FOLLOW_UP_SHARE.most));
  return { stored, room: madeForQuestion ? 0 : more };
}

function mediaLeft({ attached, limits }: ContextState, focus: Reading[]): number {
  const whole = sum(attached, ({ mode, scan }) => (mode === 'whole' ? scan.mediaBytes : 0));
  return limits.mediaBytes - whole - sum(focus, ({ excerpts }) => excerptBytes(excerpts));
}

async function readFocus(
  state: ContextState,
  { stored, room }: FocusPlan,
  files: FileStore,
  signal: AbortSignal,
): Promise<Reading[]> {
  if (room === 0) return [];
  const attachments = state.focused.map(({ attachment }) => attachment);
  for (const paste of attachments.filter(isPaste)) await files.scan(paste, {}, signal);
  const query = {
    question: questionText(state),
    room: Math.floor(room),
    held: withoutText(stored.flatMap(({ excerpts }) => excerpts)),
    mediaBytes: mediaLeft(state, stored),
  };
  const excerpts = await files.focus(attachments, query, signal);
  const fresh = stored.length === 0;
  if (!fresh && excerpts.length === 0) return [];
  const ids = attachments.map(({ id }) => id);
  return [newReading(state, { mode: 'focus', attachments: ids, fresh, room: query.room, excerpts })];
}
