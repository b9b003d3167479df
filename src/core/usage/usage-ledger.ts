import type { Clock, Ledger, Logger } from '../ports';
import type { LedgerRecord, RecordOf } from '../types';
import { messageOf, Queue } from '../util';
import { bookedRecords } from './booked-records';
import { RunningDayTotal, type DayTotal } from './day-total';

/** Sums of prices are not exact, and a reservation may take all that is left. */
const ROUNDING_USD = 1e-9;

/** The one ledger, with reservations. */
export class UsageLedger {
  private readonly total: RunningDayTotal;
  private readonly reservations = new Queue();
  private readonly listeners = new Set<(record: LedgerRecord) => void>();

  constructor(
    private readonly stored: Ledger,
    clock: Clock,
    private readonly log: Logger,
  ) {
    this.total = new RunningDayTotal(stored, clock);
  }

  /** The records from a time on, oldest first, with each attempt as one request. */
  async read(since: number): Promise<LedgerRecord[]> {
    return bookedRecords(await this.stored.read(since));
  }

  today(): Promise<DayTotal> {
    return this.total.get();
  }

  /**
   * Books a reservation if today's total stays within `capUsd`, and says whether it did. It is written first and
   * checked afterwards, so of two processes that reserve at once, at least one sees the other. That needs no
   * lock, which a process could be killed or suspended with.
   */
  reserve(reservation: RecordOf<'reservation'>, capUsd: number): Promise<boolean> {
    return this.reservations.run(async () => {
      await this.stored.append(reservation);
      let isKept = false;
      try {
        const { spentUsd, reservedUsd } = await this.today();
        isKept = spentUsd + reservedUsd <= capUsd + ROUNDING_USD;
        return isKept;
      } finally {
        if (!isKept) await this.record({ kind: 'release', at: reservation.at, id: reservation.id });
      }
    });
  }

  /** A failure is only logged: the answer has been paid for, and an attempt's reservation stays booked. */
  async record(record: LedgerRecord): Promise<void> {
    await this.stored.append(record).catch((error: unknown) => {
      this.log.warn(`Could not record usage: ${messageOf(error)}`);
    });
    for (const listener of this.listeners) listener(record);
  }

  onRecord(listener: (record: LedgerRecord) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}
