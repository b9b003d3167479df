import { stemmer } from 'stemmer';

/** A term is a hash of this many bits, which leaves room beside it in 32 for how often it occurs. */
export const TERM_BITS = 28;

export type Emit = (term: number) => void;

const SEED = 0x811c9dc5 | 0;
const PRIME = 0x01000193;

function finish(hash: number): number {
  return Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) >>> (32 - TERM_BITS);
}

export function termOf(word: string): number {
  let hash = SEED;
  for (let at = 0; at < word.length; at++) hash = Math.imul(hash ^ word.charCodeAt(at), PRIME);
  return finish(hash);
}

export function pairOf(first: number, second: number): number {
  return finish(Math.imul(first + 1, 0x9e3779b1) ^ Math.imul(second + 1, 0x85ebca6b));
}

const UNKNOWN = 0;
const GAP = 1;
const WORD = 2;
/** Scripts with no spaces between words, or with endings that no short rule removes, are read in pairs. */
const SYLLABLE = 3;
const IDEOGRAPH = 4;

const kinds = new Uint8Array(0x10000);

function classify(code: number): number {
  const character = String.fromCharCode(code);
  let kind = GAP;
  if (/[\p{L}\p{N}\p{M}_]/u.test(character) && !/\p{Variation_Selector}/u.test(character)) kind = WORD;
  if (/[가-힣ぁ-ゖァ-ヺー\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u.test(character)) kind = SYLLABLE;
  if (/\p{sc=Han}/u.test(character)) kind = IDEOGRAPH;
  kinds[code] = kind;
  return kind;
}

function kindOf(code: number): number {
  const kind = kinds[code]!;
  return kind === UNKNOWN ? classify(code) : kind;
}

/** Longer words are hashes or encoded data, whose parts mean nothing. */
const LONGEST_WORD = 64;
const PARTS = /\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?[^\p{Lu}\p{N}_]+|\p{N}+/gu;
const HEXADECIMAL = /^(?:0x)?[\da-f]*$/i;

function stemOf(part: string): string {
  const lower = part.toLowerCase();
  if (/^[a-z]+$/.test(lower)) return stemmer(lower);
  const plain = lower.normalize('NFD').replace(/[\u0300-\u036f]/g, '');
  if (/^[a-z]+$/.test(plain)) return stemmer(plain);
  // With no stemmer for the language, a word's first letters stand for all its inflections.
  return /\d/.test(plain) ? plain : plain.slice(0, Math.min(5, Math.max(4, plain.length - 1)));
}

/** The terms of one word: itself, and then its parts if it is an identifier made of several. */
function analyse(word: string): number[] {
  if (word.length > LONGEST_WORD || (/\d/.test(word) && HEXADECIMAL.test(word))) {
    return [termOf(word.toLowerCase())];
  }
  const parts = word.match(PARTS) ?? [];
  const stems = parts.map((part) => termOf(stemOf(part)));
  // Without its underscores, `max_size` is the same term as `maxSize`.
  return parts.length > 1 ? [termOf(stemOf(parts.join(''))), ...stems] : stems;
}

// Nearly every word has been seen before, so its terms are kept by the hash that scanning it gave. A record
// holds that hash, the number of terms and the terms, side by side so that one read from memory fetches all.
const CACHE_BITS = 16;
const RECORD = 12;
const MOST_TERMS = RECORD - 2;
const cache = new Int32Array(RECORD << CACHE_BITS);

/** Where in the cache the word's record is. */
function recordOf(text: string, start: number, end: number, hash: number): number {
  const record = (Math.imul(hash, 0x9e3779b1) >>> (32 - CACHE_BITS)) * RECORD;
  if (cache[record] !== hash) {
    const terms = analyse(text.slice(start, end)).slice(0, MOST_TERMS);
    cache.set([hash, terms.length, ...terms], record);
  }
  return record;
}

const reused = new Uint16Array(4096);
const reusedBytes = Buffer.from(reused.buffer);

/** Reading a typed array is several times faster than `charCodeAt` on strings of mixed kinds. */
function unitsOf(text: string): Uint16Array {
  const units = text.length <= reused.length ? reused : new Uint16Array(text.length);
  (units === reused ? reusedBytes : Buffer.from(units.buffer)).write(text, 'utf16le');
  return units;
}

function isJoiner(code: number): boolean {
  return code === 0x2d || code === 0x2e || code === 0x2f || code === 0x3a;
}

/**
 * Reports every term of a text, in order. Words joined by `-`, `.`, `/` or `:` also give a term for each
 * pair and for each longer chain, which is what tells one address, time or qualified name from another.
 */
export function scanTerms(written: string, emit: Emit): void {
  const text = Buffer.byteLength(written) === written.length ? written : written.normalize('NFKC');
  const units = unitsOf(text);
  const { length } = text;
  let previousEnd = -2;
  let previous = 0;
  let chain = 0;
  let joiner = 0;
  for (let at = 0; at < length;) {
    let code = units[at]!;
    const kind = kindOf(code);
    if (kind === GAP) {
      at++;
      continue;
    }
    if (kind !== WORD) {
      at = scanUnspaced(text, at, emit);
      continue;
    }
    const start = at;
    let hash = SEED;
    let isNumber = true;
    do {
      hash = Math.imul(hash ^ code, PRIME);
      if (code > 0x39) isNumber = false;
    } while (++at < length && kindOf((code = units[at]!)) === WORD);

    // Logs hold millions of different numbers, which would only sweep the words out of the cache.
    let word = finish(hash);
    if (isNumber) emit(word);
    else {
      const record = recordOf(text, start, at, hash);
      const terms = cache[record + 1]!;
      for (let index = 0; index < terms; index++) emit(cache[record + 2 + index]!);
      if (terms > 0) word = cache[record + 2]!;
    }

    const between = start === previousEnd + 1 ? units[previousEnd]! : 0;
    if (isJoiner(between)) {
      const pair = pairOf(previous, word);
      emit(pair);
      chain = between === joiner ? pairOf(chain, word) : pair;
      if (chain !== pair) emit(chain);
    }
    joiner = between;
    previous = word;
    previousEnd = at;
  }
}

/** Reads a run of Korean, Chinese, Japanese, Thai or the like, and returns where it ends. */
function scanUnspaced(text: string, start: number, emit: Emit): number {
  let at = start;
  for (let previous = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const kind = kindOf(code);
    if (kind < SYLLABLE) break;
    // One ideograph may be a word, and so may the first syllable before a Korean particle.
    if (kind === IDEOGRAPH || (at === start && code >= 0xac00)) emit(pairOf(0, code));
    if (at > start) emit(pairOf(previous, code));
    previous = code;
  }
  return at;
}
