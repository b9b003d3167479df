import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import type { Attachment } from '../src/core/types';
import { formatShort } from '../src/core/util';
import { startWorker } from '../src/worker/client';
import type { BenchOptions, Row } from './support/benchmark';
import { median } from './support/timing';

const ROUNDS = 9;

/** The kinds of pattern that models write. ripgrep is given ASCII classes, which are Leeway's and its faster. */
const PATTERNS = [
  'NotImplemented',
  'return',
  String.raw`\bresult\b`,
  '(?i)deprecated',
  'TODO|FIXME|XXX',
  String.raw`^\s*(class|def|function|func) \w+`,
  String.raw`\w+Error\(`,
  String.raw`import .* as \w+`,
  String.raw`\d{4}-\d{2}-\d{2}`,
  '[A-Z]{2,}_[A-Z]{2,}',
];

export async function run({ folder }: BenchOptions): Promise<Row[]> {
  if (!folder) return [];
  const worker = startWorker(join(__dirname, '..', 'dist'));
  try {
    const attachment: Attachment = { id: 'folder', label: 'folder', source: { kind: 'path', path: folder } };
    const { tokens } = await worker.scan(attachment, {});
    const rows: Row[] = [];
    for (const pattern of PATTERNS) {
      const [ours, theirs]: number[][] = [[], []];
      // The two take turns, so that a slow spell of the machine falls on both.
      for (let round = 0; round < ROUNDS; round++) {
        const start = performance.now();
        const result = await worker.lookUp([attachment], { kind: 'grep', pattern }, 8000);
        if ('error' in result) throw new Error(result.error);
        const middle = performance.now();
        const { error } = spawnSync('rg', ['--no-unicode', '--count', '-e', pattern, folder]);
        if (error) throw error;
        ours.push(middle - start);
        theirs.push(performance.now() - middle);
      }
      rows.push({
        what: `grep for \`${pattern.replaceAll('|', '\\|')}\` in ${formatShort(tokens)} loaded tokens`,
        leeway: `${median(ours).toFixed(0)} ms`,
        peers: `ripgrep ${median(theirs).toFixed(0)} ms`,
        target: 'no slower',
        met: median(ours) <= median(theirs),
      });
    }
    return rows;
  } finally {
    worker.dispose();
  }
}
