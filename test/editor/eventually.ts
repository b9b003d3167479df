import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats a check until it stops throwing, since the editor applies most changes in its own time. */
export async function eventually<T>(check: () => T | PromiseLike<T>): Promise<T> {
  const deadline = Date.now() + 60_000;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(100);
  }
}
