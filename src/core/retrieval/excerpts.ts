import type { Excerpt } from '../types';
import type { TextFile } from './corpus';
import { countNewlines, type Count, type Position } from './text';

type CountedText = Omit<TextFile, 'kind' | 'index' | 'imports'>;

/** A name on one line, so that no file can be named to look like a heading. */
export function showName(name: string): string {
  return /[\p{Cc}\u2028\u2029]/u.test(name) ? JSON.stringify(name) : name;
}

/** A fence that nothing in the body can close, so that a file's text never passes for a heading. */
export function fenceFor(body: string): string {
  let longest = 2;
  for (let at = body.indexOf('```'); at >= 0;) {
    let end = at + 3;
    while (body[end] === '`') end++;
    longest = Math.max(longest, end - at);
    at = body.indexOf('```', end);
  }
  return '`'.repeat(longest + 1);
}

function frameOf(heading: string, body: string): { opening: string; closing: string } {
  const fence = fenceFor(body);
  return {
    opening: `${heading}\n${fence}\n`,
    closing: `${body === '' || body.endsWith('\n') ? '' : '\n'}${fence}\n`,
  };
}

export function framed(heading: string, body: string): string {
  const { opening, closing } = frameOf(heading, body);
  return opening + body + closing;
}

export function originOf({
  attachment,
  path,
  hash,
}: CountedText): Pick<Excerpt, 'attachment' | 'path' | 'hash'> {
  return { attachment, path, hash };
}

function linesOf(body: string, first: number): [number, number] {
  return [first, first + countNewlines(body.slice(0, -1))];
}

function cite(file: CountedText, [first, last]: [number, number]): string {
  // A selection's name ends with its lines already.
  const name = file.firstLine ? file.path.replace(/:\d+(-\d+)?( \(\d+\))?$/, '') : file.path;
  return `File ${showName(name)}:${first}${last > first ? `-${last}` : ''}`;
}

export function wholeExcerpt(file: CountedText, count: Count, note = ''): Excerpt {
  const { text, firstLine } = file;
  const lines = firstLine ? linesOf(text, firstLine) : undefined;
  const heading = lines ? cite(file, lines) : `File ${showName(file.path)}`;
  const { opening, closing } = frameOf(heading + note, text);
  // Newlines join only with each other, so the body's count stands but for those that it begins with.
  const blank = /^\n*/.exec(text)![0];
  const tokens = count(opening + blank) - count(blank) + file.tokens + count(closing);
  return {
    ...originOf(file),
    form: 'whole',
    ...(lines && { lines }),
    text: opening + text + closing,
    tokens,
  };
}

export function passageText(
  file: TextFile,
  { start, line, column }: Position,
  end: number,
  note = '',
): string {
  const body = file.text.slice(start, end);
  const from = column > 1 ? ` (from column ${column})` : '';
  const cut = end < file.text.length && !body.endsWith('\n') ? ' (the last line goes on)' : '';
  return framed(cite(file, linesOf(body, line)) + from + cut + note, body);
}

export function passageExcerpt(
  file: TextFile,
  from: Position,
  end: number,
  count: Count,
  note = '',
): Excerpt {
  const text = passageText(file, from, end, note);
  const lines = linesOf(file.text.slice(from.start, end), from.line);
  return { ...originOf(file), form: 'passage', lines, range: [from.start, end], text, tokens: count(text) };
}

export function startOf(file: TextFile): Position {
  return { start: 0, line: file.firstLine ?? 1, column: 1 };
}
