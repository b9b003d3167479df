import { yieldToEventLoop } from '../core/util/yield';

/** `yieldToEventLoop` with one job's signal. */
export type Pause = () => Promise<void>;

export function createPause(signal?: AbortSignal): Pause {
  return () => yieldToEventLoop(signal);
}
