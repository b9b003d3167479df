import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';

export type Lines = [first: number, last: number][];

export function readTasks<Task>(file: string): Task[] {
  return readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Task);
}

/** Finds a clone, bare or not, under any of the names that it is commonly given. */
export function cloneOf(repositories: string, repo: string): string {
  const names = [basename(repo), repo, ...['__', '+'].map((joint) => repo.replace('/', joint))];
  const clone = names
    .flatMap((name) => [name, `${name}.git`])
    .map((name) => join(repositories, name))
    .find(existsSync);
  if (!clone) throw new Error(`${repositories} holds no clone of ${repo}. Name it "${basename(repo)}".`);
  return clone;
}

/**
 * Makes `folder` hold a commit's files, and gives their paths. It uses an index of its own, so that the clone is
 * only read, and a second commit rewrites only the files that differ.
 */
export function checkOut(clone: string, commit: string, folder: string): string[] {
  mkdirSync(folder, { recursive: true });
  const gitDir = existsSync(join(clone, '.git')) ? join(clone, '.git') : clone;
  const git = (...args: string[]) =>
    execFileSync('git', ['--git-dir', gitDir, '--work-tree', '.', ...args], {
      cwd: folder,
      env: { ...process.env, GIT_INDEX_FILE: `${folder}.index` },
      encoding: 'utf8',
      maxBuffer: Infinity,
      stdio: 'pipe',
    });
  git('read-tree', '--reset', '-u', commit);
  return git('ls-files', '-z').split('\0').slice(0, -1);
}

/** Whether each range of lines is in the request word for word, under a heading of its own file. */
export function holdsLines(request: string, path: string, text: string, ranges: Lines): boolean {
  const bodies = [...request.matchAll(/^File (\S+?)(?:[: ].*)?\n(`{3,})\n([^]*?)^\2$/gm)]
    .filter((excerpt) => excerpt[1] === path)
    .map((excerpt) => excerpt[3]!);
  const lines = text.split(/\r?\n/);
  return ranges.every(([first, last]) =>
    bodies.some((body) => body.includes(lines.slice(first - 1, last).join('\n'))),
  );
}
