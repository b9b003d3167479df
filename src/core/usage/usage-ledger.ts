import type { LearnedLimits } from '../models/learned-limits';
import type { Clock, Ledger, Logger } from '../ports';
import type { KnownQuota, LedgerRecord, RecordOf, UsageLimit } from '../types';
import { messageOf, Queue, sum } from '../util';
import { yieldToEventLoop } from '../util/yield';
import { bookedRecords, UNSETTLED } from './booked-records';
import { RunningDayTotal, type DayTotal } from './day-total';
import { LastMinute, MINUTE_MS } from './last-minute';
import { nextQuotaReset, quotaDayStart } from './quota-day';

type Unstamped<R> = R extends LedgerRecord ? Omit<R, 'at'> & { at?: number } : never;

/** Sums of prices are not exact, and a reservation may take all that is left. */
const ROUNDING_USD = 1e-9;

/** Writes usage and reservations to the one ledger, and answers questions about it. */
export class UsageLedger {
  private readonly total: RunningDayTotal;
  private readonly lastMinute: LastMinute;
  private readonly reservations = new Queue();
  private readonly listeners = new Set<(record: LedgerRecord) => void>();

  constructor(
    private readonly stored: Ledger,
    private readonly learned: LearnedLimits,
    readonly accountId: () => Promise<string>,
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {
    this.total = new RunningDayTotal(stored, clock);
    this.lastMinute = new LastMinute(stored, clock);
  }

  /** The records from a time on, oldest first, with each attempt as one request. */
  async read(since: number): Promise<LedgerRecord[]> {
    return bookedRecords(await this.stored.read(since), yieldToEventLoop);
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
  async record(fields: Unstamped<LedgerRecord>): Promise<void> {
    const record = { at: this.clock.now(), ...fields };
    await this.stored.append(record).catch((error: unknown) => {
      this.log.warn(`Could not record usage: ${messageOf(error)}`);
    });
    for (const listener of this.listeners) listener(record);
  }

  onRecord(listener: (record: LedgerRecord) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** This account's settled requests to a model, from any process. Those that were rejected have no usage. */
  async attempts(model: string, per: KnownQuota['per']): Promise<RecordOf<'request'>[]> {
    const account = await this.accountId();
    const requests = await (per === 'day'
      ? this.requests(quotaDayStart(this.clock.now()))
      : this.lastMinute.get().catch((error: unknown) => this.unreadable(error)));
    return requests.filter(
      (request) => request.account === account && request.model === model && request.outcome !== UNSETTLED,
    );
  }

  async quotas(model: string): Promise<KnownQuota[]> {
    const { quotas } = await this.learned.about(model);
    return Promise.all(
      quotas.map(async ({ metric, per, limit }) => {
        const attempts = await this.attempts(model, per);
        const used = sum(attempts, ({ usage }) => (!usage ? 0 : metric === 'tokens' ? usage.input : 1));
        // Other programs share the quota, so the server may know that it is spent when our own records do not.
        const last = attempts.at(-1)?.quota;
        const spent = per === 'day' && last?.per === per && last.metric === metric;
        return { model, metric, per, limit, used: spent ? Math.max(used, limit) : used };
      }),
    );
  }

  /** How far the model's known quotas are used, and the daily cap if there is one to keep to. */
  async usageLimits(model: string, capUsd: number | undefined): Promise<UsageLimit[]> {
    const now = this.clock.now();
    const limits = (await this.quotas(model)).map(({ metric, per, used, limit }): UsageLimit => ({
      kind: `${metric}Per${per === 'day' ? 'Day' : 'Minute'}`,
      used,
      limit,
      resetsAt: per === 'day' ? nextQuotaReset(now) : now + MINUTE_MS,
    }));
    const today = await this.today().catch(() => undefined);
    if (capUsd === undefined || !today) return limits;
    return [
      ...limits,
      {
        kind: 'dailyCap',
        used: today.spentUsd,
        limit: capUsd,
        resetsAt: new Date(now).setHours(24, 0, 0, 0),
      },
    ];
  }

  /** What one chat's requests have cost. */
  async spentSince(since: number, chat: string): Promise<number> {
    const requests = await this.requests(since);
    return sum(requests, (request) => (request.chat === chat ? (request.costUsd ?? 0) : 0));
  }

  private async requests(since: number): Promise<RecordOf<'request'>[]> {
    const records: LedgerRecord[] = await this.read(since).catch((error: unknown) => this.unreadable(error));
    return records.filter((record) => record.kind === 'request');
  }

  private unreadable(error: unknown): RecordOf<'request'>[] {
    this.log.warn(`Could not read usage: ${messageOf(error)}`);
    return [];
  }
}
