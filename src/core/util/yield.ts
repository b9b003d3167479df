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

/** An item takes microseconds, so asking the clock after each would be much of the work. */
const ITEMS_BETWEEN_PAUSES = 500;

/** Visits each item of a list that may be long. A short one is done before this returns. */
export async function forEachWithPauses<Item>(
  items: readonly Item[],
  visit: (item: Item, index: number) => void,
): Promise<void> {
  for (let index = 0; index < items.length; index++) {
    if (index > 0 && index % ITEMS_BETWEEN_PAUSES === 0) await yieldToEventLoop();
    visit(items[index]!, index);
  }
}
