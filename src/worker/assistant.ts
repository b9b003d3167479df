import { availableParallelism } from 'node:os';
import type { Assistant } from '../files/count';
import { Thread } from './thread';

/** The way to start a second counting thread, unless there is no second core for it. */
export function assistantStarter(distDir: string): (() => Assistant) | undefined {
  if (availableParallelism() < 2) return undefined;
  return () => {
    const thread = new Thread(distDir);
    return {
      count: (texts) => thread.call('count', [texts]) as Promise<number[]>,
      stop: () => thread.stop(),
    };
  };
}
