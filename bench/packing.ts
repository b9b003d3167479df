import { mkdtempSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { BenchOptions, Row } from './support/benchmark';
import { runNode } from './support/process';
import { inScratch } from './support/scratch';
import { medianBy } from './support/timing';

const CLI = join(__dirname, '..', 'dist', 'cli.js');
const ROUNDS = 5;
const QUESTION = 'How is the generalized inertia force formed?';

/** `leeway pack` beside repomix, each on a first run with an empty home and on a second with its cache. */
export async function run({ folder, repomix }: BenchOptions): Promise<Row[]> {
  if (!folder || !repomix) return [];
  return inScratch(async (scratch) => {
    const twice = (args: string[]) => {
      const home = mkdtempSync(join(scratch, 'home-'));
      return [runNode(args, home), runNode(args, home)] as const;
    };
    // The contenders take turns, so that a slow spell of the machine falls on both.
    const rounds = Array.from({ length: ROUNDS }, () => ({
      leeway: twice([CLI, 'pack', '--budget', '25000', '--question', QUESTION, folder]),
      peer: twice([repomix, folder, '--quiet', '--output', join(scratch, 'packed.xml')]),
    }));
    return (['first', 'second'] as const).map((which, at): Row => {
      const { leeway, peer } = medianBy(rounds, (round) => round.leeway[at]!.ms / round.peer[at]!.ms);
      const ratio = leeway[at]!.ms / peer[at]!.ms;
      return {
        what: `Packing ${basename(folder)}, ${which} run`,
        leeway: `${leeway[at]!.time}, ${ratio.toFixed(2)} of the peer's time`,
        peers: `repomix: ${peer[at]!.time}`,
        target: 'at most half',
        met: ratio <= 0.5,
      };
    });
  });
}
