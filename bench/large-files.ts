import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { BenchOptions, Row } from './support/benchmark';
import { FATAL, writeLog, writeTable } from './support/data-files';
import { runNode, seconds } from './support/process';
import { inScratch } from './support/scratch';

const CLI = join(__dirname, '..', 'dist', 'cli.js');
const LOG = { name: 'log', write: writeLog, question: 'What errors occur, and how often?', expected: FATAL };
const TABLE = {
  name: 'csv',
  write: writeTable,
  question: 'Which city has most refunded orders?',
  expected: '8 distinct',
};

/** From attaching a large log or table to the request, as a whole process. */
export const run = ({ baseline }: BenchOptions): Promise<Row[]> =>
  inScratch(async (scratch) =>
    (
      [
        [LOG, 25],
        [TABLE, 25],
        [LOG, 250],
        [TABLE, 250],
        [LOG, 2000],
      ] as const
    ).map(([kind, megabytes]): Row => {
      const path = kind.write(join(scratch, `data.${kind.name}`), megabytes);
      const ask = (cli: string) =>
        runNode([cli, 'ask', '--dry-run', '--attach', path, kind.question], join(scratch, 'home'));
      const own = ask(CLI);
      const other = baseline && megabytes <= 250 ? ask(baseline) : undefined;
      rmSync(path);
      console.error(`${megabytes} MB of ${kind.name}: ${own.time}, ${own.megabytes} MB`);
      if (!own.output.includes(kind.expected)) throw new Error(`The request lacks "${kind.expected}".`);
      const describe = ({ cpuMs, megabytes }: typeof own) => `${seconds(cpuMs)} of CPU, ${megabytes} MB`;
      const row = {
        what: `A ${kind.name} file of ${megabytes} MB`,
        leeway: describe(own),
        peers: other && `baseline: ${describe(other)}`,
      };
      if (megabytes > 250) return { ...row, target: 'under 1 GB', met: own.megabytes < 1000 };
      if (!other || megabytes < 250) return row;
      const met = own.cpuMs <= other.cpuMs && own.megabytes <= other.megabytes / 2;
      return { ...row, target: "the baseline's time, and half its memory", met };
    }),
  );
