import { setImmediate } from 'node:timers/promises';

/** Awaited often by a long job, so that other calls get their turn. It rejects once the job is aborted. */
export type Pause = () => Promise<void>;

const TURN_MS = 10;

export function createPause(signal?: AbortSignal): Pause {
  let turnStart = performance.now();
  return async () => {
    if (performance.now() - turnStart >= TURN_MS) {
      await setImmediate();
      turnStart = performance.now();
    }
    signal?.throwIfAborted();
  };
}
