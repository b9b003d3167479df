import * as l10n from '@vscode/l10n';
import { Catalogue } from '../models/catalogue';
import { LearnedLimits } from '../models/learned-limits';
import { limitsOf, type Limits } from '../models/limits';
import { costOf, priceOf } from '../models/prices';
import type { Account } from '../ports';
import type { Ports } from '../services';
import type { Host, KnownQuota, LedgerRecord, ModelInfo, RecordOf, Tier, Usage } from '../types';
import { formatUsd, messageOf, sum } from '../util';
import { quotaDayStart } from './quota-day';

export const MINUTE_MS = 60_000;

/** Says what requests of these sizes cost: 0 on the free tier, and undefined when the price is unknown. */
export type Pricer = (
  model: string,
  usage: Pick<Usage, 'input' | 'output'> & Partial<Usage>,
) => number | undefined;

/** Knows the account in use: its models, limits, quotas and prices, and what it has spent. */
export class Accountant {
  private readonly catalogue: Catalogue;
  private readonly lessonsByAccount = new Map<string, LearnedLimits>();
  private readonly listeners = new Set<(record: LedgerRecord) => void>();
  /** The user agreed to spend this much on that day. */
  private allowance?: { day: number; usd: number };

  constructor(private readonly ports: Ports) {
    this.catalogue = new Catalogue(ports.model, ports.clock);
  }

  account(): Promise<Account | undefined> {
    return this.ports.model.account();
  }

  async lessons(): Promise<LearnedLimits> {
    const id = await this.accountId();
    const { memory, clock, log } = this.ports;
    const lessons = this.lessonsByAccount.get(id) ?? new LearnedLimits(id, memory, clock, log);
    this.lessonsByAccount.set(id, lessons);
    return lessons;
  }

  async accountId(): Promise<string> {
    return (await this.account())?.id ?? 'signed-out';
  }

  async models(): Promise<ModelInfo[]> {
    return this.catalogue.models((await this.account())?.id, this.ports.settings().prices);
  }

  async model(id: string): Promise<ModelInfo> {
    return this.catalogue.model(id, (await this.account())?.id, this.ports.settings().prices);
  }

  async limits(model: string): Promise<Limits> {
    const lessons = await this.lessons();
    return limitsOf(
      await this.model(model),
      await lessons.about(model),
      this.ports.settings().maxContextTokens,
    );
  }

  async tier(): Promise<Tier | undefined> {
    return this.ports.settings().tier ?? (await this.lessons()).tier();
  }

  async pricer(): Promise<Pricer> {
    const free = (await this.tier()) === 'free';
    const { prices } = this.ports.settings();
    return (model, usage) => {
      if (free) return 0;
      const price = priceOf(model, usage.input, prices);
      return price && costOf({ cached: 0, thinking: 0, ...usage }, price);
    };
  }

  /** This account's requests to a model, from any process. Those that were rejected have no usage. */
  async attempts(model: string, since: number): Promise<RecordOf<'request'>[]> {
    const account = await this.accountId();
    return (await this.requests(since)).filter(
      (request) => request.account === account && request.model === model,
    );
  }

  /**
   * Whether a change of model could cost more. Moving to an unknown price may. Moving from one does not ask,
   * or a retired model, which has no price, would have no fallback.
   */
  async mayCostMore(model: string, than: string): Promise<boolean> {
    const [price, present] = [model, than].map((id) => priceOf(id, 0, this.ports.settings().prices));
    if (!present || (await this.tier()) === 'free') return false;
    return !price || price.input > present.input || price.output > present.output;
  }

  /** The model that the next question would go to unasked: the chosen one, or a fallback while that cannot answer. */
  async nextModel(): Promise<string> {
    const { model, fallbackModels } = this.ports.settings();
    const lessons = await this.lessons();
    for (const id of [model, ...fallbackModels]) {
      if (!(await lessons.about(id)).unavailable && !(await this.mayCostMore(id, model))) return id;
    }
    return model;
  }

  async quotas(model: string): Promise<KnownQuota[]> {
    const { quotas } = await (await this.lessons()).about(model);
    const now = this.ports.clock.now();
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

  /** What a chat's requests have cost, as far as their prices are known. */
  async spentOn(chat: string, since: number): Promise<number> {
    return sum(await this.requests(since), (request) => (request.chat === chat ? (request.costUsd ?? 0) : 0));
  }

  /** What may still be spent today without asking. */
  async leftToday(): Promise<number> {
    const { spent, cap } = await this.today();
    return cap - spent;
  }

  /** Asks before the daily cap is passed. A yes allows this send and as much again as the cap. */
  async clearDailyCap(
    costUsd: number | undefined,
    confirm: Host['confirm'],
    signal: AbortSignal,
  ): Promise<boolean> {
    const { day, spent, cap } = await this.today();
    if (costUsd === 0 || spent + (costUsd ?? 0) <= cap) return true;
    const { dailyCapUsd } = this.ports.settings();
    const text = l10n.t(
      'Today has cost about {0}. With this request it would be about {1}, above your daily cap of {2}.',
      formatUsd(spent),
      formatUsd(spent + (costUsd ?? 0)),
      formatUsd(dailyCapUsd),
    );
    if ((await confirm({ kind: 'dailyCap', text, costUsd: costUsd ?? 0 }, signal)) === 'no') return false;
    this.allowance = { day, usd: spent + (costUsd ?? 0) + dailyCapUsd };
    return true;
  }

  /** A ledger that cannot be written must not cost the user an answer. */
  async record(record: LedgerRecord): Promise<void> {
    await this.ports.ledger.append(record).catch((error: unknown) => {
      this.ports.log.warn(`Could not record usage: ${messageOf(error)}`);
    });
    for (const listener of this.listeners) listener(record);
  }

  onRecord(listener: (record: LedgerRecord) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private async today(): Promise<{ day: number; spent: number; cap: number }> {
    const day = new Date(this.ports.clock.now()).setHours(0, 0, 0, 0);
    const spent = sum(await this.requests(day), (request) => request.costUsd ?? 0);
    const allowed = this.allowance?.day === day ? this.allowance.usd : 0;
    return { day, spent, cap: Math.max(this.ports.settings().dailyCapUsd, allowed) };
  }

  private async requests(since: number): Promise<RecordOf<'request'>[]> {
    const records = await this.ports.ledger.read(since).catch((error: unknown): readonly LedgerRecord[] => {
      this.ports.log.warn(`Could not read usage: ${messageOf(error)}`);
      return [];
    });
    return records.filter((record) => record.kind === 'request');
  }
}
