import * as l10n from '@vscode/l10n';
import { LeewayError } from '../../../core/common';
import { indentOf, reindent } from './statements';

interface Hunk {
  /** Counted from 0. A model's line numbers are often wrong, so this only decides between equal places. */
  near?: number;
  lines: string[];
}

function hunksOf(diff: string[]): Hunk[] {
  const isHeading = (index: number) => diff[index]?.startsWith('--- ') && diff[index + 1]?.startsWith('+++ ');
  if (diff.filter((_, index) => isHeading(index)).length > 1)
    throw new LeewayError(l10n.t('This diff changes several files. Ask for one block for each file.'));
  const heading = diff.findIndex((_, index) => isHeading(index));
  const hunks: Hunk[] = [{ lines: [] }];
  for (const line of diff.slice(heading < 0 ? 0 : heading + 2)) {
    const from = /^@@ -(\d+)/.exec(line)?.[1];
    if (line.startsWith('@@')) hunks.push({ near: from ? Number(from) - 1 : undefined, lines: [] });
    else if (!line.startsWith('\\')) hunks.at(-1)?.lines.push(/^[-+ ]/.test(line) ? line : ` ${line}`);
  }
  return hunks.filter(({ lines }) => lines.some((line) => !line.startsWith(' ')));
}

/** Where `sought` stands in a file, whatever its indentation. Among several places, the nearest to `near`. */
export function findLines(file: string[], sought: string[], near: number): number | undefined {
  const [lines, wanted] = [file.map((line) => line.trim()), sought.map((line) => line.trim())];
  return [...lines.keys()]
    .filter((index) => wanted.every((text, offset) => lines[index + offset] === text))
    .sort((a, b) => Math.abs(a - near) - Math.abs(b - near))[0];
}

/** Carries out a unified diff, finding each hunk by its text. */
export function applyPatch(file: string[], diff: string[], cursor: number): string[] {
  let result = file;
  for (const { near = cursor, lines } of hunksOf(diff)) {
    const sought = lines.filter((line) => !line.startsWith('+')).map((line) => line.slice(1));
    const start = findLines(result, sought, near);
    if (start === undefined)
      throw new LeewayError(l10n.t('This diff does not match the file, so it cannot be applied.'));
    // A diff is often indented otherwise than the file, and what it adds must follow the file.
    const found = lines.filter((line) => !line.startsWith('+'));
    const removed = found.findIndex((line) => /^-\s*\S/.test(line));
    const sample = removed < 0 ? sought.findIndex((line) => line.trim()) : removed;
    const [from, to] = [indentOf(sought[sample] ?? ''), indentOf(sample < 0 ? '' : result[start + sample]!)];
    const old = result.slice(start, start + sought.length).reverse();
    const changed = lines.flatMap((line) => {
      if (line.startsWith('+')) return reindent([line.slice(1)], from, to);
      const kept = old.pop() ?? [];
      return line.startsWith('-') ? [] : kept;
    });
    result = [...result.slice(0, start), ...changed, ...result.slice(start + sought.length)];
  }
  return result;
}
