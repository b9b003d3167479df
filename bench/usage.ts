import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeYearOfSessions } from '../test/support/gemini-cli-sessions';
import type { BenchOptions, Row } from './support/benchmark';
import { inScratch } from './support/scratch';
import { median } from './support/timing';

const ROUNDS = 7;

/** A year of Gemini CLI's sessions, 700 files of about 550 MB, summed by whole processes. */
export function run({ ccusage }: BenchOptions): Promise<Row[]> {
  return inScratch(async (home) => {
    writeYearOfSessions(home, Date.now(), 700, 45, 8000);
    const env = { PATH: process.env.PATH, HOME: home, LEEWAY_HOME: join(home, 'leeway') };
    const time = (program: string, args: string[]) => {
      const start = performance.now();
      const output = execFileSync(program, args, { env, encoding: 'utf8', maxBuffer: Infinity });
      return { ms: performance.now() - start, result: JSON.parse(output) };
    };
    const leeway = () => time(process.execPath, [join(__dirname, '../dist/cli.js'), 'usage', '--json']);
    const rounds = Array.from({ length: ROUNDS }, () => {
      rmSync(env.LEEWAY_HOME, { recursive: true, force: true });
      return {
        first: leeway(),
        later: leeway(),
        peer: ccusage ? time(ccusage, ['gemini', 'daily', '--json', '--offline']) : undefined,
      };
    });

    const { later, peer } = rounds[0];
    const { input, output, thinking } = later.result.total;
    if (peer && peer.result.totals.totalTokens !== input + output + thinking)
      throw new Error(
        `ccusage counts ${peer.result.totals.totalTokens} tokens, and Leeway ${input + output + thinking}.`,
      );
    const peerMs = peer && median(rounds.map((round) => round.peer!.ms));
    const row = (which: 'first' | 'later', most: number): Row => {
      const ms = median(rounds.map((round) => round[which].ms));
      return {
        what: `A ${which} \`leeway usage\` on a year of sessions`,
        leeway: `${ms.toFixed(0)} ms`,
        ...(peerMs && {
          peers: `ccusage ${peerMs.toFixed(0)} ms`,
          target: `${most} times ccusage`,
          met: ms <= most * peerMs,
        }),
      };
    };
    return [row('first', 3), row('later', 0.5)];
  });
}
