import { tokensOf } from '../util';
import type { Counted } from './subject';

/** Gathers neighbours into groups of at most `room`. */
export function pack(pieces: Counted[], room: number): Counted[][] {
  const groups: Counted[][] = [];
  let tokens = Infinity;
  for (const piece of pieces) {
    if (tokens + piece.tokens > room) {
      groups.push([]);
      tokens = 0;
    }
    groups.at(-1)?.push(piece);
    tokens += piece.tokens;
  }
  return groups;
}

export function joined(pieces: Counted[]): Counted {
  return { text: pieces.map(({ text }) => text).join(''), tokens: tokensOf(pieces) };
}
