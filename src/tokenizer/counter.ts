/// <reference lib="es2024.string" />
import { isLowSurrogate } from './merger';
import { createSegmentCounter } from './segments';
import { isHump } from './tables';
import type { Vocabulary } from './vocabulary';

const SPACE = 0x20;

/** Runs of newlines, of tabs and of two or more spaces are symbols up to this length. */
const LONGEST_RUN = 31;
const LONGEST_TAG = '<start_of_image>'.length;
/** The first two characters of every symbol. A lone newline or tab needs no rule, since no piece holds one. */
const SYMBOL_STARTS = ['  ', '\n\n', '\t\t', '[m', ...Array.from('/abcdefhilmstu', (next) => `<${next}`)];

/** What lies between two characters. The first two are also the number of bounds that are kept there. */
const JOINED = 0;
const APART = 2;
const HUMP = 4;
/** Added to either of the first two. */
const MAYBE_SYMBOL = 8;

/** So many units are cut into segments at a time. */
export const BATCH = 8192;
/** A batch is copied with so many units on either side, which is as far as any rule looks. */
const MARGIN = LONGEST_RUN + 1;

/** V8 compiles only the paths that it has seen, and compiles afresh at each new one. This text takes them all. */
const WARM_UP = `<b>[m] getFooBarq é 토큰q\t\n\n  😀𠀀q =<td> é\n${'qz'.repeat(20)}`;
const WARM_UP_ROUNDS = 8;

/**
 * Counts as SentencePiece encodes with Gemma 3's model, without producing the tokens. Symbols are taken
 * first. The rest is cut into segments wherever no piece can lie across two characters, since no merge can
 * cross such a place.
 *
 * The tokenizer's tables are constants of closures. V8 then compiles their addresses and lengths into the code,
 * and reads them three times as fast as it would through a field or a parameter.
 */
export function createCounter(vocabulary: Vocabulary): (text: string) => number {
  const { rankOf, mayJoin, maySpanHump } = vocabulary;
  const units = new Uint16Array(BATCH + 2 * MARGIN);
  const unitBytes = Buffer.from(units.buffer);
  const bytes = Buffer.alloc(units.length);
  const bounds = new Int32Array(2 * BATCH + 4);
  const { countBatch, countOne } = createSegmentCounter(vocabulary, { units, bytes, bounds });
  const joints = jointsOf(vocabulary);
  /** The place in `bounds` of the segment that has not yet ended. */
  let ended = 0;
  /** The symbols that `cut` has found in the text so far. */
  let symbols = 0;

  function count(text: string): number {
    // SentencePiece writes a space as U+2581, so it cannot tell the two apart.
    const plain = text.toWellFormed().replaceAll('\u2581', ' ');
    let tokens = (symbols = 0);
    // Where the segment that has not yet ended begins.
    let open = 0;
    for (let from = 0; from < plain.length; from += BATCH) {
      const offset = Math.max(0, from - MARGIN);
      const copied = plain.slice(offset, from + BATCH + MARGIN);
      unitBytes.write(copied, 'utf16le');
      bytes.write(copied, 'latin1');
      bounds[0] = open - offset;
      const limit = Math.min(plain.length, from + BATCH) - offset;
      cut(Math.max(from, open) - offset, limit, copied.length);
      if (from + BATCH >= plain.length) endSegment(limit);
      // A segment that began long before this batch is not all in the copy.
      const isCarried = bounds[0]! < 0 && ended > 0;
      if (isCarried) tokens += countOne(plain.slice(open, offset + bounds[1]!));
      tokens += countBatch(isCarried ? 2 : 0, ended);
      open = offset + bounds[ended]!;
    }
    return tokens + symbols;
  }

  /** Cuts `units[at, limit)`, of which `length` are filled. Some of the segments are empty. */
  function cut(at: number, limit: number, length: number): void {
    ended = 0;
    while ((at = cutPlain(at, limit)) < limit) {
      const left = at > bounds[ended]! ? units[at - 1]! : 0;
      const right = units[at]!;
      let joint = (left | right) < 0x80 ? joints[(left << 7) | right]! : jointOfOthers(left, at);
      if (joint === HUMP)
        joint = maySpanHump(units[Math.max(0, at - 2)]!, left, right, units[at + 1]!) ? JOINED : APART;
      else if (joint > HUMP) {
        const end = left === right ? endOfRun(at - 1, length) : endOfTag(at - 1, length);
        if (end > at) {
          symbols++;
          if (bounds[ended]! < at - 1) endSegment(at - 1);
          bounds[ended] = at = end;
          continue;
        }
        joint -= MAYBE_SYMBOL;
      }
      if (joint === APART) endSegment(at);
      at++;
    }
  }

  /**
   * Cuts for as long as `joints` alone decides, and gives the place where it does not. The end of a word cannot be
   * predicted, so it takes no branch: every place is written down as a bound, and is overwritten unless it was one.
   */
  function cutPlain(from: number, limit: number): number {
    let bound = ended | 0;
    let at = from | 0;
    for (let left = at > bounds[bound]! ? units[at - 1]! : 0; at < limit; at++) {
      const right = units[at]!;
      if ((left | right) >= 0x80) break;
      const joint = joints[(left << 7) | right]!;
      if (joint > APART) break;
      bounds[bound + 1] = bounds[bound + 2] = at;
      bound += joint;
      left = right;
    }
    ended = bound;
    return at;
  }

  function endSegment(at: number): void {
    bounds[++ended] = at;
    bounds[++ended] = at;
  }

  /** For two units that are not both ASCII. Latin-1 keeps only a unit's low byte, so this marks the right one's. */
  function jointOfOthers(left: number, at: number): number {
    const right = units[at]!;
    if (right >= 0x80) bytes[at] = 0x80;
    return mayJoin(left, right) || isLowSurrogate(right) ? JOINED : APART;
  }

  function endOfRun(start: number, length: number): number {
    const limit = Math.min(length, start + LONGEST_RUN);
    let end = start + 2;
    while (end < limit && units[end] === units[start]) end++;
    return end;
  }

  /** Every other symbol is a word in angle or square brackets. Gives `start` if there is none. */
  function endOfTag(start: number, length: number): number {
    const opening = units[start]!;
    // In ASCII, either closing bracket comes two places after its opening one.
    const closing = opening + 2;
    const limit = Math.min(length, start + LONGEST_TAG);
    for (let at = start + 1; at < limit; at++) {
      const unit = units[at]!;
      if (unit <= SPACE || unit === opening) break;
      if (unit === closing) return rankOf(units, start, at + 1) < vocabulary.symbols ? at + 1 : start;
    }
    return start;
  }

  for (let round = 0; round < WARM_UP_ROUNDS; round++)
    count(`${round}${WARM_UP.replaceAll('q', 'q'.repeat(round))}`);
  return count;
}

/** What lies between two ASCII characters, at `left << 7 | right`. */
function jointsOf({ asciiPairs }: Vocabulary): Uint8Array {
  const joints = asciiPairs.map((occurs, pair) => {
    if (!occurs) return APART;
    return isHump(pair >> 7, pair & 0x7f) ? HUMP : JOINED;
  });
  for (const start of SYMBOL_STARTS)
    joints[(start.charCodeAt(0) << 7) | start.charCodeAt(1)]! += MAYBE_SYMBOL;
  return joints;
}
