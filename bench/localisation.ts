import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { formatCount } from '../src/core/util/format';
import { DEFAULT_SETTINGS } from '../src/core/types/settings';
import { fill, plainBm25 } from './support/baselines';
import type { BenchOptions, Row } from './support/benchmark';
import { firstRequest, HOST, share, tokenizer, withLeeway } from './support/first-request';
import { inScratch } from './support/scratch';
import { checkOut, cloneOf, holdsLines, readTasks, type Lines } from './support/tasks';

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
  lines: Lines;
}

interface Outcome {
  trial: (typeof TRIALS)[number];
  leeway: boolean;
  pathOrder: boolean;
  bm25: boolean;
}

async function attempt(task: Task, clone: string, folder: string): Promise<Outcome[]> {
  const files = checkOut(clone, task.commit, folder)
    .filter((path) => path.endsWith('.py'))
    .map((path) => {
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
      const attachment = chat.attachment({ kind: 'path', path: folder, include: ['*.py'] }, []);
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
  const outcomes: Outcome[] = [];
  await inScratch(async (scratch) => {
    for (const task of readTasks<Task>(sweBench)) {
      outcomes.push(
        ...(await attempt(task, cloneOf(repositories, task.repo), join(scratch, basename(task.repo)))),
      );
    }
  });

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
