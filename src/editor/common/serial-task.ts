/**
 * Runs a task soon after it is asked for, one run at a time, so that results come in order. However many
 * requests arrive before a run starts, it answers them all.
 */
export class SerialTask {
  private timer: NodeJS.Timeout | undefined;
  private running: Promise<void> = Promise.resolve();
  private queued = false;
  private disposed = false;

  /** The task must not reject. */
  constructor(
    private readonly task: () => void | Promise<void>,
    private readonly delayMs: number,
  ) {}

  /** Later requests do not put the run off, so steady typing or streaming still shows. */
  schedule(): void {
    if (!this.disposed) this.timer ??= setTimeout(() => void this.run(), this.delayMs);
  }

  /** Skips the delay, and resolves when a run that started after this call has ended. */
  run(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (!this.queued) {
      this.queued = true;
      this.running = this.running.then(() => {
        this.queued = false;
        return this.disposed ? undefined : this.task();
      });
    }
    return this.running;
  }

  /** Runs at once if a run is due, and resolves when none is left. */
  flush(): Promise<void> {
    return this.timer ? this.run() : this.running;
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.timer);
  }
}
