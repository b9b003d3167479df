import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { fillLedger } from '../../test/support/fill-ledger';
import { yearOfUse } from '../../test/unit/monitor/year';
import { inScratch } from '../support/scratch';
import { CLI } from '../support/served-proxy';
import { LOG_QUESTION, type Input } from './inputs';
import { GREP_QUESTION, lastToolStepMs, type Server } from './server';
import type { Times } from './times';

/** Each command is a whole process, and each input starts with an empty store. */
export async function timeCli(inputs: Input[], server: Server, times: Times): Promise<void> {
  for (const input of inputs) {
    await inScratch(async (home) => {
      const env = { ...server.env, PATH: process.env.PATH, HOME: home, LEEWAY_HOME: home };
      const leeway = (...args: string[]) =>
        promisify(execFile)(process.execPath, [CLI, ...args], { cwd: home, env, maxBuffer: Infinity });
      const ask = (...args: string[]) => leeway('ask', '--yes', ...args);
      const { folder, questions, log, chat } = input;
      const { time, set } = times.of('CLI', input);

      await time('count', () => leeway('count', folder));
      await time('firstAsk', () => ask(questions[0], '--attach', folder, '--chat', 'code'));
      await time('secondAsk', () => ask(questions[1], '--chat', 'code'));
      await ask(GREP_QUESTION, '--chat', 'code');
      set('grep', lastToolStepMs(server));
      await time('pack', () => leeway('pack', folder, '--question', questions[0]));
      await time('log', () => ask(LOG_QUESTION, '--attach', log));
      await time('import', () => ask(questions[0], '--import', chat, '--chat', 'imported'));
      await time('export', () => leeway('export', '--chat', 'imported'));
      await fillLedger(home, yearOfUse(Date.now(), input.sizes.records));
      await time('usage', () => leeway('usage'));
    });
  }
}
