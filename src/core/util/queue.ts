import { untilAborted } from './abort';

/** Runs jobs one after another. A job that is aborted while it waits never starts. */
export class Queue {
  private last: Promise<unknown> = Promise.resolve();

  /** Resolves once the jobs queued so far have ended, well or not. */
  get idle(): Promise<unknown> {
    return this.last;
  }

  run<T>(job: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const result = this.last.then(() => {
      signal?.throwIfAborted();
      return job();
    });
    this.last = result.catch(() => {});
    return untilAborted(result, signal);
  }
}
