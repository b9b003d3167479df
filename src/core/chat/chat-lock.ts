import type { ChatLog } from '../ports';
import { untilAborted } from '../util';

/** The sole right to extend one chat, which this process's jobs share. */
export class ChatLock {
  private held?: { release: Promise<() => Promise<void>>; holders: number };

  /** `load` reads what other processes have stored meanwhile. `onWait` is for jobs that can be stopped. */
  constructor(
    private readonly log: ChatLog,
    private readonly load: () => Promise<void>,
    private readonly onWait: () => void,
  ) {}

  async run<T>(job: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const held = (this.held ??= { release: this.acquire(signal), holders: 0 });
    held.holders++;
    try {
      await untilAborted(held.release, signal);
      return await job();
    } finally {
      if (--held.holders === 0) {
        this.held = undefined;
        await held.release.then((release) => release()).catch(() => undefined);
      }
    }
  }

  private async acquire(signal?: AbortSignal): Promise<() => Promise<void>> {
    const release = await this.log.lock(signal, signal && this.onWait);
    try {
      await this.load();
      return release;
    } catch (error) {
      await release();
      throw error;
    }
  }
}
