import { NO_PIECE, scramble, type Vocabulary } from './vocabulary';

/** A longer segment is merged a window at a time, so that the tables stay small whatever its length. */
const WINDOW = 2048;

/** A token's id is its rank, or this plus its code point while it is still one character. */
const FIRST_CHARACTER = NO_PIECE + 1;

const JOIN_BITS = 15;
/** A remembered join is the ids of two tokens, then the rank of the piece that they make. */
const JOIN_WORDS = 3;

export function isLowSurrogate(unit: number): boolean {
  return (unit & 0xfc00) === 0xdc00;
}

/** Byte-pair encoding proper: joins the neighbours that make the piece of lowest rank, leftmost on a tie. */
export class Merger {
  private text: Uint16Array = new Uint16Array(0);
  private start = 0;
  private length = 0;
  /** Recent joins, which are far likelier than the vocabulary's tables to be in the processor's cache. */
  private readonly joins = new Int32Array(JOIN_WORDS << JOIN_BITS);
  /** The tokens, as a list linked by their first units, which are counted from `start`. */
  private ids = new Int32Array(0);
  private next = new Int32Array(0);
  private previous = new Int32Array(0);
  /** A binary tree of minima. A token's leaf is the rank of the piece that it would make with the next. */
  private ranks = new Int32Array(0);
  private leaves = 0;

  constructor(
    private readonly vocabulary: Vocabulary,
    private readonly window = WINDOW,
  ) {}

  /** The tokens of `text[start, end)`, which holds no symbol. */
  count(text: Uint16Array, start: number, end: number): number {
    for (let window = this.window; ; window *= 4) {
      const tokens = this.countByWindows(text, start, end, window);
      if (tokens !== undefined) return tokens;
    }
  }

  /**
   * A row of tokens is the encoding of its text exactly when each two neighbours are the encoding of theirs.
   * So the encodings of two windows can be chained at a token that they share. Each window starts at a token
   * found well before the end of the last one; if it does not find that token again, the window is too small.
   */
  private countByWindows(text: Uint16Array, start: number, end: number, window: number): number | undefined {
    let tokens = 0;
    let shared = 0;
    for (;;) {
      const isLast = end - start <= window;
      this.merge(text, start, isLast ? end - start : window);
      if (shared !== 0 && this.next[0] !== shared) return undefined;
      const limit = isLast ? this.length : window - (window >> 3);
      let token = 0;
      for (; token < limit; token = this.next[token]!) tokens += this.costOf(token);
      if (isLast) return tokens;
      if (token === window) return undefined;
      shared = this.next[token]! - token;
      start += token;
    }
  }

  private merge(text: Uint16Array, start: number, length: number): void {
    this.prepare(text, start, length);
    const { ids, next, previous, ranks, leaves } = this;
    for (let best = ranks[1]!; best !== NO_PIECE; best = ranks[1]!) {
      let node = 1;
      while (node < leaves) node = 2 * node + Number(ranks[2 * node] !== best);
      const token = node - leaves;
      const absorbed = next[token]!;
      const following = next[absorbed]!;
      ids[token] = best;
      next[token] = following;
      previous[following] = token;
      this.setRank(absorbed, NO_PIECE);
      this.setRank(token, following < length ? this.rankOfJoin(token, following) : NO_PIECE);
      if (token > 0) this.setRank(previous[token]!, this.rankOfJoin(previous[token]!, token));
    }
  }

  /** Makes each character a token. */
  private prepare(text: Uint16Array, start: number, length: number): void {
    const leaves = 1 << (32 - Math.clz32(length - 1));
    if (leaves >= this.next.length) {
      this.ids = new Int32Array(leaves + 1);
      this.next = new Int32Array(leaves + 1);
      this.previous = new Int32Array(leaves + 1);
      this.ranks = new Int32Array(2 * leaves);
    }
    this.text = text;
    this.start = start;
    this.length = length;
    this.leaves = leaves;
    const { ids, next, previous, ranks } = this;
    for (let leaf = leaves; leaf < 2 * leaves; leaf++) ranks[leaf] = NO_PIECE;
    for (let token = 0, end = 0; token < length; token = end) {
      let character = text[start + end++]!;
      if (end < length && isLowSurrogate(text[start + end]!)) {
        character = 0x10000 + ((character & 0x3ff) << 10) + (text[start + end++]! & 0x3ff);
      }
      ids[token] = FIRST_CHARACTER + character;
      next[token] = end;
      previous[end] = token;
      if (token > 0) ranks[leaves + previous[token]!] = this.rankOfJoin(previous[token]!, token);
    }
    for (let node = leaves - 1; node > 0; node--)
      ranks[node] = Math.min(ranks[2 * node]!, ranks[2 * node + 1]!);
  }

  private setRank(token: number, rank: number): void {
    const { ranks } = this;
    for (let node = this.leaves + token; node > 0; node >>= 1) {
      ranks[node] = rank;
      // The lower of the two, without a branch that the processor would mispredict half of the time.
      const difference = ranks[node ^ 1]! - rank;
      rank += difference & (difference >> 31);
    }
  }

  private rankOfJoin(left: number, right: number): number {
    const { joins } = this;
    const leftId = this.ids[left]!;
    const rightId = this.ids[right]!;
    const row = (scramble(Math.imul(leftId, 0x85ebca6b) ^ rightId) >>> (32 - JOIN_BITS)) * JOIN_WORDS;
    if (joins[row] !== leftId || joins[row + 1] !== rightId) {
      joins[row] = leftId;
      joins[row + 1] = rightId;
      joins[row + 2] = this.rankOf(left, this.next[right]!);
    }
    return joins[row + 2]!;
  }

  private rankOf(from: number, to: number): number {
    return this.vocabulary.rankOf(this.text, this.start + from, this.start + to);
  }

  /** A character outside the vocabulary costs a token for each of its UTF-8 bytes. */
  private costOf(token: number): number {
    const character = this.ids[token]! - FIRST_CHARACTER;
    if (character < 0x80 || this.rankOf(token, this.next[token]!) !== NO_PIECE) return 1;
    if (character < 0x800) return 2;
    return character < 0x10000 ? 3 : 4;
  }
}
