import { sum } from '../util';
import { bagOf, type Bag } from './bm25';
import { definitionsIn, definitionTerm } from './definitions';
import { passageEnd } from './passages';
import { scanTerms } from './scanner';
import { advance, type Position } from './text';

/** About one function. A table of figures reaches that many tokens in a quarter of the characters. */
const PASSAGE = { tokens: 600, leastCharacters: 600, mostCharacters: 2400 };
const CHARACTERS_BETWEEN_PAUSES = 100_000;

/** A row of `FileIndex.passages`: where the passage ends, its first line and column, and the size of its bag. */
const [END, LINE, COLUMN, SIZE, ROW] = [0, 1, 2, 3, 4];

/** The searchable form of one file. It is plain arrays and holds no text, so it is cheap to keep and to store. */
export interface FileIndex {
  /** The passages cover the text exactly. Even an empty file has one, so that it can be chosen. */
  passages: Uint32Array;
  /** The bag of each passage. */
  terms: Bag;
}

/** A stretch of a file's text. */
export interface Span extends Position {
  end: number;
}

export async function indexText(
  text: string,
  firstLine: number,
  pause: () => Promise<void>,
): Promise<FileIndex> {
  const size = passageSize(text);
  const rows: number[] = [];
  const bags: Bag[] = [];
  let position = { start: 0, line: firstLine, column: 1 };
  let pausedAt = 0;
  do {
    const end = passageEnd(text, position.start, size);
    const body = text.slice(position.start, end);
    const defined = Int32Array.from(definitionsIn(body).map(({ name }) => definitionTerm(name)));
    const bag = bagOf(scanTerms(body), defined);
    bags.push(bag);
    rows.push(end, position.line, position.column, bag.length - 1);
    position = advance(text, position, end);
    if (end - pausedAt < CHARACTERS_BETWEEN_PAUSES) continue;
    pausedAt = end;
    await pause();
  } while (position.start < text.length);

  const terms = new Uint32Array(sum(bags, (bag) => bag.length));
  let filled = 0;
  for (const bag of bags) {
    terms.set(bag, filled);
    filled += bag.length;
  }
  return { passages: Uint32Array.from(rows), terms };
}

/** Estimated from a sample, since an exact count would take as long as the indexing. */
function passageSize(text: string): number {
  const step = Math.ceil(text.length / 251);
  let [sampled, tokens] = [0, 0];
  for (let at = 0; at < text.length; at += step, sampled++) {
    const code = text.charCodeAt(at);
    // A digit is a token, and so is nearly every character of Korean, Chinese or Japanese.
    tokens += (code >= 0x30 && code <= 0x39) || code >= 0x3000 ? 1 : 0.27;
  }
  const wanted = Math.round((PASSAGE.tokens * sampled) / (tokens || 1));
  return Math.min(Math.max(wanted, PASSAGE.leastCharacters), PASSAGE.mostCharacters);
}

export function passageCount({ passages }: FileIndex): number {
  return passages.length / ROW;
}

export function bagSize({ passages }: FileIndex, passage: number): number {
  return passages[passage * ROW + SIZE]!;
}

export function spanOf({ passages }: FileIndex, passage: number): Span {
  const row = passage * ROW;
  return {
    start: passage === 0 ? 0 : passages[row - ROW + END]!,
    end: passages[row + END]!,
    line: passages[row + LINE]!,
    column: passages[row + COLUMN]!,
  };
}

/** The last passage that begins at or before a line, or -1. */
export function passageAtLine(index: FileIndex, line: number): number {
  let passage = passageCount(index) - 1;
  while (passage >= 0 && index.passages[passage * ROW + LINE]! > line) passage--;
  return passage;
}

export function textLength({ passages }: FileIndex): number {
  return passages[passages.length - ROW + END]!;
}
