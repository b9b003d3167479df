import type { ReadQuery } from '../../core/ports';
import { framed, showName } from '../../core/retrieval/excerpts';
import { countNewlines, fittingStart, safeCut, type Count } from '../../core/retrieval/text';
import type { Pause } from '../../files/pause';
import type { VisibleFile } from './files';

/** No token is longer, so this many characters for each token of room are always enough to fill it. */
const LONGEST_TOKEN = 32;

/** The offset of the line that is `lines` below the one at `start`, or the text's length if there is none. */
export function skipLines(text: string, start: number, lines: number): number {
  let offset = start;
  for (let left = lines; left > 0 && offset < text.length; left--)
    offset = text.indexOf('\n', offset) + 1 || text.length;
  return offset;
}

function numbered(body: string, first: number): string {
  const lines = body.replace(/\n$/, '').split('\n');
  return lines.map((line, at) => `${first + at}|${line}\n`).join('');
}

/** The file with all of its text or, of a streamed one, from before the place that is wanted to beyond what the room holds. */
export async function withFullText(
  file: VisibleFile,
  query: ReadQuery,
  room: number,
  pause: Pause,
): Promise<VisibleFile> {
  const { content, streamed } = file;
  if (content?.readFullText) return { ...file, content: { text: await content.readFullText(pause) } };
  if (!streamed) return file;
  const { fromLine: line = 1, fromColumn = 1 } = query;
  const part = { text: '', firstLine: 1 };
  let wanted = Infinity;
  for await (const block of streamed.blocks(pause, { line })) {
    if (part.text === '') {
      part.firstLine = block.firstLine;
      wanted = block.text.length + fromColumn + room * LONGEST_TOKEN;
    }
    part.text += block.text;
    if (part.text.length > wanted) break;
  }
  return { ...file, content: part };
}

/**
 * A file from a line on, each line after its number, ending with how to read on if the room cuts it short.
 * It is empty only if the room holds not even a heading. `range` is the part of the text that it gives.
 */
export function read(
  { path, content, streamed }: VisibleFile,
  query: ReadQuery,
  room: number,
  count: Count,
): { output: string; range?: [number, number] } {
  const name = showName(path);
  if (!content)
    return { output: `${name} is an image or a PDF with no text, which this tool cannot return.\n` };
  const { text, firstLine = 1 } = content;
  if (text === '') return { output: `${name} is empty.\n` };
  const lastLine = streamed?.lines ?? firstLine + countNewlines(text.slice(0, -1));
  const line = Math.max(firstLine, query.fromLine ?? 1);
  if (line > lastLine) return { output: `${name} ends at line ${lastLine}.\n` };

  const lineStart = skipLines(text, 0, line - firstLine);
  const lastColumn = skipLines(text, lineStart, 1) - lineStart;
  const start = safeCut(text, lineStart + Math.min(Math.max(1, query.fromColumn ?? 1), lastColumn) - 1);
  const stop = skipLines(text, lineStart, Math.max(query.toLine ?? Infinity, line) - line + 1);

  const answerOf = (body: string) => {
    const end = start + body.length;
    const last = line + countNewlines(body.slice(0, -1));
    const from = start > lineStart ? `, from column ${start - lineStart + 1}` : '';
    const passage = framed(`File ${name}, lines ${line}-${last} of ${lastLine}${from}`, numbered(body, line));
    if (end === stop) return passage;
    const column = end - text.lastIndexOf('\n', end - 1);
    const place = column > 1 ? `${last} and fromColumn ${column}` : last + 1;
    return `${passage}[Cut to fit. Read on with fromLine ${place}.]\n`;
  };
  const rest = text.slice(start, Math.min(stop, safeCut(text, start + room * LONGEST_TOKEN)));
  const length = fittingStart(rest, room, (body) => count(answerOf(body)));
  return length > 0
    ? { output: answerOf(rest.slice(0, length)), range: [start, start + length] }
    : { output: '' };
}
