import type { Clock, Ledger, LedgerNews } from '../ports';
import type { LedgerRecord, RecordOf } from '../types';
import { Queue, sum } from '../util';
import { tierShownBy } from './booked-records';
import { costOfUsage } from './pricing';

/** A request that left this long before midnight may be settled after it. */
const LONGEST_REQUEST_MS = 3_600_000;
/** A record dated up to this far ahead, by a fast clock, counts for today. Later ones would block the cap for days. */
const FURTHEST_AHEAD_MS = 48 * 3_600_000;

export interface DayTotal {
  /** What today's requests have cost. One that the server never counted is taken at the most it may have. */
  spentUsd: number;
  /** What requests that are under way have reserved, in any process. */
  reservedUsd: number;
}

/** Today's spend of every process, kept up to date from the records added since it was last asked for. */
export class RunningDayTotal {
  private readonly queue = new Queue();
  private day?: { start: number; readNew: () => Promise<LedgerNews> };
  private certainUsd = 0;
  /** By account: what it cost if it is on a paid tier. */
  private readonly assumedUsd = new Map<string, number>();
  private readonly open = new Map<string, RecordOf<'reservation'>>();

  constructor(
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {}

  /** Includes every record that was appended before the call. */
  get(): Promise<DayTotal> {
    return this.queue.run(async () => {
      const start = new Date(this.clock.now()).setHours(0, 0, 0, 0);
      if (this.day?.start !== start)
        this.day = { start, readNew: this.ledger.follow(start - LONGEST_REQUEST_MS) };
      const { records, isRestart } = await this.day.readNew();
      if (isRestart) this.clear();
      for (const record of records) if (record.at < start + FURTHEST_AHEAD_MS) this.add(record, start);

      const total = {
        spentUsd: this.certainUsd + sum(this.assumedUsd.values(), (usd) => usd),
        reservedUsd: 0,
      };
      for (const reservation of this.open.values()) {
        if (this.ledger.isRunning(reservation)) total.reservedUsd += reservation.heldUsd;
        else if (reservation.at >= start) total.spentUsd += reservation.heldUsd;
      }
      return total;
    });
  }

  private clear(): void {
    this.certainUsd = 0;
    this.assumedUsd.clear();
    this.open.clear();
  }

  private add(record: LedgerRecord, start: number): void {
    if (record.kind === 'reservation') this.open.set(record.id, record);
    if (record.kind === 'release') this.open.delete(record.id);
    if (record.kind !== 'request' && record.kind !== 'tier') return;

    // A paid key can get a free-tier error too, so today's assumed costs are dropped only if the user says "free".
    if (record.kind === 'tier' && record.tier === 'free' && record.by === 'server') return;

    const assumedUsd = this.assumedUsd.get(record.account) ?? 0;
    const tier = tierShownBy(record);
    if (tier) this.assumedUsd.delete(record.account);
    if (tier === 'paid') this.certainUsd += assumedUsd;
    if (record.kind === 'tier') return;

    if (record.id !== undefined) this.open.delete(record.id);
    if (record.at < start || !record.usage) return;
    // Format 1 gave no cost to a model with no known price.
    const usd = record.heldUsd ?? record.costUsd ?? costOfUsage({ prices: {} }, record.model, record.usage);
    if (record.assumedPaid) this.assumedUsd.set(record.account, assumedUsd + usd);
    else this.certainUsd += usd;
  }
}
