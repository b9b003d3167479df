import { formatCount, sum } from '../src/core/util';
import type { BenchOptions, Row } from './support/benchmark';
import { readRecordings } from './support/recordings';
import { compareCounts, type Comparison } from './support/replay-counts';
import { renderReplies } from './support/replay-rendering';
import { replayReplies } from './support/replay-replies';

type Counted = Extract<Comparison, { ours: number }>;

const KINDS = {
  text: {
    what: 'text-only prompts counted exactly',
    target: 0.97,
    passes: ({ ours, server }: Counted) => ours === server,
  },
  tools: {
    what: 'prompts with tools at most 5% or 50 tokens under',
    target: 0.95,
    passes: ({ ours, server }: Counted) => server - ours <= Math.max(50, server * 0.05),
  },
};

/** Nothing here depends on the machine, so a missed target fails the run. */
export async function run({ recordings: file }: BenchOptions): Promise<Row[]> {
  if (!file) return [];
  const recordings = readRecordings(file);
  const damaged = await replayReplies(recordings);
  const drawn = await renderReplies(recordings);
  for (const line of [...damaged, ...drawn.damaged]) console.error(line);
  const comparisons = await compareCounts(recordings);
  const ofKind = (kind: Comparison['kind']) => comparisons.filter((each) => each.kind === kind) as Counted[];

  const rows: Row[] = [
    {
      what: 'Replay: text, signatures and usage come through whole',
      leeway: `${recordings.length - damaged.length} of ${recordings.length}`,
      target: 'all',
      met: damaged.length === 0,
    },
    {
      what: 'Replay: replies and thoughts are drawn with no text lost',
      leeway: `${drawn.texts - drawn.damaged.length} of ${drawn.texts}`,
      target: 'all',
      met: drawn.texts > 0 && drawn.damaged.length === 0,
    },
  ];
  for (const [kind, { what, target, passes }] of Object.entries(KINDS)) {
    const all = ofKind(kind as keyof typeof KINDS);
    const share = all.filter(passes).length / all.length;
    const leeway = `${(share * 100).toFixed(1)}% (${all.filter(passes).length} of ${all.length})`;
    rows.push({ what: `Replay: ${what}`, leeway, target: `${target * 100}%`, met: share >= target });
    for (const model of new Set(all.map((each) => each.model).sort())) {
      const some = all.filter((each) => each.model === model);
      rows.push({
        what: `  ${model}: ${some.filter(passes).length} of ${some.length}`,
        leeway: `${formatCount(sum(some, ({ ours }) => ours))} tokens`,
        peers: `the server: ${formatCount(sum(some, ({ server }) => server))}`,
      });
    }
  }
  rows.push(
    { what: 'Replay: left out, thoughts not revealed', leeway: String(ofKind('hiddenThoughts').length) },
    { what: 'Replay: left out, media or cache not revealed', leeway: String(ofKind('hiddenMedia').length) },
  );
  if (rows.some(({ met }) => met === false)) process.exitCode = 1;
  return rows;
}
