import { stemmer } from 'stemmer';
import { memoized } from '../util/memoized';

/** A term is a hash of this many bits, which leaves room beside it in 32 for how often it occurs. */
export const TERM_BITS = 28;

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

for (let code = 0; code < 0x80; code++) classify(code);
/** An ideograph, so that it is neither a gap nor a part of a word. */
const END = 0x4e00;
classify(END);

function kindOf(code: number): number {
  const kind = kinds[code]!;
  return kind === UNKNOWN ? classify(code) : kind;
}

/** Longer words are hashes or encoded data, whose parts mean nothing. */
const LONGEST_WORD = 64;
const PARTS = /\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?[^\p{Lu}\p{N}_]+|\p{N}+/gu;
const ASCII_PARTS = /[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g;
/** Only words with these endings have a stem other than themselves. */
const STEMMED = /(?:[sey]|ed|ing|al|ll|ul|er|or|ic|[ae]nt|i[os][nm]|ou|i)$/;
const HEXADECIMAL = /^(?:0x)?[\da-f]*$/i;

function stemOf(part: string): string {
  const lower = part.toLowerCase();
  if (/^[a-z]+$/.test(lower)) return STEMMED.test(lower) ? stemmer(lower) : lower;
  if (/^\w+$/.test(lower)) return lower;
  const plain = lower.normalize('NFD').replace(/[\u0300-\u036f]/g, '');
  if (/^[a-z]+$/.test(plain)) return stemmer(plain);
  // With no stemmer for the language, a word's first letters stand for all its inflections.
  return /\d/.test(plain) ? plain : plain.slice(0, Math.min(5, Math.max(4, plain.length - 1)));
}

/** The term of a word of letters, or of the identifier that it would be with its parts run together. */
export function wordTerm(word: string): number {
  return termOf(stemOf(word));
}

/** Identifiers are many, but they are made of few words, and stemming is slow. */
const partTerm = memoized(wordTerm, 30_000);

/** The terms of one word: itself, and then its parts if it is an identifier made of several. */
function analyse(word: string): number[] {
  if (word.length > LONGEST_WORD || (/\d/.test(word) && HEXADECIMAL.test(word))) {
    return [termOf(word.toLowerCase())];
  }
  const parts = word.match(/^\w+$/.test(word) ? ASCII_PARTS : PARTS) ?? [];
  const stems = parts.map(partTerm);
  // Without its underscores, `max_size` is the same term as `maxSize`.
  return parts.length > 1 ? [wordTerm(parts.join('')), ...stems] : stems;
}

// Nearly every word has been seen before, so its terms are kept by the hash that scanning it gave. A record
// holds that hash, the number of terms and the terms, side by side so that one read from memory fetches all.
const CACHE_BITS = 16;
const RECORD = 12;
const MOST_TERMS = RECORD - 2;
const cache = new Int32Array(RECORD << CACHE_BITS);

function fillRecord(record: number, word: string, hash: number): void {
  const terms = analyse(word);
  const length = Math.min(terms.length, MOST_TERMS);
  cache[record] = hash;
  cache[record + 1] = length;
  for (let at = 0; at < length; at++) cache[record + 2 + at] = terms[at]!;
}

/** No text has more terms for each character. */
const TERMS_PER_CHARACTER = 2;

function buffersFor(length: number) {
  const units = new Uint16Array(length + 1);
  return {
    units,
    bytes: Buffer.from(units.buffer),
    terms: new Int32Array(TERMS_PER_CHARACTER * length + RECORD),
  };
}

const reused = buffersFor(4096);

function isJoiner(code: number): boolean {
  return code === 0x2d || code === 0x2e || code === 0x2f || code === 0x3a;
}

/**
 * Every term of a text, in order, in an array that the next call overwrites. Words joined by `-`, `.`, `/` or `:`
 * also give a term for each pair and for each longer chain, which tells one address, time or qualified name from
 * another.
 */
export function scanTerms(written: string): Int32Array {
  const isAscii = Buffer.byteLength(written) === written.length;
  const text = isAscii ? written : written.normalize('NFKC');
  const { length } = text;
  const { units, bytes, terms } = length < reused.units.length ? reused : buffersFor(length);
  // Reading a typed array is several times faster than `charCodeAt` on strings of mixed kinds.
  bytes.write(text, 'utf16le');
  // With every character classified, and one at the end that stops any run, the loops need no other test.
  if (!isAscii) for (let at = 0; at < length; at++) kindOf(units[at]!);
  units[length] = END;
  return terms.subarray(0, scanUnits(text, units, terms));
}

/** Fills `terms`, and gives their number. */
function scanUnits(text: string, units: Uint16Array, terms: Int32Array): number {
  const { length } = text;
  let found = 0;
  let previousEnd = -2;
  let previous = 0;
  let chain = 0;
  let joiner = 0;
  for (let at = 0; at < length;) {
    let code = units[at]!;
    let kind = kinds[code];
    while (kind === GAP) kind = kinds[(code = units[++at]!)];
    if (at >= length) break;
    const start = at;
    if (kind !== WORD) {
      for (let before = 0; at < length && kinds[(code = units[at]!)]! >= SYLLABLE; at++, before = code) {
        // One ideograph may be a word, and so may the first syllable before a Korean particle.
        if (kinds[code] === IDEOGRAPH || (at === start && code >= 0xac00)) terms[found++] = pairOf(0, code);
        if (at > start) terms[found++] = pairOf(before, code);
      }
      continue;
    }
    let hash = SEED;
    let allBits = 0;
    do {
      hash = Math.imul(hash ^ code, PRIME);
      allBits |= code;
    } while (kinds[(code = units[++at]!)] === WORD);

    // Logs hold millions of different numbers, which would only sweep the words out of the cache.
    let word = finish(hash);
    if (allBits < 0x40) terms[found++] = word;
    else {
      const record = (Math.imul(hash, 0x9e3779b1) >>> (32 - CACHE_BITS)) * RECORD;
      if (cache[record] !== hash) fillRecord(record, text.slice(start, at), hash);
      const count = cache[record + 1]!;
      for (let index = 0; index < count; index++) terms[found++] = cache[record + 2 + index]!;
      if (count > 0) word = cache[record + 2]!;
    }

    const between = start === previousEnd + 1 ? units[previousEnd]! : 0;
    if (isJoiner(between)) {
      const pair = pairOf(previous, word);
      terms[found++] = pair;
      chain = between === joiner ? pairOf(chain, word) : pair;
      if (chain !== pair) terms[found++] = chain;
    }
    joiner = between;
    previous = word;
    previousEnd = at;
  }
  return found;
}
