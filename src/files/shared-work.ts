// All in characters. A job smaller than the first would be over before a thread had started.
const WORTH_A_THREAD = 1024 * 1024;
const BATCH = 128 * 1024;
const MAX_BACKLOG = 12 * BATCH;

const LONG_WALK_MS = 15;

/** A second thread, which does jobs in batches. */
export interface Helper<Job, Result> {
  run(jobs: Job[]): Promise<Result[]>;
  stop(): void;
}

/** The two ways to have a job done. They give the same result. */
interface Workers<Job, Result> {
  here(job: Job): Promise<Result>;
  startHelper: (() => Helper<Job, Result>) | undefined;
  /** How many characters may wait for the second thread before this one takes a share, if not the default. */
  maxBacklog?: number;
}

interface Pending<Job, Result> {
  job: Job;
  done: (result: Result) => void;
}

/**
 * Works through the files of one folder as they are read. For a large folder a second thread takes what it can
 * keep up with, and this one does the rest.
 */
export class SharedWork<Job, Result> {
  private helper: Helper<Job, Result> | undefined;
  private seen = 0;
  private backlog = 0;
  private readonly batch: Pending<Job, Result>[] = [];
  private batchSize = 0;
  private readonly sent: Promise<void>[] = [];
  /** What a thread that died left undone. */
  private readonly returned: Pending<Job, Result>[] = [];

  private constructor(private readonly workers: Workers<Job, Result>) {}

  /** Resolves with what `fill` does, once all that it added has been done. */
  static async run<Job, Result, Filled>(
    workers: Workers<Job, Result>,
    fill: (work: SharedWork<Job, Result>) => Promise<Filled>,
  ): Promise<Filled> {
    const work = new SharedWork(workers);
    try {
      const filled = await fill(work);
      // The second thread has loaded and compiled what the jobs need, which this one may not have.
      if (work.sent.length > 0 && work.batch.length > 0)
        work.sent.push(work.send(work.helper!, work.batch.splice(0)));
      for (const { job, done } of work.batch) done(await workers.here(job));
      await Promise.all(work.sent);
      for (const { job, done } of work.returned) done(await workers.here(job));
      return filled;
    } finally {
      work.helper?.stop();
    }
  }

  /** Starts the second thread ahead of its work, for a folder that is known to be large. */
  warmUp(): void {
    this.helper ??= this.workers.startHelper?.();
  }

  /** A folder that takes long to list is large, so the second thread starts meanwhile. */
  async warmUpIfSlow<Listing>(list: () => Promise<Listing>): Promise<Listing> {
    const timer = setTimeout(() => this.warmUp(), LONG_WALK_MS);
    return list().finally(() => clearTimeout(timer));
  }

  /** Calls `done` with the result, now or later. `size` is the length of the job's text. */
  async add(job: Job, size: number, done: (result: Result) => void): Promise<void> {
    const { maxBacklog = MAX_BACKLOG } = this.workers;
    const isBusy = this.backlog + size > maxBacklog || this.returned.length > 0;
    if (!isBusy && this.seen >= WORTH_A_THREAD) this.warmUp();
    this.seen += size;
    // Small jobs wait until it is known whether there is enough for a second thread.
    const mayWait =
      this.helper !== undefined || (this.workers.startHelper !== undefined && size < WORTH_A_THREAD);
    if (isBusy || !mayWait) return done(await this.workers.here(job));
    this.batch.push({ job, done });
    this.backlog += size;
    this.batchSize += size;
    if (this.helper && this.batchSize >= BATCH) this.sent.push(this.send(this.helper, this.batch.splice(0)));
  }

  private async send(helper: Helper<Job, Result>, batch: Pending<Job, Result>[]): Promise<void> {
    const size = this.batchSize;
    this.batchSize = 0;
    const results = await helper.run(batch.map(({ job }) => job)).catch(() => undefined);
    this.backlog -= size;
    batch.forEach((pending, at) => (results ? pending.done(results[at]!) : this.returned.push(pending)));
  }
}
