import type { Excerpt, SentExcerpt } from '../types';
import { sum } from '../util';
import type { TextFile } from './corpus';
import { originOf, passageExcerpt, showName, wholeExcerpt } from './excerpts';
import { textLength } from './file-index';
import { blocksOf, compareBlocks, sentBlocks, type Hunk } from './line-blocks';
import type { Count } from './text';
import { withUnchangedPassages, writePlaces } from './unchanged-passages';

/** A shorter file goes whole again, which is easier to read and costs little more. */
const LEAST_COMPARED = 2000;
/** Unchanged lines on each side of a change, by which the model finds it in a file that has no line numbers. */
const CONTEXT_LINES = 2;

const REPLACES_ALL = ' (changed; this replaces what was sent before)';

/** Has the first excerpt of each file's version carry the blocks by which its changes are found later. */
export function withBlocks(excerpts: Excerpt[], files: TextFile[], held: SentExcerpt[]): Excerpt[] {
  const byKey = new Map(files.map((file) => [fileKey(file), file]));
  const known = new Map(
    held.flatMap((sent) => (sent.blocks || sent.blockEdits ? [[fileKey(sent), sent.hash]] : [])),
  );
  return excerpts.map((excerpt) => {
    const key = fileKey(excerpt);
    if (excerpt.blockEdits) known.set(key, excerpt.hash);
    const file = byKey.get(key);
    const isText = excerpt.form === 'whole' || excerpt.range !== undefined;
    if (!file || !isText || known.get(key) === excerpt.hash || textLength(file.index) < LEAST_COMPARED)
      return excerpt;
    known.set(key, excerpt.hash);
    return { ...excerpt, blocks: blocksOf(file.text).join(' ') };
  });
}

/** What brings the model up to date on each file of which it holds another version. `held` is in the order of sending. */
export function changeExcerpts(files: TextFile[], held: SentExcerpt[], count: Count): Excerpt[] {
  const sent = lastSent(held);
  return files.flatMap((file) => {
    const excerpts = sent.get(fileKey(file));
    return excerpts && excerpts.at(-1)!.hash !== file.hash ? changesOf(file, excerpts, count) : [];
  });
}

/** Each file's excerpts since it was last said to be removed. */
export function lastSent(held: SentExcerpt[]): Map<string, SentExcerpt[]> {
  const sent = new Map<string, SentExcerpt[]>();
  for (const excerpt of held) {
    const key = fileKey(excerpt);
    if (excerpt.form === 'removed') sent.delete(key);
    else if (sent.has(key)) sent.get(key)!.push(excerpt);
    else sent.set(key, [excerpt]);
  }
  return sent;
}

export function lastVersionOf(sent: SentExcerpt[]): SentExcerpt[] {
  return sent.slice(sent.findLastIndex(({ hash }) => hash !== sent.at(-1)!.hash) + 1);
}

function fileKey({ attachment, path }: { attachment: string; path: string }): string {
  return `${attachment}\0${path}`;
}

function changesOf(file: TextFile, sent: SentExcerpt[], count: Count): Excerpt[] {
  const excerpt = (form: Excerpt['form'], text: string) => ({
    ...originOf(file),
    form,
    text,
    tokens: count(text),
  });
  const name = showName(file.path);
  const lastVersion = lastVersionOf(sent);
  if (lastVersion.every(({ form }) => form === 'outline' || form === 'map'))
    return [excerpt('map', `File ${name} (changed, so its outline may be out of date)\n`)];

  const before = sentBlocks(sent);
  const compared = before && compareBlocks(before, blocksOf(file.text));
  const starts = lineStarts(file.text);
  const total = starts.length - 1;
  if (!compared?.hunks.length || sum(compared.hunks, ({ lines }) => lines) > total / 2)
    return [wholeExcerpt(file, count, REPLACES_ALL)];

  const { hunks, edits: blockEdits } = compared;
  const heading = `File ${name} has changed. Apart from the lines below, its text is as it was sent before, though line numbers may have moved.\n`;
  const passages = hunks.map(({ oldLine, oldLines, line, lines }, index) => {
    const above = Math.min(CONTEXT_LINES, line - (index > 0 ? endOf(hunks[index - 1]!) + CONTEXT_LINES : 0));
    const below = Math.min(CONTEXT_LINES, total - line - lines);
    const note = ` (changed; these lines replace lines ${oldLine - above + 1}-${oldLine + oldLines + below} of the version before)`;
    const from = { start: starts[line - above]!, line: line - above + 1, column: 1 };
    return passageExcerpt(file, from, starts[line + lines + below]!, count, note);
  });
  if (lastVersion.some(({ form }) => form === 'whole'))
    return [{ ...excerpt('whole', heading + passages.map(({ text }) => text).join('')), blockEdits }];

  const unchanged = writePlaces(
    withUnchangedPassages(lastVersion)
      .flatMap(({ lines }) => (lines ? unchangedRanges(lines[0] - 1, lines[1], hunks) : []))
      .map(([first, end]) => ({ lines: [first + 1, end], range: [starts[first]!, starts[end]!] })),
  );
  return [{ ...excerpt('passage', heading), blockEdits, unchanged }, ...passages];
}

function endOf({ line, lines }: Hunk): number {
  return line + lines;
}

/** Where each line starts, and then where the text ends. */
function lineStarts(text: string): number[] {
  const starts = [0];
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) starts.push(at + 1);
  if (starts.at(-1) !== text.length) starts.push(text.length);
  return starts;
}

/** The parts of a range of old lines that no hunk touches, as lines of the new text. Ends are exclusive. */
function unchangedRanges(first: number, end: number, hunks: Hunk[]): [number, number][] {
  const ranges: [number, number][] = [];
  let [from, shift] = [0, 0];
  for (const hunk of [...hunks, { oldLine: Infinity, oldLines: 0, line: 0, lines: 0 }]) {
    const [start, stop] = [Math.max(first, from), Math.min(end, hunk.oldLine)];
    if (start < stop) ranges.push([start + shift, stop + shift]);
    from = hunk.oldLine + hunk.oldLines;
    shift = endOf(hunk) - from;
  }
  return ranges;
}
