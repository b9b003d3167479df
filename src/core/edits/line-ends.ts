import { diffArrays } from 'diff';

/** Comparing takes quadratic time, so past this many changed lines all get the file's usual line end. */
const MOST_COMPARED_LINES = 2000;
const LINE_END = /\r\n?|\n/g;

/** Gives a revision, which has LF line ends, those of the original. In a mixture, each kept line keeps its own. */
export function restoreLineEnds(original: string, revised: string): string {
  if (!original.includes('\r')) return revised;
  const ends = original.match(LINE_END) ?? [];
  const [usual = '\n'] = ends;
  if (ends.every((end) => end === usual)) return revised.replaceAll('\n', usual);

  const [before, after] = [original.split(LINE_END), revised.split('\n')];
  const runs = diffArrays(before, after, { maxEditLength: MOST_COMPARED_LINES });
  if (!runs) return revised.replaceAll('\n', usual);
  const chosen: string[] = [];
  let from = 0;
  for (const { added, removed, count } of runs) {
    // A new line ends as the line that it replaces or follows does.
    for (let step = 0; step < count && !removed; step++)
      chosen.push(ends[added ? Math.max(0, from - 1) : from + step] ?? usual);
    if (!added) from += count;
  }
  return after.map((line, index) => (index < after.length - 1 ? line + chosen[index] : line)).join('');
}
