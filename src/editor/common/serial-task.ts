import { Queue } from '../../core/common';

/**
 * Runs a task soon after it is asked for, one run at a time, so that results come in order. However many
 * requests arrive before a run starts, it answers them all.
 */
export class SerialTask {
  private timer: NodeJS.Timeout | undefined;
  private readonly queue = new Queue();
  /** The run that has not started yet. */
  private next: Promise<void> | undefined;
  private disposed = false;

  constructor(
    private readonly task: () => void | Promise<void>,
    private readonly delayMs: number,
  ) {}

  /** Later requests do not put the run off, so steady typing or streaming still shows. */
  schedule(): void {
    if (!this.disposed) this.timer ??= setTimeout(() => void this.run(), this.delayMs);
  }

  /** Skips the delay, and resolves when a run that started after this call has ended. */
  async run(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.next ??= this.queue.run(async () => {
      this.next = undefined;
      if (!this.disposed) await this.task();
    });
    await this.next;
  }

  /** Runs at once if a run is due, and resolves when none is left. */
  flush(): Promise<unknown> {
    return this.timer ? this.run() : this.queue.idle;
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.timer);
  }
}
