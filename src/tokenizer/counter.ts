/// <reference lib="es2024.string" />
import { isLowSurrogate } from './merger';
import { LONGEST_SHORT, SegmentCounter } from './segments';
import { isHump, unitsOf, type Vocabulary } from './vocabulary';

const TAB = 0x09;
const NEWLINE = 0x0a;
const SPACE = 0x20;
const LESS_THAN = 0x3c;
const LEFT_BRACKET = 0x5b;

/** Runs of newlines, of tabs and of two or more spaces are symbols up to this length. */
const LONGEST_RUN = 31;
const LONGEST_TAG = '<start_of_image>'.length;

/** Whether a segment goes on from one ASCII character to the next. */
const APART = 0;
const JOINED = 1;
const UNLESS_SYMBOL = 2;
const HUMP = 3;

const SYMBOL_STARTS = [TAB, NEWLINE, SPACE, LESS_THAN, LEFT_BRACKET];

/** Text of up to this length is copied into one standing array, which is read faster than a string. */
const SCRATCH_UNITS = 1 << 18;

/** V8 compiles only the paths that it has seen, and compiles afresh at each new one. This text takes them all. */
const WARM_UP = `<b>[x] getFooBarq é 토큰q\t\n\n  😀𠀀q =<td> é\n${'qz'.repeat(20)}`;
const WARM_UP_ROUNDS = 8;

/**
 * Counts as SentencePiece encodes with Gemma 3's model, without producing the tokens. Symbols are taken
 * first. The rest is cut into segments wherever no piece can lie across two characters, since no merge can
 * cross such a place.
 */
export class Counter {
  private readonly segments: SegmentCounter;
  private readonly joints: Uint8Array;
  private readonly scratch = new Uint16Array(SCRATCH_UNITS);
  private readonly scratchBytes = Buffer.from(this.scratch.buffer);

  constructor(private readonly vocabulary: Vocabulary) {
    this.segments = new SegmentCounter(vocabulary);
    this.joints = vocabulary.asciiPairs.map((occurs, pair) => {
      if (!occurs) return APART;
      if (isHump(pair >> 7, pair & 0x7f)) return HUMP;
      return SYMBOL_STARTS.includes(pair & 0x7f) ? UNLESS_SYMBOL : JOINED;
    });
    for (let round = 0; round < WARM_UP_ROUNDS; round++)
      this.count(`${round}${WARM_UP.replaceAll('q', 'q'.repeat(round))}`);
  }

  count(text: string): number {
    // SentencePiece writes a space as U+2581, so it cannot tell the two apart.
    const plain = text.toWellFormed().replaceAll('\u2581', ' ');
    if (plain.length > SCRATCH_UNITS) return this.countUnits(unitsOf(plain), plain.length);
    this.scratchBytes.write(plain, 'utf16le');
    return this.countUnits(this.scratch, plain.length);
  }

  private countUnits(text: Uint16Array, length: number): number {
    const { vocabulary, segments } = this;
    const { joints } = this;
    let tokens = 0;
    for (let start = 0, end = 0; start < length; start = end) {
      end = this.endOfSymbol(text, start, length);
      if (end > start) {
        tokens++;
        continue;
      }
      let left = text[start]!;
      let allBits = left;
      // The segment's characters, seven bits each behind a leading 1, across two words.
      let low = 0x80 | left;
      let high = 0;
      for (end++; end < length; end++) {
        const right = text[end]!;
        if ((left | right) < 0x80) {
          const joint = joints[(left << 7) | right];
          if (joint === APART) break;
          if (joint === HUMP && !vocabulary.maySpanHump(text, end)) break;
          if (joint === UNLESS_SYMBOL && this.endOfSymbol(text, end, length) > end) break;
        } else {
          if (!vocabulary.mayJoin(left, right) && !isLowSurrogate(right)) break;
          if (right < 0x80 && this.endOfSymbol(text, end, length) > end) break;
          allBits |= right;
        }
        high = (high << 7) | (low >>> 25);
        low = (low << 7) | right;
        left = right;
      }
      const isShort = allBits < 0x80 && end - start <= LONGEST_SHORT;
      tokens += isShort ? segments.countShort(text, start, end, high, low) : segments.count(text, start, end);
    }
    return tokens;
  }

  /** Where the symbol at `start` ends, or `start` if there is none. */
  private endOfSymbol(text: Uint16Array, start: number, length: number): number {
    const first = text[start]!;
    if (first === LESS_THAN || first === LEFT_BRACKET) return this.endOfTag(text, start, length);
    if (first !== SPACE && first !== NEWLINE && first !== TAB) return start;
    const limit = Math.min(length, start + LONGEST_RUN);
    let end = start + 1;
    while (end < limit && text[end] === first) end++;
    return first === SPACE && end === start + 1 ? start : end;
  }

  /** Every other symbol is a word in angle or square brackets. */
  private endOfTag(text: Uint16Array, start: number, length: number): number {
    const opening = text[start]!;
    // In ASCII, either closing bracket comes two places after its opening one.
    const closing = opening + 2;
    const limit = Math.min(length, start + LONGEST_TAG);
    for (let at = start + 1; at < limit; at++) {
      const unit = text[at]!;
      if (unit <= SPACE || unit === opening) break;
      if (unit !== closing) continue;
      return this.vocabulary.rankOf(text, start, at + 1) < this.vocabulary.symbols ? at + 1 : start;
    }
    return start;
  }
}
