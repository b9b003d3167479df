import { MONTHS, WEEKDAYS } from './time';

/** The hash of a field with no fixed word in it: a number, a time, an address or an id. */
export const VARIABLE = 0;
export const MAX_FIELDS = 160;
const MAX_LENGTH = 3000;

const LOWER = 1;
const UPPER = 2;
const DIGIT = 4;
const NOT_HEX = 8;
/** Ends a word, as in a path or a dotted name. */
const JOINER = 16;
/** Ends a field. */
const SEPARATOR = 32;

const CLASSES = Uint8Array.from({ length: 128 }, (_, code) => {
  const character = String.fromCharCode(code);
  if (/\d/.test(character)) return DIGIT;
  if (/[a-z]/i.test(character))
    return (code >= 97 ? LOWER : UPPER) | (/[a-f]/i.test(character) ? 0 : NOT_HEX);
  return code <= 32 || `"',;:=|()[]{}<>`.includes(character) ? SEPARATOR : JOINER;
});

const mix = (hash: number, value: number) => Math.imul(hash ^ value, 0x01000193);
const SEED = 0x811c9dc5 | 0;

function hashOfWord(word: string): number {
  let hash = SEED;
  for (let at = 0; at < word.length; at++) hash = mix(hash, word.charCodeAt(at));
  return hash;
}

const joinWord = (field: number, word: number) => (Math.imul(field, 31) + word) | 0 || 1;

/** The hash of a field that is this one word. */
export const hashOfField = (word: string): number => joinWord(VARIABLE, hashOfWord(word));

const CALENDAR_WORDS = new Set([...MONTHS, ...WEEKDAYS].map(hashOfWord));
/** After one of these words, one of these numbers is a verdict and not a value: an HTTP failure, or pino's level. */
const VERDICT_NAMES = new Set(['HTTP', 'status', 'Status', 'statusCode', 'level'].map(hashOfField));
VERDICT_NAMES.add(joinWord(hashOfField('status'), hashOfWord('code')));
const VERDICTS = new Set(
  '40 50 60 400 401 403 404 405 408 409 410 413 422 429 499 500 501 502 503 504'.split(' ').map(hashOfWord),
);

/**
 * Splits a line into fields, writes the hash of each one's fixed words to `hashes`, and gives their number. It runs
 * on every character of a log, which is why it makes no strings. `ends` gets the offset at which each field ends.
 */
export function scanFields(line: string, hashes: Int32Array, ends?: number[]): number {
  const length = Math.min(line.length, MAX_LENGTH);
  let count = 0;
  let field = VARIABLE;
  let hasWords = false;
  for (let at = 0; at <= length && count < MAX_FIELDS;) {
    let code = at < length ? line.charCodeAt(at) : 32;
    let kind = code < 128 ? CLASSES[code]! : 0;
    if (kind === 0) {
      // Scripts without spaces put numbers right between their words.
      field = joinWord(field, code);
      hasWords = true;
      at++;
    } else if (kind >= JOINER) {
      if (kind === SEPARATOR && hasWords) {
        hashes[count++] = field;
        ends?.push(at);
        field = VARIABLE;
        hasWords = false;
      }
      at++;
    } else {
      const start = at;
      let word = SEED;
      let seen = 0;
      let capitals = 0;
      do {
        word = mix(word, code);
        capitals += kind & ~(seen >> 8) & UPPER;
        seen = (seen & 0xff) | kind | (kind << 8);
        code = ++at < length ? line.charCodeAt(at) : 32;
        kind = code < 128 ? CLASSES[code]! : JOINER;
      } while (kind < JOINER);
      const size = at - start;
      if (!(seen & DIGIT)) {
        const isFixed =
          seen & NOT_HEX
            ? !(size === 3 && CALENDAR_WORDS.has(word)) && !isRandom(size, capitals / UPPER)
            : !isHexGroup(line, start, at);
        if (isFixed) field = joinWord(field, word);
      } else if (seen & NOT_HEX) field = withStem(field, line, start, at);
      else if (size <= 3 && count > 0 && isVerdict(hashes[count - 1]!, word)) field = joinWord(field, word);
      hasWords = true;
    }
  }
  return count;
}

/** `eth0` and `sda1` keep their letters. Any other mix of letters and digits is taken for an id. */
function withStem(field: number, line: string, start: number, end: number): number {
  let stem = SEED;
  let seen = 0;
  let at = start;
  for (; CLASSES[line.charCodeAt(at)]! & LOWER; at++) {
    stem = mix(stem, line.charCodeAt(at));
    seen |= CLASSES[line.charCodeAt(at)]!;
  }
  if (at - start < 2 || !(seen & NOT_HEX)) return field;
  while (at < end && CLASSES[line.charCodeAt(at)] === DIGIT) at++;
  return at === end ? joinWord(field, stem) : field;
}

function isVerdict(name: number, value: number): boolean {
  return name !== VARIABLE && VERDICT_NAMES.has(name) && VERDICTS.has(value);
}

/** A name in camel case begins a run of capitals less often than a random id does. */
function isRandom(size: number, capitalRuns: number): boolean {
  return capitalRuns >= 3 && capitalRuns * 3.5 > size;
}

/** Part of a hash, a UUID or a MAC address that happens to have no digit, as against the word "bad" or "added". */
function isHexGroup(line: string, start: number, end: number): boolean {
  const size = end - start;
  return size >= 6 || (size % 2 === 0 && /[-:]/.test(line.charAt(start - 1) + line.charAt(end)));
}

/** The text of each field of a line. */
export function fieldTexts(line: string): string[] {
  const ends: number[] = [];
  scanFields(line, new Int32Array(MAX_FIELDS), ends);
  return ends.map((end) => {
    let start = end;
    while (start > 0 && CLASSES[line.charCodeAt(start - 1)] !== SEPARATOR) start--;
    return line.slice(start, end);
  });
}

/** Each place adds its own term, so the hash with one field left out is the whole less that term. */
export function termOf(hash: number, place: number): number {
  const term = Math.imul(hash + Math.imul(place + 1, 0x9e3779b1), 0x85ebca6b);
  return Math.imul(term ^ (term >>> 15), 0xc2b2ae35);
}

export function hashOfFields(hashes: Int32Array, count = hashes.length): number {
  let sum = 0;
  for (let place = 0; place < count; place++) sum = (sum + termOf(hashes[place]!, place)) | 0;
  return sum;
}
