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
/** Chinese and Japanese have no spaces, so each of their characters is a field. */
const IDEOGRAPH = 64;

const CLASSES = Uint8Array.from({ length: 128 }, (_, code) => {
  const character = String.fromCharCode(code);
  if (/\d/.test(character)) return DIGIT;
  if (/[a-z]/i.test(character))
    return (code >= 97 ? LOWER : UPPER) | (/[a-f]/i.test(character) ? 0 : NOT_HEX);
  return code <= 32 || `"',;:=|()[]{}<>`.includes(character) ? SEPARATOR : JOINER;
});

function classOf(code: number): number {
  if (code < 128) return CLASSES[code]!;
  if (code === 0xa0 || code === 0x202f || code === 0x3000) return SEPARATOR;
  if (code >= 0x3040 && code < 0xac00) return IDEOGRAPH;
  return (code >= 0x2000 && code < 0x3040) || code >= 0xff00 ? JOINER : LOWER | NOT_HEX;
}

const mix = (hash: number, value: number) => Math.imul(hash ^ value, 0x01000193);
const SEED = 0x811c9dc5 | 0;

function hashOfWord(word: string): number {
  let hash = SEED;
  for (let at = 0; at < word.length; at++) hash = mix(hash, word.charCodeAt(at));
  return hash;
}

/** The lowest bit of a field's hash says that it has several words. */
const joinWord = (field: number, word: number) =>
  ((Math.imul(field ^ (field >>> 15), 0x9e3779b1) + word) << 1) | (field === VARIABLE ? 0 : 1);

/** A field of several words is a host, a path or another name. */
export const isName = (field: number): boolean => (field & 1) === 1;

/** The hash of a field that is this one word. */
export const hashOfField = (word: string): number => joinWord(VARIABLE, hashOfWord(word));

const CALENDAR_WORDS = new Set([...MONTHS, ...WEEKDAYS].map(hashOfWord));
const codesOf = (codes: number[]) => new Map(codes.map((code) => [hashOfField(String(code)), code]));
const LEVEL_CODES = codesOf([40, 50, 60]);
const STATUS_CODES = codesOf(Array.from({ length: 200 }, (_, offset) => 400 + offset));
/** The numbers whose values tell kinds of event apart: pino's levels from `warn` up, and HTTP's failures. */
export const CODES = new Map([...LEVEL_CODES, ...STATUS_CODES]);
/** By the field that comes before them. */
const CODES_AFTER = new Map([
  [hashOfField('level'), LEVEL_CODES],
  [joinWord(hashOfField('status'), hashOfWord('code')), STATUS_CODES],
  ...['HTTP', 'status', 'Status', 'statusCode'].map((name) => [hashOfField(name), STATUS_CODES] as const),
]);
/** The field of an exit code other than 0. */
export const FAILED_EXIT = hashOfField('non-zero');
const [CODE, STATUS, WITH] = ['code', 'status', 'with'].map(hashOfField);
const EXIT_WORDS = new Set(['exit', 'Exit', 'exited', 'Exited', 'exiting', 'Exiting'].map(hashOfField));
const EXIT_CODE_NAMES = [
  joinWord(hashOfField('exit'), hashOfWord('code')),
  ...['exitCode', 'ExitCode'].map(hashOfField),
];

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
    let kind = classOf(code);
    if (kind >= JOINER) {
      if (kind >= SEPARATOR && hasWords) {
        hashes[count++] = field;
        ends?.push(at);
        field = VARIABLE;
        hasWords = false;
      }
      at++;
      if (kind === IDEOGRAPH && count < MAX_FIELDS) {
        hashes[count++] = joinWord(VARIABLE, code);
        ends?.push(at);
      }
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
        kind = classOf(code);
      } while (kind < JOINER);
      const size = at - start;
      if (!(seen & DIGIT)) {
        const isFixed =
          seen & NOT_HEX
            ? !(size === 3 && CALENDAR_WORDS.has(word)) && !isRandom(size, capitals / UPPER)
            : !isHexGroup(line, start, at);
        if (isFixed) field = joinWord(field, word);
      } else if (seen & NOT_HEX) field = withStem(field, line, start, at);
      else if (size <= 3 && count > 0 && isCode(hashes[count - 1]!, word)) field = joinWord(field, word);
      else if (size <= 3 && count > 0 && line.charCodeAt(start) !== 48 && namesExitCode(hashes, count - 1))
        field = FAILED_EXIT;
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

function isCode(name: number, word: number): boolean {
  return name !== VARIABLE && (CODES_AFTER.get(name)?.has(joinWord(VARIABLE, word)) ?? false);
}

/** Whether the fields up to `last` end as `exit code`, `exited with status` or `exitCode` do. */
function namesExitCode(hashes: Int32Array, last: number): boolean {
  const name = hashes[last]!;
  if (name !== CODE && name !== STATUS) return name !== VARIABLE && EXIT_CODE_NAMES.includes(name);
  return EXIT_WORDS.has(hashes[last - (hashes[last - 1] === WITH ? 2 : 1)] ?? VARIABLE);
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
    while (start > 0 && classOf(line.charCodeAt(start - 1)) < SEPARATOR) start--;
    return line.slice(Math.min(start, end - 1), end);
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
