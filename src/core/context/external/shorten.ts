import { countableText, textOf } from '../../types';
import { formatCount, sum } from '../../util';
import { MEDIA_NOTE } from '../prompts';
import { cutText, type Searcher } from './cut-text';
import { countParts, withParts, type CountedPart, type Counter, type Turn } from './turns';
import { withResponse, type Json } from './wire-format';

/** The ways in which one turn is made shorter. */

/** Below this, a stub would free too little to be worth what it loses. */
const LEAST_STUBBED_TOKENS = 120;
/** More of one result makes answers worse and dearer, however large the window. */
const MOST_CUT_RESULT_TOKENS = 100_000;
/** A message of more parts, such as one for each file, is cut as one text. */
const MOST_PARTS = 32;
const QUERY_CHARACTERS = 2000;
const QUERY_END_CHARACTERS = 400;

/** In a log, these lines bear on any task. */
export const FAILURE_QUERY = 'error exception failed fatal';

function stubText(tool: string, tokens: number): string {
  return `[This output of ${formatCount(tokens)} tokens was left out to fit the context. To see it again, repeat the ${tool} call, unless it changes something.]`;
}

/** Each turn with its tool output replaced by stubs, or the turn itself where that frees nothing. */
export async function stubResults(turns: Turn[], counter: Counter): Promise<Turn[]> {
  const large = turns.flatMap(({ parts }) =>
    parts.filter(({ part, tokens }) => part.functionResponse && tokens >= LEAST_STUBBED_TOKENS),
  );
  const stubs = await countParts(
    large.map(({ json, part, tokens }) =>
      withResponse(json, { output: stubText(part.functionResponse!.name, tokens) }),
    ),
    counter,
  );
  const stubOf = new Map(large.map((part, index) => [part, stubs[index]!]));
  return turns.map((turn) => {
    if (turn.kind !== 'results') return turn;
    // Media beside results is what the tools returned.
    const parts = turn.parts.flatMap((part) => (part.part.inlineData ? [] : [stubOf.get(part) ?? part]));
    const changed = parts.length < turn.parts.length || parts.some((part, at) => part !== turn.parts[at]);
    return changed ? withParts(turn.json, parts) : turn;
  });
}

/** The largest size such that all, cut down to it, fit the room. Infinite when they fit as they are. */
export function fairShare(sizes: number[], room: number): number {
  let left = room;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = left / (sizes.length - index);
    if (size > share) return Math.max(0, Math.floor(share));
    left -= size;
  }
  return Infinity;
}

/** Cuts the largest parts of a message or of tool results, so that the turn fits `room` if it can. */
export async function cutTurn(
  turn: Turn,
  room: number,
  queries: string[],
  worker: Counter & Searcher,
): Promise<Turn> {
  const parts = turn.kind === 'message' ? await joinManyTexts(turn.parts, worker) : turn.parts;
  const media = parts.filter(({ part }) => part.inlineData);
  // Media cannot be cut, so it stays whole while it takes at most half of the room, newest first.
  let mediaRoom = Math.max(room / 2, room - sum(parts, ({ part, tokens }) => (part.inlineData ? 0 : tokens)));
  const dropped = new Set(media.toReversed().filter(({ tokens }) => (mediaRoom -= tokens) < 0));
  const kept = await withMediaNote(turn, parts, dropped, worker);
  const texts = kept.filter(({ part }) => !part.inlineData);
  const share = fairShare(
    texts.map(({ tokens }) => tokens),
    room - 1 - sum(kept, ({ part, tokens }) => (part.inlineData ? tokens : 0)),
  );
  const cut: CountedPart[] = [];
  for (const part of kept) {
    const fits = part.tokens <= share || part.part.inlineData;
    cut.push(fits ? part : await cutPart(part, share, queries, worker));
  }
  return withParts(turn.json, cut);
}

export async function withoutMedia(turn: Turn, counter: Counter): Promise<Turn> {
  if (turn.kind === 'results') return (await stubResults([turn], counter))[0]!;
  const media = new Set(turn.parts.filter(({ part }) => part.inlineData));
  return withParts(turn.json, await withMediaNote(turn, turn.parts, media, counter));
}

/** The note goes first, since Gemini takes no text after the results in their turn. */
async function withMediaNote(turn: Turn, parts: CountedPart[], dropped: Set<CountedPart>, counter: Counter) {
  const kept = parts.filter((part) => !dropped.has(part));
  const saysSo = dropped.size > 0 && turn.kind !== 'model';
  return saysSo ? [...(await countParts([{ text: MEDIA_NOTE }], counter)), ...kept] : kept;
}

async function joinManyTexts(parts: CountedPart[], counter: Counter): Promise<CountedPart[]> {
  const texts = parts.filter(({ part }) => part.text !== undefined);
  if (texts.length <= MOST_PARTS) return parts;
  const joined = await countParts([{ text: texts.map(({ part }) => part.text).join('\n') }], counter);
  return [...parts.filter(({ part }) => part.text === undefined), ...joined];
}

async function cutPart(counted: CountedPart, room: number, queries: string[], worker: Counter & Searcher) {
  const { json, part, tokens } = counted;
  const count = async (cut: Json) => (await countParts([cut], worker))[0]!;
  if (!part.functionResponse)
    return cutText({ text: part.text ?? '', tokens }, room, queries, (text) => count({ text }), worker);
  const { key, text, rest } = outputOf(part.functionResponse.response, room);
  const measure = (output: string) => count(withResponse(json, { ...rest, [key]: output }));
  return cutText({ text, tokens }, Math.min(room, MOST_CUT_RESULT_TOKENS), queries, measure, worker);
}

/** The text of a response. Where one field holds the bulk, the others, such as an exit code, stay as they are. */
function outputOf(response: Json, room: number): { key: string; text: string; rest: Json } {
  for (const [key, text] of Object.entries(response)) {
    if (typeof text !== 'string') continue;
    const rest = { ...response, [key]: '' };
    if (JSON.stringify(rest).length < Math.min(room, text.length)) return { key, text, rest };
  }
  return { key: 'output', text: JSON.stringify(response), rest: {} };
}

/** A turn as prose, for searching. */
export function proseOf({ parts }: Turn): string {
  const pieces = parts.map(({ part }) => {
    if (part.functionCall) return `[Called ${countableText(part)}]`;
    if (!part.functionResponse) return part.text ?? '';
    const { name, response } = part.functionResponse;
    return `[Result of ${name}]\n${outputOf(response, QUERY_CHARACTERS).text}`;
  });
  return pieces.join('\n');
}

/** What a message asks. In a long one, that is its last or its first paragraph. */
export function queriesOf({ parts }: Turn): string[] {
  const texts = parts.map(({ part }) => textOf([part]).trim()).filter(Boolean);
  const ends = [...new Set([texts.at(-1), texts[0], texts[1]])].flatMap((text) => {
    if (text === undefined) return [];
    if (text.length <= QUERY_CHARACTERS) return [text];
    const [start, end] = [text.slice(0, QUERY_END_CHARACTERS), text.slice(-QUERY_END_CHARACTERS)];
    const paragraphs = (piece: string) => piece.split(piece.includes('\n\n') ? '\n\n' : '\n');
    return [paragraphs(end).at(-1)!, paragraphs(start)[0]!];
  });
  return [...new Set(ends)];
}
