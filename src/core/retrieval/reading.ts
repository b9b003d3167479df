import type { Excerpt } from '../types';
import type { TextFile } from './corpus';
import { passageExcerpt, passageText, startOf, wholeExcerpt } from './excerpts';
import { advance, fittingStart, type Count } from './text';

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
