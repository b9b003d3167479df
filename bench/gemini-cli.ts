import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { DEFAULT_SETTINGS } from '../src/core/common';
import { withoutEditorVariables, withoutGoogle } from '../test/editor/support/environment';
import { startGeminiServer, type ServerOptions } from '../test/gemini-server';
import { fileOf } from '../test/support/agent-history';
import { setUpGeminiCli } from '../test/support/gemini-cli';
import type { BenchOptions, Row } from './support/benchmark';
import { inScratch } from './support/scratch';
import { CLI } from './support/served-proxy';

const TASK = 'Read every file in this folder, and tell me what they compute.';
const DONE = 'They all compute numbers.';
const NAMES = Array.from({ length: 16 }, (_, index) => `file${index}`);

/** The real Gemini CLI under `leeway run`. The quota is in real time, so that run takes about ten minutes. */
export async function run({ geminiCli }: BenchOptions): Promise<Row[]> {
  if (!geminiCli) return [];
  const window = { enforcedWindow: 65_536 };
  const alone = await readSixteenFiles(geminiCli, window, []);
  const leeway = [CLI, 'run', '--', process.execPath];
  const runs = {
    'an enforced window of 65,536': await readSixteenFiles(geminiCli, window, leeway),
    'a quota of 65,536 tokens a minute': await readSixteenFiles(
      geminiCli,
      { tokensPerMinute: 65_536 },
      leeway,
    ),
  };
  return Object.entries(runs).map(([limit, { summary, met }], index) => ({
    what: `Gemini CLI reads sixteen files under ${limit}`,
    leeway: summary,
    peers: index === 0 ? `alone: ${alone.summary}` : undefined,
    target: 'all seen, one rejection at most',
    met,
  }));
}

export function readSixteenFiles(geminiCli: string, limit: ServerOptions, wrapper: string[]) {
  return inScratch(async (folder) => {
    const project = join(folder, 'project');
    await mkdir(project);
    const files = NAMES.map((name) => fileOf(name, 12_000));
    for (const [index, name] of NAMES.entries()) await writeFile(join(project, `${name}.ts`), files[index]);
    const unread = [...NAMES];
    const server = await startGeminiServer({
      ...limit,
      reply: () =>
        unread.length > 0
          ? { calls: [{ name: 'read_file', args: { file_path: `${unread.shift()}.ts` } }] }
          : DONE,
    });
    try {
      const start = performance.now();
      const child = spawn(
        process.execPath,
        [...wrapper, geminiCli, '-m', DEFAULT_SETTINGS.model, '-p', TASK],
        {
          cwd: project,
          env: {
            ...withoutEditorVariables(withoutGoogle(process.env)),
            ...server.env,
            ...(await setUpGeminiCli(join(folder, 'home'))),
            LEEWAY_HOME: join(folder, 'leeway'),
          },
          stdio: ['ignore', 'pipe', 'pipe'],
        },
      );
      const [stdout, stderr, [code]] = await Promise.all([
        text(child.stdout),
        text(child.stderr),
        once(child, 'exit'),
      ]);
      const accepted = server.requests.filter(({ status }) => status === 200);
      const rejections = server.requests.length - accepted.length;
      const quoted = files.map((file) => JSON.stringify(file.trimEnd()).slice(1, -1));
      const seen = quoted.filter((file) => accepted.some((request) => request.text.includes(file))).length;
      const keptTask = server.requests.every((request) => request.text.includes(TASK));
      const seconds = Math.round((performance.now() - start) / 1000);
      return {
        summary: `exit ${code} after ${seconds} s, ${seen} files seen whole, ${rejections} rejected`,
        met: code === 0 && stdout.includes(DONE) && seen === NAMES.length && keptTask && rejections <= 1,
        stderr,
      };
    } finally {
      await server.close();
    }
  });
}
