import { createMerger } from './merger';
import { hashOf, NO_PIECE, scramble, unitsOf } from './tables';
import type { Vocabulary } from './vocabulary';

/** The only pieces that merging their own characters does not arrive at. */
const UNREACHABLE = [' YYYY', ' yyyy', ' diffformul', ' ::::::::'];

/** A short segment is ASCII that fits in three 32-bit words, as nearly all do. */
const LONGEST_SHORT = 12;
const SHORT_BITS = 16;
/** A row for a short segment is its three words, then its length and count in one. */
const SHORT_WORDS = 4;

const ROW_BITS = 15;
/** A row for any other is its length and count in one unit, then its text: 64 bytes in all. */
const ROW_UNITS = 32;

/** A stretch of text, cut into segments. */
export interface Batch {
  units: Uint16Array;
  /** The same at a byte a unit, which is 0x80 or more unless it is ASCII. It goes on well past the last segment. */
  bytes: Uint8Array;
  /** The start and the end of each segment. */
  bounds: Int32Array;
}

/**
 * Counts segments, the stretches of text that no token reaches out of. It remembers recent ones in tables of
 * a fixed size, and always compares the whole segment, so a collision costs time and never changes a count.
 */
export function createSegmentCounter(vocabulary: Vocabulary, { units, bytes, bounds }: Batch) {
  const { rankOf } = vocabulary;
  const merge = createMerger(vocabulary);
  const unreachable = UNREACHABLE.map((piece) => rankOf(unitsOf(piece), 0, piece.length));
  const words = new DataView(bytes.buffer);
  /** At `8 + n`, the bits of a word that hold its first `n` bytes. */
  const masks = Int32Array.from({ length: 9 + LONGEST_SHORT }, (_, at) =>
    at < 8 ? 0 : 256 ** Math.min(4, at - 8) - 1,
  );
  const shortRows = new Int32Array(SHORT_WORDS << SHORT_BITS);
  const rows = new Uint16Array(ROW_UNITS << ROW_BITS);

  /** The tokens of the segments whose bounds are `bounds[from, to)`. */
  function countBatch(from: number, to: number): number {
    let tokens = 0;
    for (let bound = from; bound < to; bound += 2) {
      const start = bounds[bound]!;
      const end = bounds[bound + 1]!;
      const length = end - start;
      if (length > LONGEST_SHORT) {
        tokens += countOther(start, end);
        continue;
      }
      const first = words.getInt32(start, true) & masks[length + 8]!;
      const second = words.getInt32(start + 4, true) & masks[length + 4]!;
      const third = words.getInt32(start + 8, true) & masks[length]!;
      if ((first | second | third) & 0x80808080) {
        tokens += countOther(start, end);
        continue;
      }
      const hash = scramble(first ^ Math.imul(second, 0x85ebca6b) ^ Math.imul(third, 0xc2b2ae35));
      const row = (hash >>> (32 - SHORT_BITS)) * SHORT_WORDS;
      const isKnown =
        shortRows[row] === first &&
        shortRows[row + 1] === second &&
        shortRows[row + 2] === third &&
        shortRows[row + 3]! >> 8 === length;
      if (!isKnown) {
        shortRows[row] = first;
        shortRows[row + 1] = second;
        shortRows[row + 2] = third;
        shortRows[row + 3] = (length << 8) | encode(units, start, end);
      }
      tokens += shortRows[row + 3]! & 0xff;
    }
    return tokens;
  }

  function countOther(start: number, end: number): number {
    const length = end - start;
    if (length >= ROW_UNITS) return merge(units, start, end);
    const row = (hashOf(units, start, end) >>> (32 - ROW_BITS)) * ROW_UNITS;
    const head = rows[row]!;
    if (head >> 8 === length) {
      let same = 0;
      while (same < length && rows[row + 1 + same] === units[start + same]) same++;
      if (same === length) return head & 0xff;
    }
    const tokens = encode(units, start, end);
    rows[row] = (length << 8) | tokens;
    for (let at = 0; at < length; at++) rows[row + 1 + at] = units[start + at]!;
    return tokens;
  }

  function encode(text: Uint16Array, start: number, end: number): number {
    if (start === end) return 0;
    const rank = rankOf(text, start, end);
    return rank !== NO_PIECE && !unreachable.includes(rank) ? 1 : merge(text, start, end);
  }

  return { countBatch, countOne: (segment: string) => encode(unitsOf(segment), 0, segment.length) };
}
