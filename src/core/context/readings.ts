import type { Library } from '../ports';
import { unstored } from '../transcript/transcript';
import { textOf, type Excerpt, type Reading, type SentExcerpt } from '../types';
import { sum, tokensOf } from '../util';
import { LEAST_FOCUS_SHARE } from './modes';
import { isPaste } from './subject';
import { readingTokens, type Survey } from './survey';

/** The focus's own heading. */
const HEADING_TOKENS = 30;
/** A follow-up adds at most this share of a focus, and with less room than the least, the focus is made afresh. */
const FOLLOW_UP_SHARE = { most: 0.4, least: 0.05 };
const LEAST_FOCUS_TOKENS = 50;

/** The readings that a view carries; `made` are those among them that are not stored yet. */
interface Readings {
  all: Reading[];
  made: Reading[];
}

function newReading(
  survey: Survey,
  fields: Pick<Reading, 'mode' | 'attachments' | 'fresh' | 'excerpts' | 'room'>,
): Reading {
  const question = survey.essentials.steps.question.message.id;
  return { kind: 'reading', ...unstored(), question, ...fields };
}

function heldOf(excerpts: Excerpt[]): SentExcerpt[] {
  return excerpts.map(({ text: _text, media: _media, ...held }) => held);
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
 * keeps the request's prefix; the old copies go when the prefix is lost anyway (`tidy`), or there is no room.
 */
export async function readWhole(survey: Survey, tidy: boolean, library: Library): Promise<Readings> {
  const { history } = survey.subject;
  let spare = survey.essentials.room.usable - survey.stable;
  let all = survey.readings;
  const made: Reading[] = [];
  for (const { attachment, mode, scan } of survey.placed) {
    if (mode !== 'whole') continue;
    const chain = history.whole.get(attachment.id) ?? [];
    const changes = await library.whole(attachment, heldOf(latestOf(chain)));
    const stale = readingTokens(chain) + tokensOf(changes) - scan.wholeTokens;
    const growth = stale - Math.max(0, readingTokens(chain) - scan.wholeTokens);
    const redo =
      chain.length > 0 &&
      stale > 0 &&
      (tidy || growth > spare || stale > scan.wholeTokens || scan.mediaBytes > 0);
    const excerpts = redo ? await library.whole(attachment, []) : changes;
    if (redo) all = all.filter((reading) => !chain.includes(reading));
    else spare -= growth;
    if (excerpts.length === 0 && !redo) continue;
    made.push(
      newReading(survey, { mode, attachments: [attachment.id], fresh: redo || chain.length === 0, excerpts }),
    );
  }
  return { all: [...all, ...made], made };
}

/** The size up to which a request is filled with a focus and recalled passages. */
export function ceilingOf({ essentials: { room } }: Survey, stable: number): number {
  return Math.floor(Math.min(room.usable, Math.max(room.fitted, stable + room.budget * LEAST_FOCUS_SHARE)));
}

/** What a focus would take if nothing else needed the room. */
export function wantedFocus({ focused, subject, limits }: Survey): number {
  if (focused.length === 0) return 0;
  return Math.floor(Math.min(subject.settings.focusTokens / limits.scale, tokensOf(focused) * 2 + 500));
}

type FocusPlan =
  { kind: 'none' } | { kind: 'fresh'; room: number } | { kind: 'followUp'; chain: Reading[]; room: number };

/** Whether the stored focus serves, and what room there is. `reserved` is kept free for recalled passages. */
export function planFocus(survey: Survey, stable: number, reserved: number): FocusPlan {
  const { focused, subject, essentials } = survey;
  const left = ceilingOf(survey, stable) - stable;
  const room = Math.min(wantedFocus(survey), left - Math.min(reserved, left / 4)) - HEADING_TOKENS;
  if (room < LEAST_FOCUS_TOKENS) return { kind: 'none' };

  const chain = subject.history.focus;
  const [first] = chain;
  const ids = focused.map(({ attachment }) => attachment.id);
  const sameAttachments =
    first?.attachments.length === ids.length && ids.every((id) => first.attachments.includes(id));
  if (
    !first?.room ||
    !sameAttachments ||
    room > first.room * 1.5 ||
    first.room > wantedFocus(survey) * 1.25
  ) {
    return { kind: 'fresh', room };
  }
  const taken = readingTokens(chain) + HEADING_TOKENS * chain.length;
  const bytes = sum(chain, ({ excerpts }) => sum(excerpts, ({ media }) => media?.data.length ?? 0));
  const spare =
    Math.min(essentials.room.usable - stable - Math.min(reserved, left / 4), 2 * first.room) - taken;
  const answered =
    chain.at(-1)?.question === essentials.steps.question.message.id || essentials.steps.latest.results;
  if (
    bytes > mediaLeft(survey) ||
    spare < (answered ? 0 : first.room * FOLLOW_UP_SHARE.least + HEADING_TOKENS)
  ) {
    return { kind: 'fresh', room };
  }
  const more = answered ? 0 : Math.floor(Math.min(spare - HEADING_TOKENS, first.room * FOLLOW_UP_SHARE.most));
  return { kind: 'followUp', chain, room: more };
}

function mediaLeft({ placed, limits }: Survey): number {
  return limits.mediaBytes - sum(placed, ({ mode, scan }) => (mode === 'whole' ? scan.mediaBytes : 0));
}

/** The question as the view carries it: of an oversize paste, its start and end. */
export function questionText({ view, essentials }: Survey): string {
  const { message } = essentials.steps.question;
  return textOf(view.slots.findLast((slot) => slot.message === message)?.parts ?? []);
}

export async function readFocus(
  survey: Survey,
  plan: FocusPlan,
  library: Library,
  signal: AbortSignal,
): Promise<Readings> {
  if (plan.kind === 'none') return { all: [], made: [] };
  const chain = plan.kind === 'followUp' ? plan.chain : [];
  if (plan.room === 0) return { all: chain, made: [] };

  const attachments = survey.focused.map(({ attachment }) => attachment);
  for (const paste of attachments.filter(isPaste)) await library.scan(paste, {}, signal);
  const sent = chain.flatMap(({ excerpts }) => excerpts);
  const mediaBytes = mediaLeft(survey) - sum(sent, ({ media }) => media?.data.length ?? 0);
  const query = {
    question: questionText(survey),
    room: Math.floor(plan.room),
    held: heldOf(sent),
    mediaBytes,
  };
  const excerpts = await library.focus(attachments, query, signal);
  const fresh = plan.kind === 'fresh';
  if (!fresh && excerpts.length === 0) return { all: chain, made: [] };
  const ids = attachments.map(({ id }) => id);
  const reading = newReading(survey, { mode: 'focus', attachments: ids, fresh, room: query.room, excerpts });
  return { all: [...chain, reading], made: [reading] };
}
