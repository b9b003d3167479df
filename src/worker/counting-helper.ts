import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { HelperFor } from '../files/services';

/** Starts counting-thread.ts, which answers its batches in the order in which they were sent. */
export function startCountingHelper(distDir: string, vocabularyPath: string): HelperFor<'count'> {
  const worker = new Worker(join(distDir, 'counter.js'), { workerData: vocabularyPath, execArgv: [] });
  const waiting: ((counts: number[]) => void)[] = [];
  worker.on('message', (counts: number[]) => waiting.shift()!(counts));
  const death = new Promise<never>((_, reject) => worker.on('error', reject).on('exit', reject));
  // The thread also ends when it is stopped, with no batch waiting.
  death.catch(() => undefined);
  return {
    run(texts) {
      worker.postMessage(texts);
      return Promise.race([new Promise<number[]>((resolve) => waiting.push(resolve)), death]);
    },
    stop: () => void worker.terminate(),
  };
}
