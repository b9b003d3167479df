import { toolPartText, type CountingRules } from '../../models/counting';
import type { WorkerPort } from '../../ports';
import { mediaBytesOf, type Part, type Role } from '../../types';
import { sum, tokensOf } from '../../util';
import { listOf, readPart, roleOf, type Json } from './wire-format';

export type Counter = Pick<WorkerPort, 'countParts'>;

export interface CountedPart {
  /** As it is sent. */
  json: Json;
  part: Part;
  tokens: number;
  mediaBytes: number;
}

/** One element of a request's `contents`, counted. */
export interface Turn {
  json: Json;
  kind: 'model' | 'results' | 'message';
  parts: CountedPart[];
  /** Local tokens, `thoughts` included. */
  tokens: number;
  /** The earlier thinking that its signatures bring back as input. */
  thoughts: number;
  mediaBytes: number;
}

export async function countParts(jsons: Json[], counter: Counter): Promise<CountedPart[]> {
  if (jsons.length === 0) return [];
  const read = jsons.map(readPart);
  const asPrompt = (part: Part) =>
    part.functionCall || part.functionResponse ? { text: toolPartText(part) } : part;
  const counts = await counter.countParts(read.map((parts) => parts.map(asPrompt)));
  return read.map((parts, index) => ({
    json: jsons[index]!,
    part: parts[0],
    tokens: counts[index]!,
    mediaBytes: mediaBytesOf(parts),
  }));
}

export async function countTurns(
  contents: Json[],
  counter: Counter,
  thoughtsOf: (signature: string) => number = () => 0,
): Promise<Turn[]> {
  const partLists = contents.map((content) => listOf(content.parts));
  const counted = await countParts(partLists.flat(), counter);
  let end = 0;
  return contents.map((json, index) => {
    const parts = counted.slice(end, (end += partLists[index]!.length));
    const thoughts = sum(parts, ({ part }) =>
      part.thoughtSignature ? thoughtsOf(part.thoughtSignature) : 0,
    );
    return turnOf(json, roleOf(json), parts, thoughts);
  });
}

/** A turn of the user's side with other parts. The model's turns are signed, so they are never changed. */
export function withParts(json: Json, parts: CountedPart[]): Turn {
  return turnOf({ ...json, parts: parts.map((part) => part.json) }, 'user', parts, 0);
}

function turnOf(json: Json, role: Role, parts: CountedPart[], thoughts: number): Turn {
  const hasResults = parts.some(({ part }) => part.functionResponse);
  const kind = role === 'model' ? 'model' : hasResults ? 'results' : 'message';
  // The Gemini API counts one token for each turn, besides its parts.
  return {
    json,
    kind,
    parts,
    tokens: tokensOf(parts) + thoughts + 1,
    thoughts,
    mediaBytes: sum(parts, (part) => part.mediaBytes),
  };
}

/** Takes out of the counts the thoughts that this model does not read again. */
export function withCountedThoughts(turns: Turn[], rule: CountingRules['thoughts']): Turn[] {
  if (rule === 'all') return turns;
  const first = rule === 'turn' ? turns.findLastIndex(({ kind }) => kind === 'message') : Infinity;
  return turns.map((turn, index) =>
    index < first && turn.thoughts > 0 ? { ...turn, tokens: turn.tokens - turn.thoughts, thoughts: 0 } : turn,
  );
}

export function mediaBytesIn(turns: readonly Turn[]): number {
  return sum(turns, (turn) => turn.mediaBytes);
}

/** Where the newest step starts: at the calls that the last results answer, or else at the user's last words. */
export function newestStepOf(turns: readonly Turn[]): number {
  let start = turns.length - 1;
  while (start > 0 && turns[start]!.kind === 'model') start--;
  const lastModel = turns.findLastIndex(({ kind }, index) => kind === 'model' && index < start);
  if (turns[lastModel + 1]?.kind !== 'results') return Math.max(0, start);
  // A client may store one reply as several turns.
  return turns.findLastIndex(({ kind }, index) => kind !== 'model' && index < lastModel) + 1;
}
