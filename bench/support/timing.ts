import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import type { Row } from './benchmark';

/** How long work takes, and the longest that it keeps this thread from anything else. */
export async function timed(work: () => Promise<unknown>): Promise<{ ms: number; blockMs: number }> {
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  // The monitor sees only a block that has a tick on either side of it.
  await setTimeout(10);
  const start = performance.now();
  await work();
  const elapsed = performance.now() - start;
  await setTimeout(10);
  delay.disable();
  return { ms: elapsed, blockMs: delay.max / 1e6 };
}

/** The medians of several rounds, since any one of them may meet a full garbage collection. */
export async function timedRounds(count: number, work: (round: number) => Promise<unknown>) {
  const rounds = [];
  for (let round = 0; round < count; round++) rounds.push(await timed(() => work(round)));
  const blocks = rounds.map(({ blockMs }) => blockMs);
  return {
    ms: median(rounds.map(({ ms }) => ms)),
    blockMs: median(blocks),
    worstBlockMs: Math.max(...blocks),
  };
}

export async function blockRow(
  what: string,
  count: number,
  work: (round: number) => Promise<unknown>,
): Promise<Row> {
  const { ms, blockMs, worstBlockMs } = await timedRounds(count, work);
  return {
    what,
    leeway: `${ms.toFixed(0)} ms, longest block ${blockMs.toFixed(0)} ms (worst round ${worstBlockMs.toFixed(0)} ms)`,
    target: 'blocks of at most 50 ms',
    met: blockMs <= 50,
  };
}

export function medianBy<T>(items: T[], valueOf: (item: T) => number): T {
  return items.toSorted((a, b) => valueOf(a) - valueOf(b))[Math.floor(items.length / 2)];
}

export function median(values: number[]): number {
  return medianBy(values, (value) => value);
}
