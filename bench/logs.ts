import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_SETTINGS } from '../src/core/types/settings';
import { sum } from '../src/core/util/sum';
import type { BenchOptions, Row } from './support/benchmark';
import { firstRequest, HOST, share, withLeeway } from './support/first-request';
import { grow, missingKinds, readSystem } from './support/loghub';
import { inScratch } from './support/scratch';

const LINES = 100_000;
const BUDGET = 20_000;
const QUESTION = 'What kinds of event occur in this log, and how often?';
/** The reader was developed on these. Only the others say how it does on a log that it has not met. */
const TUNED_ON = ['Android', 'Apache', 'HDFS', 'HPC', 'Mac', 'OpenStack', 'Proxifier', 'Windows'];

async function attempt(loghub: string, system: string, scratch: string) {
  const sample = readSystem(loghub, system);
  const path = join(scratch, `${system}.log`);
  writeFileSync(path, grow(sample, LINES));
  const settings = { ...DEFAULT_SETTINGS, maxContextTokens: BUDGET };
  const request = await withLeeway(
    () => settings,
    async (leeway) => {
      const chat = leeway.newChat(HOST);
      const attachments = [chat.attachment({ kind: 'path', path }, [])];
      return firstRequest(chat, { text: QUESTION, attachments }, BUDGET).finally(() => chat.dispose());
    },
  );
  const { all, missing } = missingKinds(sample, request);
  return { system, all, found: all - missing.length };
}

/** The share of each Loghub system's labelled kinds of event that is in the first request. */
export async function run({ loghub }: BenchOptions): Promise<Row[]> {
  if (!loghub) return [];
  const outcomes: Awaited<ReturnType<typeof attempt>>[] = [];
  for (const system of readdirSync(loghub).filter((name) => existsSync(join(loghub, name, `${name}_2k.log`))))
    outcomes.push(await inScratch((scratch) => attempt(loghub, system, scratch)));

  return [false, true].flatMap((isTuned): Row[] => {
    const own = outcomes.filter(({ system }) => TUNED_ON.includes(system) === isTuned);
    if (own.length === 0) return [];
    const mean = sum(own, ({ found, all }) => found / all) / own.length;
    const [worst] = own.toSorted((a, b) => a.found / a.all - b.found / b.all);
    const systems = `${own.length} ${isTuned ? 'systems tuned on' : 'other systems'}`;
    return [
      {
        what: `Kinds of event in the first request, mean of ${systems}`,
        leeway: `${share(mean, 1)}: ${own.map(({ system, found, all }) => `${system} ${found}/${all}`).join(', ')}`,
        target: 'at least 97%',
        met: mean >= 0.97,
      },
      {
        what: `The worst of the ${systems}`,
        leeway: `${share(worst.found, worst.all)}, ${worst.system}`,
        target: 'at least 90%',
        met: worst.found / worst.all >= 0.9,
      },
    ];
  });
}
