import type { Edit } from '../types';

/** What a diff does to one file. One with no `+++` line has no path. */
export interface DiffedFile {
  path?: string;
  edits: Edit[];
}

const NO_FILE = '/dev/null';
const GIT_HEADER = /^(?:diff --git |index [\da-f]+\.\.|new file mode 100644)/;
const OTHER_OPERATION =
  /^(?:(?:rename|copy) (?:from|to) |(?:old|new|deleted file|new file) mode |Binary files )/;

/**
 * Reads a unified diff as edits. Models miscount lines, so the numbers are ignored, which no library's parser
 * does. Undefined if only they could place a hunk, or if the diff deletes or renames a file.
 */
export function parseDiff(diff: string): DiffedFile[] | undefined {
  const lines = diff.replace(/[\r\n]+$/, '').split(/\r?\n/);
  const files: { path?: string; isNew?: boolean; hunks: string[][] }[] = [{ hunks: [[]] }];
  for (let index = 0; index < lines.length; index++) {
    const [line = '', next = ''] = lines.slice(index, index + 2);
    const hunks = files.at(-1)?.hunks ?? [];
    if (GIT_HEADER.test(line)) continue;
    if (OTHER_OPERATION.test(line)) return undefined;
    if (line.startsWith('--- ') && next.startsWith('+++ ')) {
      const [from = '', to = ''] = [line, next].map((heading) => heading.slice(4).replace(/\t.*/, '').trim());
      const hasPrefixes = to.startsWith('b/') && !from.startsWith('b/');
      const [oldPath, path] = hasPrefixes ? [from.replace(/^a\//, ''), to.slice(2)] : [from, to];
      if (from !== NO_FILE && oldPath !== path) return undefined;
      files.push({ path, isNew: from === NO_FILE, hunks: [[]] });
      index++;
    } else if (line.startsWith('@@')) hunks.push([]);
    else hunks.at(-1)?.push(line);
  }

  const diffed: DiffedFile[] = [];
  for (const { path, isNew = false, hunks } of files) {
    const edits = hunks.filter((hunk) => hunk.some((line) => /^[-+]/.test(line))).map(editOfHunk);
    if (edits.some(({ oldText }) => (oldText.trim() === '') !== isNew)) return undefined;
    if (edits.length > 0) diffed.push({ path, edits });
  }
  return diffed.length > 0 ? diffed : undefined;
}

export function editOfHunk(hunk: string[]): Edit {
  // A model's diff often has a blank line before the next heading, which is not context.
  const lines = hunk.slice(0, hunk.findLastIndex((line) => line !== '') + 1);
  const sideWithout = (sign: string) =>
    lines
      .map((line, index) =>
        line.startsWith(sign) || line.startsWith('\\')
          ? ''
          : line.replace(/^[-+ ]/, '') + (lines[index + 1]?.startsWith('\\') ? '' : '\n'),
      )
      .join('');
  return { oldText: sideWithout('+'), newText: sideWithout('-'), wholeLines: true };
}
