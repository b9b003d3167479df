import { execFileSync } from 'node:child_process';
import { basename } from 'node:path';
import { reviseText } from '../src/editor/chat/apply/revise-text';
import type { BenchOptions, Row } from './support/benchmark';

const EDITS = 300;
const MOST_LINES = 30;
const DEFINITION = /^\s*(async )?def |\bfunction\b.*\{$/;

/** One real change to one place in a file. `from` and `to` bound the new lines in `after`. */
export interface Edit {
  before: string[];
  after: string[];
  from: number;
  to: number;
  gap: string;
}

const depthOf = (line: string) => line.search(/\S/);

/** The latest changes of a repository that each touch one short stretch of a Python or JavaScript file. */
export function editsOf(clone: string): Edit[] {
  const git = (...args: string[]) =>
    execFileSync('git', ['-C', clone, ...args], { encoding: 'utf8', maxBuffer: Infinity });
  const log = git('log', '-n3000', '--no-merges', '--raw', '--no-abbrev', '--format=', '--diff-filter=M');
  const edits: Edit[] = [];
  for (const [, old, current, type] of log.matchAll(/ (\w{40}) (\w{40}) M\t.*\.(py|js)$/gm)) {
    const [before, after] = [old, current].map((blob) => git('cat-file', 'blob', blob).split('\n'));
    const most = Math.min(before.length, after.length);
    let [from, tail] = [0, 0];
    while (from < most && before[from] === after[from]) from++;
    while (from + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
    const to = after.length - tail;
    const isShort = Math.max(to, before.length - tail) - from <= MOST_LINES;
    if (isShort && solid(before) !== solid(after))
      edits.push({ before, after, from, to, gap: `${type === 'py' ? '#' : '//'} ... existing code ...` });
    if (edits.length === EDITS) break;
  }
  return edits;
}

/** Blank lines are left to the user's formatter. */
export function solid(lines: string[]): string {
  return lines.filter((line) => line.trim()).join('\n');
}

/** The bounds of the change with so many lines that are not blank on either side. */
function around({ after, from, to }: Edit, context: number): [number, number] {
  for (let left = context; left > 0 && from > 0;) if (after[--from].trim()) left--;
  for (let left = context; left > 0 && to < after.length;) if (after[to++].trim()) left--;
  return [from, to];
}

/** The bounds of the innermost function that holds the change. */
function enclosing({ after, from, to }: Edit): [number, number] | undefined {
  for (let start = from - 1; start >= 0; start--) {
    if (!DEFINITION.test(after[start])) continue;
    const depth = depthOf(after[start]);
    const isOutside = (line: string) => line.trim() && depthOf(line) <= depth && !/^\s*\)/.test(line);
    let end = after.findIndex((line, at) => at > start && isOutside(line));
    if (end < 0) end = after.length;
    else if (after[end].trim().startsWith('}')) end++;
    while (!after[end - 1].trim()) end--;
    if (end >= to && end > from) return [start, end];
  }
  return undefined;
}

function dedented(lines: string[]): string[] {
  const depth = Math.min(...lines.filter((line) => line.trim()).map(depthOf));
  return lines.map((line) => line.slice(depth));
}

/** The ways in which models write a change. One gives nothing for a change that it does not suit. */
export const SHAPES: Record<string, (edit: Edit) => string[] | undefined> = {
  'the whole function'(edit) {
    const bounds = enclosing(edit);
    return bounds && dedented(edit.after.slice(...bounds));
  },
  'an excerpt with three lines on either side': (edit) => dedented(edit.after.slice(...around(edit, 3))),
  'the function, abbreviated'(edit) {
    const [start, end] = enclosing(edit) ?? [];
    if (start === undefined || end === undefined) return undefined;
    const [from, to] = around(edit, 2);
    const gap = ' '.repeat(depthOf(edit.after[start]) + 4) + edit.gap;
    const head = from > start + 1 ? [edit.after[start], gap] : [];
    const shown = edit.after.slice(head.length > 0 ? from : start, Math.min(to, end));
    return [...head, ...shown, ...(to < end ? [gap] : [])];
  },
};

function outcomeOf(edit: Edit, block: string[]): 'right' | 'wrong' | 'refused' {
  try {
    const result = solid(
      reviseText(edit.before.join('\n'), { code: block.join('\n'), isDiff: false }).text.split('\n'),
    );
    return result === solid(edit.after) ? 'right' : result === solid(edit.before) ? 'refused' : 'wrong';
  } catch {
    return 'refused';
  }
}

export async function run({ history = [] }: BenchOptions): Promise<Row[]> {
  return history.flatMap((clone) => {
    const edits = editsOf(clone);
    return Object.entries(SHAPES).map(([shape, write]) => {
      const outcomes = edits.flatMap((edit) => {
        const block = write(edit);
        return block ? outcomeOf(edit, block) : [];
      });
      const share = (kind: string) =>
        `${((100 * outcomes.filter((outcome) => outcome === kind).length) / outcomes.length).toFixed(1)}% ${kind}`;
      return {
        what: `Apply: ${outcomes.length} changes in ${basename(clone)}, each as ${shape}`,
        leeway: ['right', 'wrong', 'refused'].map(share).join(', '),
      };
    });
  });
}
