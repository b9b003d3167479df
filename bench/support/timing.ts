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

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}
