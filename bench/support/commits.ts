import { execFileSync } from 'node:child_process';
import { diffArrays } from 'diff';

/** A commit that rewrites more than this is no reply of a model's. */
const MOST = { files: 10, lines: 500 };
const SOURCE = / (\w{40}) (\w{40}) M\t(.*\.(?:py|[jt]sx?|go|rs))$/gm;

/** A hunk as two texts of whole lines, with the file as it stands once this and the earlier hunks are made. */
interface Hunk {
  oldText: string;
  newText: string;
  after: string;
}

export interface ChangedFile {
  path: string;
  before: string;
  /** A hunk that only adds lines takes one line of context at least, or it would have no old text. */
  hunksWith: (context: number) => Hunk[];
}

/** A repository's latest commits that change source files, each as those files. */
export function commitsOf(clone: string, count: number): ChangedFile[][] {
  const git = (args: string[], input?: string) =>
    execFileSync('git', ['-C', clone, ...args], { input, maxBuffer: Infinity });
  const log = git([
    'log',
    `-n${count * 8}`,
    '--no-merges',
    '--no-renames',
    '--raw',
    '--no-abbrev',
    '--format=%x00',
  ]);
  const candidates = log
    .toString()
    .split('\0')
    .map((commit) => [...commit.matchAll(SOURCE)].filter(([, old, current]) => old !== current))
    .filter(({ length }) => length > 0 && length <= MOST.files)
    .slice(0, Math.ceil(count * 1.3));
  const ids = candidates.flat().flatMap(([, old, current]) => [old, current]);
  const blobs = git(['cat-file', '--batch=%(objectsize)'], ids.join('\n'));
  let position = 0;
  const nextBlob = () => {
    const start = blobs.indexOf('\n', position) + 1;
    position = start + Number(blobs.toString('latin1', position, start)) + 1;
    return blobs.toString('utf8', start, position - 1);
  };
  return candidates
    .map((files) => files.map(([, , , path]) => changedFile(path, nextBlob(), nextBlob())))
    .filter((files) => files.every((file) => file !== undefined))
    .slice(0, count);
}

function changedFile(path: string, before: string, after: string): ChangedFile | undefined {
  const [old, fresh] = [before, after].map((text) => text.split(/(?<=\n)/));
  const runs = diffArrays(old, fresh, { maxEditLength: MOST.lines });
  if (!runs) return undefined;
  const hunksWith = (context: number): Hunk[] => {
    const spans: { from: number; to: number; newFrom: number; newTo: number }[] = [];
    let [from, newFrom] = [0, 0];
    for (const { added, removed, count } of runs) {
      const [to, newTo] = [from + (added ? 0 : count), newFrom + (removed ? 0 : count)];
      const last = spans.at(-1);
      if (added || removed) {
        if (last && from - last.to <= 2 * Math.max(1, context)) Object.assign(last, { to, newTo });
        else spans.push({ from, to, newFrom, newTo });
      }
      [from, newFrom] = [to, newTo];
    }
    return spans.map(({ from, to, newFrom, newTo }) => {
      const above = Math.min(from, Math.max(context, from === to ? 1 : 0));
      const below = Math.min(old.length - to, Math.max(context, to === 0 ? 1 : 0));
      const textOf = (lines: string[]) => lines.join('').replaceAll('\r\n', '\n');
      return {
        oldText: textOf(old.slice(from - above, to + below)),
        newText: textOf(fresh.slice(newFrom - above, newTo + below)),
        after: [...fresh.slice(0, newTo), ...old.slice(to)].join(''),
      };
    });
  };
  return { path, before, hunksWith };
}
