/** Ends a request when the caller cancels or the server goes quiet. The SDK reports both as one AbortError. */
export class Watchdog {
  /** Why the request was ended, if it was. */
  endedBy?: 'cancelled' | 'stalled';
  private readonly controller = new AbortController();
  private readonly ended: Promise<void>;
  private timer?: NodeJS.Timeout;

  constructor(caller: AbortSignal | undefined, patienceMs: number) {
    this.ended = new Promise((resolve) => this.signal.addEventListener('abort', () => resolve()));
    this.allow(patienceMs);
    if (caller?.aborted) this.end('cancelled');
    else caller?.addEventListener('abort', () => this.end('cancelled'), { signal: this.signal });
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  /** Starts the wait afresh, with a new length. */
  allow(patienceMs: number): void {
    clearTimeout(this.timer);
    if (!this.signal.aborted) this.timer = setTimeout(() => this.end('stalled'), patienceMs);
  }

  /** Returns once the request is ended, even if the work goes on: fetching an access token heeds no signal. */
  async guard(work: () => Promise<void>): Promise<void> {
    try {
      if (!this.endedBy) await Promise.race([this.ended, work()]);
    } finally {
      this.end(undefined);
    }
  }

  private end(endedBy: Watchdog['endedBy']): void {
    this.endedBy ??= endedBy;
    clearTimeout(this.timer);
    this.controller.abort();
  }
}
