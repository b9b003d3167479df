import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { formatCount } from '../src/core/util/format';
import { DEFAULT_SETTINGS } from '../src/core/types/settings';
import { fill, plainBm25 } from './support/baselines';
import type { BenchOptions, Row } from './support/benchmark';
import { firstRequest, HOST, share, tokenizer, withLeeway } from './support/first-request';
import { inScratch } from './support/scratch';

/** The targets are for sympy. The other repositories are a tenth of its size, and would fit the larger budget. */
const TRIALS = [
  { isSympy: true, budget: 125_000, target: 0.75 },
  { isSympy: true, budget: 900_000, target: 0.9 },
  { isSympy: false, budget: 125_000 },
];

interface Task {
  repo: string;
  commit: string;
  question: string;
  file: string;
  lines: [first: number, last: number][];
}

interface Outcome {
  trial: (typeof TRIALS)[number];
  leeway: boolean;
  pathOrder: boolean;
  bm25: boolean;
}

/** Finds a clone, bare or not, under any of the names that it is commonly given. */
function cloneOf(repositories: string, repo: string): string {
  const names = [basename(repo), repo, ...['__', '+'].map((joint) => repo.replace('/', joint))];
  const clone = names
    .flatMap((name) => [name, `${name}.git`])
    .map((name) => join(repositories, name))
    .find(existsSync);
  if (!clone) throw new Error(`${repositories} holds no clone of ${repo}. Name it "${basename(repo)}".`);
  return clone;
}

/** Writes a commit's Python files into `folder`, through an index of its own so that the clone is only read. */
function checkOut(clone: string, commit: string, folder: string): string[] {
  const env = { ...process.env, GIT_INDEX_FILE: `${folder}.index` };
  const gitDir = existsSync(join(clone, '.git')) ? join(clone, '.git') : clone;
  const git = (args: string[], input?: string) =>
    execFileSync('git', ['--git-dir', gitDir, '--work-tree', '.', ...args], {
      cwd: join(folder, '..'),
      env,
      input,
      encoding: 'utf8',
      maxBuffer: Infinity,
    });
  git(['read-tree', commit]);
  const paths = git(['ls-files', '-z', '*.py']);
  git(['checkout-index', '-z', '--stdin', `--prefix=${basename(folder)}/`], paths);
  return paths.split('\0').slice(0, -1);
}

/** Whether each range of lines is in the request word for word, under a heading of its own file. */
function holdsLines(request: string, path: string, text: string, ranges: Task['lines']): boolean {
  const bodies = [...request.matchAll(/^File (\S+?)(?:[: ].*)?\n(`{3,})\n([^]*?)^\2$/gm)]
    .filter((excerpt) => excerpt[1] === path)
    .map((excerpt) => excerpt[3]!);
  const lines = text.split('\n');
  return ranges.every(([first, last]) =>
    bodies.some((body) => body.includes(lines.slice(first - 1, last).join('\n'))),
  );
}

async function attempt(task: Task, clone: string, folder: string): Promise<Outcome[]> {
  const files = checkOut(clone, task.commit, folder).map((path) => {
    const text = readFileSync(join(folder, path), 'utf8');
    return { path, text, tokens: tokenizer.count(text) };
  });
  const wanted = files.find(({ path }) => path === task.file);
  if (!wanted) throw new Error(`${task.file} is not in ${task.repo} at ${task.commit}.`);
  const byBm25 = plainBm25(files)(task.question);

  let settings = DEFAULT_SETTINGS;
  return withLeeway(
    () => settings,
    async (leeway) => {
      const chat = leeway.newChat(HOST);
      const attachment = chat.attachment({ kind: 'path', path: folder }, []);
      const outcomes: Outcome[] = [];
      for (const trial of TRIALS.filter(({ isSympy }) => isSympy === (task.repo === 'sympy/sympy'))) {
        const { budget } = trial;
        settings = { ...DEFAULT_SETTINGS, maxContextTokens: budget, focusTokens: budget };
        const request = await firstRequest(chat, { text: task.question, attachments: [attachment] }, budget);
        // The baselines send whole files, in the same 80% of the budget that a focus may take.
        const room = budget * 0.8 - tokenizer.count(task.question);
        outcomes.push({
          trial,
          leeway: holdsLines(request, `${attachment.label}/${task.file}`, wanted.text, task.lines),
          pathOrder: fill(files, room).has(wanted),
          bm25: fill(byBm25, room).has(wanted),
        });
      }
      await chat.dispose();
      return outcomes;
    },
  );
}

/** Attaches a repository and asks a real bug report. A hit has every line that the fix changed in the first request. */
export async function run({ sweBench, repositories }: BenchOptions): Promise<Row[]> {
  if (!sweBench || !repositories) return [];
  const tasks = readFileSync(sweBench, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Task);
  const outcomes: Outcome[] = [];
  for (const task of tasks) {
    const clone = cloneOf(repositories, task.repo);
    outcomes.push(
      ...(await inScratch((scratch) => attempt(task, clone, join(scratch, basename(task.repo))))),
    );
  }

  return TRIALS.flatMap((trial): Row[] => {
    const own = outcomes.filter((outcome) => outcome.trial === trial);
    if (own.length === 0) return [];
    const hits = (method: 'leeway' | 'pathOrder' | 'bm25') => own.filter((outcome) => outcome[method]).length;
    const { isSympy, budget, target } = trial;
    return [
      {
        what: `Localisation on ${isSympy ? 'sympy' : 'other repositories'}, budget ${formatCount(budget)}`,
        leeway: `${share(hits('leeway'), own.length)} (${hits('leeway')} of ${own.length})`,
        peers: `path order ${share(hits('pathOrder'), own.length)}, plain BM25 ${share(hits('bm25'), own.length)}`,
        ...(target && { target: `at least ${target * 100}%`, met: hits('leeway') / own.length >= target }),
      },
    ];
  });
}
