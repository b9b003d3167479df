import type { LearnedLimits } from '../models/learned-limits';
import type { Clock, Ledger, Logger } from '../ports';
import type { KnownQuota, LedgerRecord, RecordOf } from '../types';
import { messageOf, sum } from '../util';
import { quotaDayStart } from './quota-day';

export const MINUTE_MS = 60_000;

type Unstamped<R> = R extends LedgerRecord ? Omit<R, 'at'> & { at?: number } : never;

/** Writes usage to the ledger, and answers questions about it. */
export class UsageHistory {
  private readonly listeners = new Set<(record: LedgerRecord) => void>();

  constructor(
    private readonly ledger: Ledger,
    private readonly learned: LearnedLimits,
    readonly accountId: () => Promise<string>,
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {}

  /** A ledger that cannot be written must not cost the user an answer. */
  async record(fields: Unstamped<LedgerRecord>): Promise<void> {
    const record = { at: this.clock.now(), ...fields };
    await this.ledger.append(record).catch((error: unknown) => {
      this.log.warn(`Could not record usage: ${messageOf(error)}`);
    });
    for (const listener of this.listeners) listener(record);
  }

  onRecord(listener: (record: LedgerRecord) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** This account's requests to a model, from any process. Those that were rejected have no usage. */
  async attempts(model: string, since: number): Promise<RecordOf<'request'>[]> {
    const account = await this.accountId();
    return (await this.requests(since)).filter(
      (request) => request.account === account && request.model === model,
    );
  }

  async quotas(model: string): Promise<KnownQuota[]> {
    const { quotas } = await this.learned.about(model);
    const now = this.clock.now();
    return Promise.all(
      quotas.map(async ({ metric, per, limit }) => {
        const attempts = await this.attempts(model, per === 'minute' ? now - MINUTE_MS : quotaDayStart(now));
        const used = sum(attempts, ({ usage }) => (!usage ? 0 : metric === 'tokens' ? usage.input : 1));
        // Other programs share the quota, so the server may know that it is spent when our own records do not.
        const last = attempts.at(-1)?.quota;
        const spent = per === 'day' && last?.per === per && last.metric === metric;
        return { model, metric, per, limit, used: spent ? Math.max(used, limit) : used };
      }),
    );
  }

  /** What all requests, or one chat's, have cost, as far as their prices are known. */
  async spentSince(since: number, chat?: string): Promise<number> {
    const requests = await this.requests(since);
    return sum(requests, (request) => (!chat || request.chat === chat ? (request.costUsd ?? 0) : 0));
  }

  private async requests(since: number): Promise<RecordOf<'request'>[]> {
    const records = await this.ledger.read(since).catch((error: unknown): readonly LedgerRecord[] => {
      this.log.warn(`Could not read usage: ${messageOf(error)}`);
      return [];
    });
    return records.filter((record) => record.kind === 'request');
  }
}
