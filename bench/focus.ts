import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { DEFAULT_SETTINGS } from '../src/core/types/settings';
import { formatCount, sum } from '../src/core/util';
import type { BenchOptions, Row } from './support/benchmark';
import { firstRequest, HOST, share, withLeeway } from './support/first-request';
import { inScratch } from './support/scratch';
import { checkOut, cloneOf, holdsLines, readTasks, type Lines } from './support/tasks';

const TRIALS = [
  { budget: 32_000, target: 0.82 },
  { budget: 125_000, target: 0.94 },
];

interface Task {
  kind: string;
  repo: string;
  commit: string;
  question: string;
  needs: { file: string; ranges: Lines }[];
}

/** For each trial, whether all the lines that each task needs are in its first request. */
async function attempt(tasks: Task[], clone: string, folder: string): Promise<Map<Task, boolean[]>> {
  const hits = new Map<Task, boolean[]>();
  let settings = DEFAULT_SETTINGS;
  await withLeeway(
    () => settings,
    async (leeway) => {
      const chat = leeway.newChat(HOST);
      const attachment = chat.attachment({ kind: 'path', path: folder }, []);
      for (const task of tasks) {
        checkOut(clone, task.commit, folder);
        hits.set(task, []);
        for (const { budget } of TRIALS) {
          settings = { ...DEFAULT_SETTINGS, maxContextTokens: budget, focusTokens: budget };
          const request = await firstRequest(
            chat,
            { text: task.question, attachments: [attachment] },
            budget,
          );
          const isSent = ({ file, ranges }: Task['needs'][number]) =>
            holdsLines(
              request,
              `${attachment.label}/${file}`,
              readFileSync(join(folder, file), 'utf8'),
              ranges,
            );
          hits.get(task)!.push(task.needs.every(isSent));
        }
      }
      await chat.dispose();
    },
  );
  return hits;
}

/** Attaches a whole repository and asks a real issue, question or commit subject. Each kind counts alike in the mean. */
export async function run({ focusTasks, repositories }: BenchOptions): Promise<Row[]> {
  if (!focusTasks || !repositories) return [];
  const tasks = readTasks<Task>(focusTasks);
  const hits = new Map<Task, boolean[]>();
  for (const repo of new Set(tasks.map((task) => task.repo))) {
    const own = tasks.filter((task) => task.repo === repo);
    const found = await inScratch((scratch) =>
      attempt(own, cloneOf(repositories, repo), join(scratch, basename(repo))),
    );
    for (const [task, outcomes] of found) hits.set(task, outcomes);
  }

  return TRIALS.flatMap(({ budget, target }, trial) => {
    const kinds = [...new Set(tasks.map(({ kind }) => kind))].map((kind) => {
      const own = tasks.filter((task) => task.kind === kind);
      return { kind, total: own.length, found: own.filter((task) => hits.get(task)![trial]).length };
    });
    const mean = sum(kinds, ({ found, total }) => found / total) / kinds.length;
    const what = `Focus at ${formatCount(budget)}`;
    return [
      ...kinds.map(({ kind, found, total }) => ({
        what: `${what}: ${kind}`,
        leeway: `${share(found, total)} (${found} of ${total})`,
      })),
      {
        what: `${what}: mean`,
        leeway: share(mean, 1),
        target: `at least ${target * 100}%`,
        met: mean >= target,
      },
    ];
  });
}
