import { countLong, type Assistant, type Counters } from './count';
import type { Pause } from './pause';

// All in characters. A job smaller than the first would be over before a thread had started.
const WORTH_A_THREAD = 1024 * 1024;
const BATCH = 128 * 1024;
const MAX_BACKLOG = 8 * BATCH;

interface Job {
  text: string;
  done: (tokens: number) => void;
}

/**
 * Counts the files of one folder as they are read. Counting is most of the work, so for a large folder a
 * second thread takes what it can keep up with, and this one counts the rest.
 */
export class Tally {
  private assistant: Assistant | undefined;
  private seen = 0;
  private backlog = 0;
  private readonly batch: Job[] = [];
  private batchSize = 0;
  private readonly sent: Promise<void>[] = [];
  /** What a thread that died left uncounted. */
  private readonly returned: Job[] = [];

  private constructor(
    private readonly counters: Counters,
    private readonly pause: Pause,
  ) {}

  /** Resolves once all that `fill` added has been counted. */
  static async run(counters: Counters, pause: Pause, fill: (tally: Tally) => Promise<void>): Promise<void> {
    const tally = new Tally(counters, pause);
    try {
      await fill(tally);
      for (const job of tally.batch) await tally.countHere(job);
      await Promise.all(tally.sent);
      for (const job of tally.returned) await tally.countHere(job);
    } finally {
      tally.assistant?.stop();
    }
  }

  /** Starts the second thread ahead of its work, for a job that is known to be large. */
  warmUp(): void {
    this.assistant ??= this.counters.startAssistant?.();
  }

  /** Calls `done` with the count, now or later. */
  async add(text: string, done: Job['done']): Promise<void> {
    const isBusy = this.backlog + text.length > MAX_BACKLOG || this.returned.length > 0;
    if (!isBusy && this.seen >= WORTH_A_THREAD) this.warmUp();
    this.seen += text.length;
    if (isBusy || !this.assistant) return this.countHere({ text, done });
    this.batch.push({ text, done });
    this.backlog += text.length;
    this.batchSize += text.length;
    if (this.batchSize >= BATCH) this.sent.push(this.send(this.assistant, this.batch.splice(0)));
  }

  private async countHere({ text, done }: Job): Promise<void> {
    done(await countLong(text, this.counters.count, this.pause));
  }

  private async send(assistant: Assistant, jobs: Job[]): Promise<void> {
    const size = this.batchSize;
    this.batchSize = 0;
    const counts = await assistant.count(jobs.map((job) => job.text)).catch(() => undefined);
    this.backlog -= size;
    jobs.forEach((job, at) => (counts ? job.done(counts[at]!) : this.returned.push(job)));
  }
}
