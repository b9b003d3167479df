import { Merger } from './merger';
import { hashOf, NO_PIECE, scramble, type Vocabulary } from './vocabulary';

/** The only pieces that merging their own characters does not arrive at. */
const UNREACHABLE = [' YYYY', ' yyyy', ' diffformul', ' ::::::::'];

/** So many ASCII characters fit in two 32-bit words, which is enough for nine segments in ten. */
export const LONGEST_SHORT = 9;

const SHORT_BITS = 16;
/** A row for a short segment is its two words, then its count. */
const SHORT_WORDS = 3;

const ROW_BITS = 15;
/** A row for any other is its length and count in one unit, then its text: 64 bytes in all. */
const ROW_UNITS = 32;

/**
 * Counts segments, the stretches of text that no token reaches out of. It remembers recent ones in tables of
 * a fixed size, and always compares the whole segment, so a collision costs time and never changes a count.
 */
export class SegmentCounter {
  private readonly shortRows = new Int32Array(SHORT_WORDS << SHORT_BITS);
  private readonly rows = new Uint16Array(ROW_UNITS << ROW_BITS);
  private readonly merger: Merger;
  private readonly unreachable: number[];

  constructor(private readonly vocabulary: Vocabulary) {
    this.merger = new Merger(vocabulary);
    this.unreachable = UNREACHABLE.map((piece) => vocabulary.rankOfString(piece));
  }

  /** For a segment that `high` and `low` spell in full. */
  countShort(text: Uint16Array, start: number, end: number, high: number, low: number): number {
    const { shortRows } = this;
    const row = (scramble(low ^ Math.imul(high, 0x85ebca6b)) >>> (32 - SHORT_BITS)) * SHORT_WORDS;
    if (shortRows[row] !== low || shortRows[row + 1] !== high) {
      shortRows[row] = low;
      shortRows[row + 1] = high;
      shortRows[row + 2] = this.encode(text, start, end);
    }
    return shortRows[row + 2]!;
  }

  count(text: Uint16Array, start: number, end: number): number {
    const length = end - start;
    if (length >= ROW_UNITS) return this.merger.count(text, start, end);
    const { rows } = this;
    const row = (hashOf(text, start, end) >>> (32 - ROW_BITS)) * ROW_UNITS;
    const head = rows[row]!;
    if (head >> 8 === length) {
      let same = 0;
      while (same < length && rows[row + 1 + same] === text[start + same]) same++;
      if (same === length) return head & 0xff;
    }
    const tokens = this.encode(text, start, end);
    rows[row] = (length << 8) | tokens;
    for (let at = 0; at < length; at++) rows[row + 1 + at] = text[start + at]!;
    return tokens;
  }

  private encode(text: Uint16Array, start: number, end: number): number {
    const rank = this.vocabulary.rankOf(text, start, end);
    const isOneToken = rank !== NO_PIECE && !this.unreachable.includes(rank);
    return isOneToken ? 1 : this.merger.count(text, start, end);
  }
}
