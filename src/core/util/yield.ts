import { setImmediate } from 'node:timers/promises';

const LONGEST_RUN_MS = 10;

let runStart = performance.now();

/**
 * Long work awaits this often, so that the thread is never held for more than a few milliseconds. It costs next
 * to nothing until that time is up, and rejects once the signal aborts.
 */
export async function yieldToEventLoop(signal?: AbortSignal): Promise<void> {
  // Jobs that resume in the same turn of the event loop share one allowance.
  while (Math.abs(performance.now() - runStart) >= LONGEST_RUN_MS) {
    const start = runStart;
    await setImmediate();
    if (runStart !== start) continue;
    runStart = performance.now();
    break;
  }
  signal?.throwIfAborted();
}
