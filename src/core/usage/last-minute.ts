import type { Clock, Ledger, LedgerNews } from '../ports';
import type { RecordOf } from '../types';
import { Queue } from '../util';

export const MINUTE_MS = 60_000;

/** The requests that any process settled in the last minute. Pacing asks before each request, so it keeps no others. */
export class LastMinute {
  private readonly queue = new Queue();
  private source?: { since: number; readNew: () => Promise<LedgerNews> };
  private requests: RecordOf<'request'>[] = [];

  constructor(
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {}

  get(): Promise<RecordOf<'request'>[]> {
    return this.queue.run(async () => {
      const since = this.clock.now() - MINUTE_MS;
      // After the clock was put back, new records are dated before those that were being followed.
      if (!this.source || since < this.source.since)
        this.source = { since, readNew: this.ledger.follow(since) };
      const { records, isRestart } = await this.source.readNew();
      const added = records.filter((record) => record.kind === 'request');
      this.requests = (isRestart ? added : this.requests.concat(added)).filter(({ at }) => at >= since);
      return this.requests;
    });
  }
}
