import { NO_PIECE, scramble } from './tables';
import type { Vocabulary } from './vocabulary';

/** A longer segment is merged a window at a time, so that the tables stay small whatever its length. */
const WINDOW = 2048;

/** A token's id is its rank, or this plus its code point while it is still one character. */
const FIRST_CHARACTER = NO_PIECE + 1;

const JOIN_BITS = 15;
/** A remembered join is the ids of two tokens, then the rank of the piece that they make. */
const JOIN_WORDS = 3;

/** The tokens of `text[start, end)`, which holds no symbol. */
export type CountRange = (text: Uint16Array, start: number, end: number) => number;

export function isLowSurrogate(unit: number): boolean {
  return (unit & 0xfc00) === 0xdc00;
}

function leavesFor(length: number): number {
  return 1 << (32 - Math.clz32(length - 1));
}

/** Byte-pair encoding proper: joins the neighbours that make the piece of lowest rank, leftmost on a tie. */
export function createMerger(vocabulary: Vocabulary, window = WINDOW): CountRange {
  const { rankOf } = vocabulary;
  /** Recent joins, which are far likelier than the vocabulary's tables to be in the processor's cache. */
  const joins = new Int32Array(JOIN_WORDS << JOIN_BITS);
  const units = new Uint16Array(window);
  /** The tokens, as a list linked by the places of their first units. */
  const ids = new Int32Array(window);
  const next = new Int32Array(window);
  const previous = new Int32Array(window + 1);
  /** A binary tree of minima. A token's leaf is the rank of the piece that it would make with the next. */
  const ranks = new Int32Array(2 * leavesFor(window));
  let wider: CountRange | undefined;

  /**
   * A row of tokens is the encoding of its text exactly when each two neighbours are the encoding of theirs.
   * So the encodings of two windows can be chained at a token that they share. Each window starts at a token
   * found well before the end of the last one; if it does not find that token again, the window is too small.
   */
  function count(text: Uint16Array, start: number, end: number): number {
    let tokens = 0;
    let shared = 0;
    for (let from = start; ;) {
      const length = Math.min(end - from, window);
      const isLast = from + length === end;
      for (let at = 0; at < length; at++) units[at] = text[from + at]!;
      merge(length);
      if (shared !== 0 && next[0] !== shared) break;
      const limit = isLast ? length : window - (window >> 3);
      let token = 0;
      for (; token < limit; token = next[token]!) tokens += costOf(token);
      if (isLast) return tokens;
      if (token === window) break;
      shared = next[token]! - token;
      from += token;
    }
    return (wider ??= createMerger(vocabulary, 4 * window))(text, start, end);
  }

  function merge(length: number): void {
    const leaves = leavesFor(length);
    prepare(length, leaves);
    for (let best = ranks[1]!; best !== NO_PIECE; best = ranks[1]!) {
      let node = 1;
      while (node < leaves) node = 2 * node + Number(ranks[2 * node] !== best);
      const token = node - leaves;
      const absorbed = next[token]!;
      const following = next[absorbed]!;
      ids[token] = best;
      next[token] = following;
      previous[following] = token;
      // Both are looked up before either is used, so that the waits for memory overlap.
      const withNext = following < length ? rankOfJoin(token, following) : NO_PIECE;
      const withPrevious = token > 0 ? rankOfJoin(previous[token]!, token) : NO_PIECE;
      setRank(leaves + absorbed, NO_PIECE);
      setRank(node, withNext);
      if (token > 0) setRank(leaves + previous[token]!, withPrevious);
    }
  }

  /** Makes each character a token. */
  function prepare(length: number, leaves: number): void {
    for (let leaf = leaves; leaf < 2 * leaves; leaf++) ranks[leaf] = NO_PIECE;
    for (let token = 0, end = 0; token < length; token = end) {
      let character = units[end++]!;
      if (end < length && isLowSurrogate(units[end]!))
        character = 0x10000 + ((character & 0x3ff) << 10) + (units[end++]! & 0x3ff);
      ids[token] = FIRST_CHARACTER + character;
      next[token] = end;
      previous[end] = token;
      if (token > 0) ranks[leaves + previous[token]!] = rankOfJoin(previous[token]!, token);
    }
    for (let node = leaves - 1; node > 0; node--)
      ranks[node] = Math.min(ranks[2 * node]!, ranks[2 * node + 1]!);
  }

  function setRank(leaf: number, rank: number): void {
    for (let node = leaf; node > 0; node >>= 1) {
      ranks[node] = rank;
      // The lower of the two, without a branch that the processor would mispredict half of the time.
      const difference = ranks[node ^ 1]! - rank;
      rank += difference & (difference >> 31);
    }
  }

  function rankOfJoin(left: number, right: number): number {
    const leftId = ids[left]!;
    const rightId = ids[right]!;
    const row = (scramble(Math.imul(leftId, 0x85ebca6b) ^ rightId) >>> (32 - JOIN_BITS)) * JOIN_WORDS;
    if (joins[row] !== leftId || joins[row + 1] !== rightId) {
      joins[row] = leftId;
      joins[row + 1] = rightId;
      joins[row + 2] = rankOf(units, left, next[right]!);
    }
    return joins[row + 2]!;
  }

  /** A character outside the vocabulary costs a token for each of its UTF-8 bytes. */
  function costOf(token: number): number {
    const character = ids[token]! - FIRST_CHARACTER;
    if (character < 0x80 || rankOf(units, token, next[token]!) !== NO_PIECE) return 1;
    if (character < 0x800) return 2;
    return character < 0x10000 ? 3 : 4;
  }

  return count;
}
