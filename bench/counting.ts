import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { TOKENIZER_JSON } from '../scripts/pack-vocabulary.mjs';
import type { Row } from './support/benchmark';
import { readCorpus } from './support/corpus';
import type { Measured, Messages } from './support/count-process';
import { inScratch } from './support/scratch';
import { median } from './support/timing';

const root = join(__dirname, '..');
const ROUNDS = 3;

export function run(): Promise<Row[]> {
  return inScratch(async (scratch) => {
    // Both counters remember what they have seen, so they warm up on one half of each kind and are timed,
    // once in each process, on the other.
    const halves = readCorpus().map(({ kind, messages }) => ({
      kind,
      warmUp: messages.slice(0, messages.length >> 1),
      timed: messages.slice(messages.length >> 1),
    }));
    const messages = {
      warmUp: halves.flatMap(({ warmUp }) => warmUp),
      timed: halves.flatMap(({ timed }) => timed),
    };
    const { ours, peer } = measureBoth(scratch, messages);

    const rows = costRows(ours, peer, Buffer.byteLength(messages.timed.join('')));
    for (const { kind, timed } of halves) {
      rows.push(
        accuracyRow(kind, timed, ours.counts.splice(0, timed.length), peer.counts.splice(0, timed.length)),
      );
    }
    return rows;
  });
}

function measureBoth(scratch: string, messages: Messages): { ours: Measured; peer: Measured } {
  const [script, input] = [join(scratch, 'count.js'), join(scratch, 'messages.json')];
  writeFileSync(input, JSON.stringify(messages));
  buildSync({
    entryPoints: [join(__dirname, 'support', 'count-process.ts')],
    outfile: script,
    bundle: true,
    minify: true,
    platform: 'node',
    external: ['tokenizers'],
  });
  const env = { ...process.env, NODE_PATH: join(root, 'node_modules') };
  const measure = (engine: string, vocabulary: string): Measured =>
    JSON.parse(
      execFileSync(process.execPath, ['--expose-gc', script, engine, vocabulary, input], {
        env,
        encoding: 'utf8',
      }),
    );

  const ours: Measured[] = [];
  const peer: Measured[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    ours.push(measure('leeway', join(root, 'dist', 'vocabulary.bin')));
    peer.push(measure('tokenizers', TOKENIZER_JSON));
  }
  return { ours: medianOf(ours), peer: medianOf(peer) };
}

function medianOf(rounds: Measured[]): Measured {
  return {
    ...rounds[0],
    loadMs: median(rounds.map(({ loadMs }) => loadMs)),
    countMs: median(rounds.map(({ countMs }) => countMs)),
    addedBytes: median(rounds.map(({ addedBytes }) => addedBytes)),
  };
}

function costRows(ours: Measured, peer: Measured, bytes: number): Row[] {
  const speed = ({ countMs }: Measured) => `${(bytes / 1000 / countMs).toFixed(1)} MB/s`;
  const megabytes = ({ addedBytes }: Measured) => `${(addedBytes / 1e6).toFixed(0)} MB`;
  return [
    {
      what: `Exact counting, warm, on ${(bytes / 1e6).toFixed(1)} MB of mixed text (CPU time)`,
      leeway: `${speed(ours)}, ${(peer.countMs / ours.countMs).toFixed(1)} times as fast`,
      peers: `tokenizers: ${speed(peer)}`,
      target: '10 times as fast',
      met: peer.countMs >= 10 * ours.countMs,
    },
    {
      what: 'Loading the vocabulary (CPU time)',
      leeway: `${ours.loadMs.toFixed(0)} ms, ${(ours.loadMs / peer.loadMs).toFixed(3)} of the peer's`,
      peers: `tokenizers: ${peer.loadMs.toFixed(0)} ms`,
      target: 'at most a quarter',
      met: ours.loadMs <= peer.loadMs / 4,
    },
    {
      what: 'Memory added by the counter',
      leeway: `${megabytes(ours)}, ${(ours.addedBytes / peer.addedBytes).toFixed(3)} of the peer's`,
      peers: `tokenizers: ${megabytes(peer)}`,
      target: 'at most a tenth',
      met: ours.addedBytes <= peer.addedBytes / 10,
    },
  ];
}

/** The estimate of Gemini CLI 0.61, for texts of up to 100,000 characters. */
function geminiCliEstimate(text: string): number {
  const others = text.replace(/\p{ASCII}+/gu, '').length;
  return (text.length - others) / 4 + others * 1.5;
}

function accuracyRow(kind: string, messages: string[], ours: number[], exact: number[]): Row {
  const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);
  const percent = new Intl.NumberFormat('en', { style: 'percent', signDisplay: 'exceptZero' });
  const error = (counts: number[]) => percent.format(sum(counts) / sum(exact) - 1);
  const right = ours.filter((count, index) => count === exact[index]).length;
  return {
    what: `Error of the count: ${kind}`,
    leeway: `${error(ours)}, exact on ${right} of ${messages.length} messages`,
    peers: `characters ÷ 4: ${error(messages.map((text) => text.length / 4))}; Gemini CLI: ${error(messages.map(geminiCliEstimate))}`,
    target: '0%',
    met: right === messages.length,
  };
}
