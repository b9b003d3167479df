import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import { TOKENIZER_JSON } from '../scripts/pack-vocabulary.mjs';
import type { Attachment, SentExcerpt } from '../src/core/types/attachment';
import { formatShort } from '../src/core/util/format';
import { hashOf } from '../src/files/hash';
import { bodyOfText } from '../src/readers/text';
import { loadTokenizer } from '../src/tokenizer';
import { startWorker } from '../src/worker/client';
import type { Row } from './support/benchmark';
import { runNode, seconds } from './support/process';
import { inScratch } from './support/scratch';
import { median, medianBy } from './support/timing';

const root = join(__dirname, '..');
const dist = join(root, 'dist');
const ROUNDS = 5;
const QUESTION = 'How is a request retried when the access token has expired?';
const FOLLOW_UP = 'And where are the claims of a cached token parsed and validated?';

/** Counts the folders given with the native library, one file after another, and prints the time for each. */
const PEER = `
  const { readdirSync, readFileSync } = require('node:fs');
  const tokenizer = require('tokenizers').Tokenizer.fromFile(${JSON.stringify(TOKENIZER_JSON)});
  (async () => {
    for (const folder of process.argv.slice(1)) {
      const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
      const texts = files.map((file) => readFileSync(file.parentPath + '/' + file.name, 'utf8'));
      const start = performance.now();
      for (const text of texts) (await tokenizer.encode(text, null, { addSpecialTokens: false })).getLength();
      console.log(performance.now() - start);
    }
  })();`;

export const run = (): Promise<Row[]> => inScratch(measure);

async function measure(scratch: string): Promise<Row[]> {
  const ten = join(scratch, 'ten');
  const [six, four] = [join(ten, 'six'), join(ten, 'four')];
  const sixty = join(scratch, 'sixty');
  fillWithSources([
    [six, 6e6],
    [four, 4e6],
  ]);

  // Each run has a new home, so that none finds the index of another.
  const node = (...args: string[]) => runNode(args, mkdtempSync(join(scratch, 'home-')));
  const leeway = (...args: string[]) => node(join(dist, 'cli.js'), ...args);
  const ask = (folder: string) => leeway('ask', '--dry-run', '--attach', folder, QUESTION);

  // The contenders take turns, so that a slow spell of the machine falls on all of them.
  const rounds = Array.from({ length: ROUNDS }, () => ({
    peer: node('--eval', PEER, six, four),
    count: leeway('count', '--json', ten),
    small: ask(six),
  }));
  const middle = (name: keyof (typeof rounds)[number]) => medianBy(rounds, (round) => round[name].ms)[name];
  const [peer, count, small] = [middle('peer'), middle('count'), middle('small')];
  const peerSix = median(rounds.map((round) => parseFloat(round.peer.output)));
  const { firstMs, followUpMs, blockMs } = await inOneChat(six);

  // There is not that much source installed, but nothing that is read or indexed is shared between copies.
  for (let copy = 0; copy < 10; copy++) cpSync(six, join(sixty, `copy-${copy}`), { recursive: true });
  const large = ask(sixty);
  const counted = formatShort((JSON.parse(count.output) as { tokens: number }).tokens);

  return [
    {
      what: 'From attaching 6M tokens to the request, as a whole process',
      leeway: `${small.time}, ${(small.ms / peerSix).toFixed(2)} of the peer's time`,
      peers: `tokenizers, only counting: ${seconds(peerSix)}`,
      target: 'at most a third',
      met: small.ms <= peerSix / 3,
    },
    {
      what: "A follow-up question's rescan and focus",
      leeway: `${seconds(followUpMs)}, after ${seconds(firstMs)} for the first`,
      target: `at most a thirtieth of the peer's time, ${seconds(peerSix / 30)}`,
      met: followUpMs <= peerSix / 30,
    },
    {
      what: 'Longest block of the calling thread while attaching 6M tokens',
      leeway: `${blockMs.toFixed(0)} ms`,
      target: 'at most 50 ms',
      met: blockMs <= 50,
    },
    {
      what: `leeway count on ${counted} tokens, as a whole process`,
      leeway: `${count.time}, ${(peer.ms / count.ms).toFixed(1)} times as fast`,
      peers: `tokenizers: ${peer.time}`,
      target: '20 times as fast',
      met: peer.ms >= 20 * count.ms,
    },
    {
      what: 'Attaching 60M tokens (ten copies of the 6M)',
      leeway: `${large.time}, ${(large.ms / small.ms).toFixed(1)} times as long; ${large.megabytes} MB`,
      target: 'at most 12 times as long, under 1 GB',
      met: large.ms <= 12 * small.ms && large.megabytes < 1000,
    },
  ];
}

/**
 * Copies a fixed, shuffled sample of the installed packages' code and docs until each folder has its tokens. It
 * takes only what Leeway reads whole, or the peer would have more to count.
 */
function fillWithSources(folders: [folder: string, tokens: number][]): void {
  const tokenizer = loadTokenizer(join(dist, 'vocabulary.bin'));
  const modules = join(root, 'node_modules');
  const paths = readdirSync(modules, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && /\.(?:[cm]?[jt]s|md|css)$/.test(entry.name))
    .map((entry) => relative(modules, join(entry.parentPath, entry.name)))
    .map((path) => `${hashOf(path)} ${path}`)
    .sort();
  for (const [folder, wanted] of folders) {
    for (let tokens = 0; tokens < wanted;) {
      const path = paths.pop()?.replace(/^\w+ /, '');
      if (!path) throw new Error('node_modules holds too little source for this benchmark.');
      const text = readFileSync(join(modules, path), 'utf8');
      // A few bundles would otherwise make up most of the sample.
      if (text.length > 500_000 || bodyOfText(text, path, false).text !== text) continue;
      const copy = join(folder, path.replaceAll('node_modules', 'packages'));
      mkdirSync(dirname(copy), { recursive: true });
      writeFileSync(copy, text);
      tokens += tokenizer.count(text);
    }
  }
}

/** Two questions about one folder, with the worker kept between them as it is in the editor. */
async function inOneChat(path: string) {
  const attachment: Attachment = { id: 'folder', label: 'project', source: { kind: 'path', path } };
  const worker = startWorker(dist);
  const held: SentExcerpt[] = [];
  async function ask(question: string): Promise<number> {
    const start = performance.now();
    await worker.scan(attachment, {});
    const excerpts = await worker.focus([attachment], { question, room: 100_000, held, mediaBytes: 0 });
    held.push(...excerpts.map(({ text: _text, ...excerpt }) => excerpt));
    return performance.now() - start;
  }

  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  // The monitor misses a block that comes before its first tick.
  await setTimeout(10);
  try {
    const firstMs = await ask(QUESTION);
    const followUpMs = await ask(FOLLOW_UP);
    await setTimeout(10);
    return { firstMs, followUpMs, blockMs: delay.max / 1e6 };
  } finally {
    delay.disable();
    worker.dispose();
  }
}
