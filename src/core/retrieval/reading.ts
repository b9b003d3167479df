import type { Excerpt } from '../types';
import type { TextFile } from './corpus';
import {
  advance,
  passageExcerpt,
  passageText,
  showName,
  startOf,
  wholeExcerpt,
  type Place,
} from './excerpts';
import { fittingStart, safeCut, type Count } from './text';

/** The offset at which a line starts, or the text's length if there is no such line. */
function offsetOfLine(text: string, from: Place, line: number): number {
  let offset = from.start;
  for (let current = from.line; current < line && offset < text.length; current++) {
    offset = text.indexOf('\n', offset) + 1 || text.length;
  }
  return offset;
}

/**
 * For the model's `read` tool: a file from a line on, ending with how to read on if the room cuts it short.
 * It is empty only if the room holds not even a heading.
 */
export function readFile(
  file: TextFile,
  target: { fromLine?: number; toLine?: number; fromColumn?: number },
  room: number,
  count: Count,
): string {
  const { text } = file;
  const top = startOf(file);
  const ifItFits = (answer: string) => (count(answer) <= room ? answer : '');
  if (text === '') return ifItFits(`${showName(file.path)} is empty.\n`);

  const lineStart = offsetOfLine(text, top, target.fromLine ?? top.line);
  if (lineStart === text.length) {
    return ifItFits(`${showName(file.path)} ends at line ${advance(text, top, text.length - 1).line}.\n`);
  }
  const line = advance(text, top, lineStart);
  const lastColumn = offsetOfLine(text, line, line.line + 1) - lineStart;
  const column = Math.min(Math.max(1, Math.floor(target.fromColumn ?? 1)), lastColumn);
  const from = advance(text, line, safeCut(text, lineStart + column - 1));
  const last = offsetOfLine(text, line, Math.max(target.toLine ?? Infinity, line.line) + 1);

  const answerOf = (length: number) => {
    const end = from.start + length;
    return passageText(file, from, end) + (end < last ? howToReadOn(advance(text, from, end)) : '');
  };
  const length = fittingStart(text.slice(from.start, last), room, (body) => count(answerOf(body.length)));
  return length > 0 ? answerOf(length) : '';
}

function howToReadOn({ line, column }: Place): string {
  return `[Cut to fit. Read on with fromLine ${line}${column > 1 ? ` and fromColumn ${column}` : ''}.]\n`;
}

/**
 * One request's worth of a complete reading. Positions count characters through all the files, with one more
 * for each so that an empty file has a place too. `next` stays at `from` if the room holds no text at all.
 */
export function sliceFiles(
  files: TextFile[],
  from: number,
  room: number,
  count: Count,
): { excerpts: Excerpt[]; next: number; end: number } {
  const end = files.reduce((sum, file) => sum + file.text.length + 1, 0);
  const excerpts: Excerpt[] = [];
  let left = room;
  let fileEnd = 0;
  for (const file of files) {
    const fileStart = fileEnd;
    fileEnd += file.text.length + 1;
    if (fileEnd <= from) continue;
    const start = Math.max(0, from - fileStart);
    const whole = start === 0 ? wholeExcerpt(file, count) : undefined;
    // A small file is better read in one piece by the next request than cut in two.
    const waits = whole && whole.tokens <= room / 10;
    const excerpt =
      whole && whole.tokens <= left ? whole : waits ? undefined : partFrom(file, start, left, count);
    if (!excerpt) return { excerpts, next: fileStart + start, end };
    excerpts.push(excerpt);
    left -= excerpt.tokens;
    if (excerpt.range && excerpt.range[1] < file.text.length) {
      return { excerpts, next: fileStart + excerpt.range[1], end };
    }
  }
  return { excerpts, next: end, end };
}

/** As much of a file from an offset on as fits. */
export function partFrom(file: TextFile, start: number, room: number, count: Count): Excerpt | undefined {
  const from = advance(file.text, startOf(file), start);
  const note = from.line > 1 ? columnsOf(file, room) : '';
  const length = fittingStart(file.text.slice(start), room, (body) =>
    count(passageText(file, from, start + body.length, note)),
  );
  return length > 0 ? passageExcerpt(file, from, start + length, count, note) : undefined;
}

/** A request that holds only later rows of a table needs its header, unless that would crowd them out. */
function columnsOf({ path, text, firstLine }: TextFile, room: number): string {
  if (firstLine !== undefined || !/\.[ct]sv$/i.test(path)) return '';
  const header = text.slice(0, text.indexOf('\n'));
  return header.length <= room / 10 ? ` (line 1 is ${JSON.stringify(header)})` : '';
}
