import { appendFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { Leeway } from '../src/core/leeway';
import type { ModelPort } from '../src/core/ports';
import { DEFAULT_SETTINGS } from '../src/core/types/settings';
import { formatCount, sum } from '../src/core/util';
import { openStorage } from '../src/storage';
import { startWorker } from '../src/worker/client';
import type { Row } from './support/benchmark';
import { distDir, HOST } from './support/first-request';
import { runNode } from './support/process';
import { inScratch } from './support/scratch';
import { medianBy } from './support/timing';

const TURNS = 1000;
const ROUNDS = 5;
/** Reading the changed file is most of the time that making the chat takes. */
const TURNS_BETWEEN_EDITS = 3;
/** Most edits are to one place. One in so many changes every line, as a formatter does. */
const EDITS_BETWEEN_FORMATTINGS = 30;
const REPLY_LINES = 30;
const SOURCE = join(__dirname, '..', 'node_modules', 'playwright-core', 'types', 'types.d.ts');

type Mode = 'whole' | 'focus';

export async function run(): Promise<Row[]> {
  return inScratch(async (scratch) => {
    const script = join(scratch, 'open-chat.js');
    const entryPoints = [join(__dirname, 'support', 'open-chat-process.ts')];
    buildSync({ entryPoints, outfile: script, bundle: true, minify: true, platform: 'node' });
    const modes: Mode[] = ['whole', 'focus'];
    const ids = await Promise.all(modes.map((mode) => makeChat(join(scratch, mode), mode)));

    return modes.map((mode, at): Row => {
      const home = join(scratch, mode);
      const rounds = Array.from({ length: ROUNDS }, (_, round) => {
        // The index of an unchanged file would come from the cache.
        appendFileSync(`${home}.ts`, `// Changed before opening ${round}.\n`);
        return runNode([script, distDir, home, ids[at]], home);
      });
      const { ms, time, output } = medianBy(rounds, (round) => round.ms);
      const megabytes = Math.max(...rounds.map((round) => round.megabytes));
      const { items, attachedTokens } = JSON.parse(output);
      if (items < 2 * TURNS || attachedTokens < 300_000) throw new Error(`The chat opened as ${output}`);
      return {
        what: `Opening ${formatCount(TURNS)} turns on a changing file of ${formatCount(attachedTokens)} tokens (${mode}), as a process`,
        leeway: `${time}, ${megabytes} MB; ${megabytesIn(join(home, 'chats'))} MB on disk`,
        target: 'under 1 s and 300 MB',
        met: ms < 1000 && megabytes < 300,
      };
    });
  });
}

async function makeChat(home: string, mode: Mode): Promise<string> {
  let lines = readFileSync(SOURCE, 'utf8').split('\n');
  const names = [...new Set(lines.join('\n').match(/\b[a-z]+[A-Z]\w+(?=\()/g))];
  const path = `${home}.ts`;
  let turn = 0;
  const somewhere = () => (turn * 7919) % lines.length;
  const edit = () => {
    lines.splice(somewhere(), 1, `  // Changed before turn ${turn}.`, `  member${turn}(): void;`);
    if (turn % (TURNS_BETWEEN_EDITS * EDITS_BETWEEN_FORMATTINGS) === 0)
      lines = lines.map((line) => line.replace(/^( {2}|\t)/, (indent) => (indent === '\t' ? '  ' : '\t')));
    writeFileSync(path, lines.join('\n'));
  };

  const worker = startWorker(distDir, home);
  const leeway = new Leeway({
    ...openStorage(home, 'bench'),
    worker,
    model: instantModel(
      () => `Look at this:\n\n${lines.slice(somewhere()).slice(0, REPLY_LINES).join('\n')}`,
    ),
    clock: { now: Date.now, random: Math.random, sleep: async () => {} },
    log: { info() {}, warn: console.error },
    settings: () => ({ ...DEFAULT_SETTINGS, confirmAboveUsd: Infinity, dailyCapUsd: Infinity }),
  });
  try {
    const chat = leeway.newChat(HOST);
    for (; turn < TURNS; turn++) {
      if (turn % TURNS_BETWEEN_EDITS === 0) edit();
      const attachments = turn === 0 ? [{ ...chat.attachment({ kind: 'path', path }, []), mode }] : [];
      const result = await chat.send({
        text: `How does ${names[(turn * 31) % names.length]} work?`,
        attachments,
      });
      if (result.kind !== 'answered') throw new Error(`A send failed: ${JSON.stringify(result)}`);
    }
    await chat.dispose();
    return chat.id;
  } finally {
    worker.dispose();
  }
}

/** Only what is stored matters here, and sending these requests to the test server would take a quarter of an hour. */
function instantModel(reply: () => string): ModelPort {
  return {
    account: async () => ({ id: 'bench', auth: 'apiKey' }),
    listModels: async () => [],
    refusal: async () => undefined,
    countTokens: async () => undefined,
    generate: async () => ({
      kind: 'complete',
      parts: [{ text: reply(), thoughtSignature: 'A'.repeat(1000) }],
    }),
    bodyOf: (request) => request,
  };
}

function megabytesIn(folder: string): number {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return Math.round(sum(files, (file) => statSync(join(folder, file)).size) / 1e6);
}
