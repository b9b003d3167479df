import { framed, showName } from '../core/retrieval/excerpts';
import { countNewlines, fittingStart, type Count } from '../core/retrieval/text';
import type { Excerpt } from '../core/types';
import type { Pause } from '../files/pause';
import type { StreamedFile } from '../files/streamed-file';

/** For Read everything: as much of a streamed file as fits, from an offset on. `next` is the offset after that. */
export async function sliceStreamed(
  file: StreamedFile,
  from: number,
  room: number,
  count: Count,
  pause: Pause,
): Promise<{ excerpts: Excerpt[]; next: number }> {
  const { attachment, path, hash } = file;
  // Twice the estimate, since one stretch of a file may be much denser than another.
  const wanted = (2 * room * file.length) / file.tokens;
  let text = '';
  let firstLine = 1;
  for await (const block of file.blocks(pause, { offset: from })) {
    const skipped = Math.max(0, from - block.start);
    if (text === '') firstLine = block.firstLine + countNewlines(block.text.slice(0, skipped));
    text += block.text.slice(skipped);
    if (text.length >= wanted) break;
  }

  const header = file.opening.slice(0, file.opening.indexOf('\n'));
  const needsHeader = file.facts.format === 'table' && firstLine > 1 && header.length <= room / 10;
  const lastLineOf = (body: string) => firstLine + countNewlines(body.slice(0, -1));
  const textOf = (body: string) =>
    framed(
      `File ${showName(path)}:${firstLine}-${lastLineOf(body)}${needsHeader ? ` (line 1 is ${JSON.stringify(header)})` : ''}`,
      body,
    );
  const body = text.slice(
    0,
    fittingStart(text, room, (start) => count(textOf(start))),
  );
  if (body === '') return { excerpts: [], next: from };
  const next = from + body.length;
  const shown = textOf(body);
  const lines: [number, number] = [firstLine, lastLineOf(body)];
  return {
    excerpts: [
      {
        attachment,
        path,
        hash,
        form: 'passage',
        lines,
        range: [from, next],
        text: shown,
        tokens: count(shown),
      },
    ],
    next,
  };
}
