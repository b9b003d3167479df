import { formatCount, LeewayError, phrase } from '../util';

export type Count = (text: string) => number;

export interface Counted {
  text: string;
  tokens: number;
}

/** A position in a file's text. Lines and columns count from 1. */
export interface Position {
  start: number;
  line: number;
  column: number;
}

/** Moves a cut back by one where it would fall inside a surrogate pair. */
export function safeCut(text: string, at: number): number {
  return at > 0 && text.codePointAt(at - 1)! > 0xffff ? at - 1 : at;
}

export function countNewlines(text: string): number {
  let newlines = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) newlines++;
  return newlines;
}

/** The position of a later offset, found by reading only the text in between. */
export function advance(text: string, from: Position, start: number): Position {
  const between = text.slice(from.start, start);
  const newlines = countNewlines(between);
  const column = newlines > 0 ? between.length - between.lastIndexOf('\n') : from.column + between.length;
  return { start, line: from.line + newlines, column };
}

/**
 * A size of at most `limit` that was measured to fit and nearly fills the room, or else 0. Guessing by
 * proportion takes two or three measurements, none much larger than the room, however long the text is.
 */
function largestFit(limit: number, room: number, measure: (size: number) => number): number {
  let fits = 0;
  let exceeds = limit + 1;
  let size = Math.min(limit, Math.ceil(room * 4));
  for (let round = 0; size > fits && size < exceeds; round++) {
    const tokens = measure(size);
    if (tokens > room) exceeds = size;
    else if (tokens >= room * 0.98 && size < limit * 0.9) return size;
    else fits = size;
    const guess = Math.min(limit, Math.floor((size * room * 0.99) / Math.max(tokens, 1)));
    if (round < 4 && guess > fits && guess < exceeds) size = guess;
    else size = exceeds > limit ? Math.min(limit, fits * 2) : Math.floor((fits + exceeds) / 2);
  }
  return fits;
}

/** The offset after the last of the strongest marks that a stretch holds, or else 0. */
export function wordBreakIn(stretch: string): number {
  for (const mark of ['. ', '。', ';', '}', ' ', ',']) {
    const at = stretch.lastIndexOf(mark);
    if (at >= 0) return at + mark.length;
  }
  return 0;
}

/** How far back a cut inside a line looks for the end of a word. */
const WORD_REACH = 200;

/** The length of the longest start of `text` that fits, cut at a line end if it holds one, or else between words. */
export function fittingStart(text: string, room: number, count: Count): number {
  const measure = (size: number) => count(text.slice(0, safeCut(text, size)));
  const end = safeCut(text, largestFit(text.length, room, measure));
  if (end === text.length) return end;
  const lineEnd = text.slice(0, end).lastIndexOf('\n') + 1;
  const near = Math.max(end - WORD_REACH, Math.ceil(end / 2));
  const wordBreak = wordBreakIn(text.slice(near, end));
  const cut = lineEnd || (wordBreak && near + wordBreak);
  return cut > 0 && measure(cut) <= room ? cut : end;
}

/** Cuts a text into pieces of at most `room` tokens, at line ends where it can. Joined, they are the text. */
export function divide(text: string, room: number, count: Count): Counted[] {
  const pieces: Counted[] = [];
  for (let rest = text; rest !== '';) {
    const piece = rest.slice(0, fittingStart(rest, room, count));
    if (piece === '') {
      throw new LeewayError(phrase('A text cannot be divided into pieces of {0} tokens.', room));
    }
    pieces.push({ text: piece, tokens: count(piece) });
    rest = rest.slice(piece.length);
  }
  return pieces;
}

/** The start and end of a text, around a line that says how much is missing. Empty if not even that fits. */
export function abridge(text: string, room: number, count: Count): Counted {
  const tokens = count(text);
  if (tokens <= room) return { text, tokens };
  for (let spare = room - count(omission(text.length)) - 2; spare >= 0;) {
    const head = startWithin(text, spare * 0.6, count);
    const tail = endWithin(text.slice(head.length), spare - count(head), count);
    const joint = head === '' || head.endsWith('\n') ? '' : '\n';
    const abridged = head + joint + omission(text.length - head.length - tail.length) + tail;
    const abridgedTokens = count(abridged);
    if (abridgedTokens <= room) return { text: abridged, tokens: abridgedTokens };
    spare -= abridgedTokens - room;
  }
  return { text: '', tokens: 0 };
}

function omission(characters: number): string {
  return `[… ${formatCount(characters)} characters left out …]\n`;
}

/** A line end is preferred only while it costs little, since a short first line may precede a huge one. */
function startWithin(text: string, room: number, count: Count): string {
  const start = (size: number) => text.slice(0, safeCut(text, size));
  const head = start(largestFit(text.length, room, (size) => count(start(size))));
  const lineEnd = head.lastIndexOf('\n') + 1;
  return lineEnd > head.length * 0.8 ? head.slice(0, lineEnd) : head;
}

function endWithin(text: string, room: number, count: Count): string {
  const end = (size: number) => text.slice(safeCut(text, text.length - size));
  const tail = end(largestFit(text.length, room, (size) => count(end(size))));
  const lineStart = tail.indexOf('\n') + 1;
  return lineStart < tail.length * 0.2 ? tail.slice(lineStart) : tail;
}
