import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';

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

export function medianBy<T>(items: T[], valueOf: (item: T) => number): T {
  return items.toSorted((a, b) => valueOf(a) - valueOf(b))[Math.floor(items.length / 2)];
}

export function median(values: number[]): number {
  return medianBy(values, (value) => value);
}
