import { cpSync } from 'node:fs';
import { basename, join } from 'node:path';
import { formatCount } from '../src/core/util';
import { LIMITS } from '../src/files/limits';
import { walk } from '../src/files/walk';
import type { BenchOptions, Row } from './support/benchmark';
import { runNode } from './support/process';
import { inScratch } from './support/scratch';

const CLI = join(__dirname, '..', 'dist', 'cli.js');

/** Asks about as many copies of a repository as one folder may hold. Nothing that is read is shared between copies. */
export async function run({ folder }: BenchOptions): Promise<Row[]> {
  if (!folder) return [];
  const { files, bytes } = await walk(folder, [], async () => {});
  const copies = Math.floor(Math.min(LIMITS.totalBytes / bytes, LIMITS.files / files.length));
  return inScratch(async (scratch) => {
    for (let copy = 0; copy < copies; copy++) {
      for (const { path, location } of files) cpSync(location, join(scratch, 'all', String(copy), path));
    }
    const args = [CLI, 'ask', '--dry-run', '--attach', join(scratch, 'all'), 'Where is the input parsed?'];
    return ['first', 'second'].map((which) => {
      const { time, megabytes } = runNode(args, join(scratch, 'home'));
      return {
        what: `Asking about ${copies} copies of ${basename(folder)}, ${formatCount(Math.round((copies * bytes) / 2 ** 20))} MB, ${which} run`,
        leeway: `${time}, ${megabytes} MB`,
        target: 'under 1 GB',
        met: megabytes < 1000,
      };
    });
  });
}
