import { basename } from 'node:path';
import { formatCount } from '../src/core/util';
import { timeCli } from './interfaces/cli';
import { timeEditor } from './interfaces/editor';
import { makeInput, type Input } from './interfaces/inputs';
import { timeProxy } from './interfaces/proxy';
import { startServer } from './interfaces/server';
import { Times } from './interfaces/times';
import type { BenchOptions, Row } from './support/benchmark';
import { inScratch } from './support/scratch';

/**
 * Times each feature once through each interface that has it, as its user waits for it, and prints a table of its
 * own. The test server answers at once, but its counting of each request is on the clock.
 */
export async function run({ folder, largeFolder }: BenchOptions): Promise<Row[]> {
  if (!folder || !largeFolder) return [];
  return inScratch(async (scratch) => {
    const inputs = [makeInput('small', folder, scratch), makeInput('large', largeFolder, scratch)];
    const server = await startServer();
    const times = new Times(server);
    try {
      await timeCli(inputs, server, times);
      await timeProxy(inputs, server, times);
      await timeEditor(inputs, server, times);
    } finally {
      await server.close();
      console.log(`Seconds, on the small / the large input:\n\n${times.table()}\n`);
    }
    return inputs.map(describe);
  });
}

function describe({ size, folder, sizes }: Input): Row {
  const { logMegabytes, messages, fitting, records } = sizes;
  return {
    what: `The ${size} input`,
    leeway:
      `${basename(folder)}; a log of ${logMegabytes} MB; a chat of ${formatCount(messages)} messages from its files, ` +
      `of which the request that fits has ${formatCount(fitting)}; ${formatCount(records)} records of usage`,
  };
}
