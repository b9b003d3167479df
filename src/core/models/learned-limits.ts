import * as z from 'zod';
import type { Clock } from '../ports';
import type { Quota, Tier } from '../types';
import { Queue } from '../util';
import type { AccountMemory } from './account-memory';
import { withSample, type CountSample } from './calibration';

const ENFORCED_LIFETIME_MS = 10 * 60_000;
const QUOTA_LIFETIME_MS = 24 * 3_600_000;

const REFUSED_MEDIA_LIFETIME_MS = 30 * QUOTA_LIFETIME_MS;
const MOST_REFUSALS = 200;

/** A field or an item of media that the model does not take, and the server's words for it. */
const refusalSchema = z.object({ key: z.string(), message: z.string(), expiresAt: z.number() });

const modelSchema = z.object({
  savedAt: z.number().optional(),
  enforced: z.object({ limit: z.number(), expiresAt: z.number() }).optional(),
  quotas: z
    .array(
      z.object({
        metric: z.enum(['tokens', 'requests']),
        per: z.enum(['minute', 'day']),
        limit: z.number(),
        expiresAt: z.number(),
      }),
    )
    .default([]),
  enforcedOutput: z.object({ limit: z.number(), expiresAt: z.number() }).optional(),
  refusals: z.array(refusalSchema).optional(),
  counts: z.array(z.object({ server: z.number().positive(), local: z.number().positive() })).optional(),

  /** The server asked for no request before this time. */
  quietUntil: z.number().optional(),
  /** The model cannot answer for now. Format 1 did not store the `kind`. */
  unavailable: z
    .object({ kind: z.enum(['dailyQuota', 'noQuota', 'modelNotFound']).optional(), expiresAt: z.number() })
    .optional(),
});

const tierSchema = z.object({ tier: z.enum(['free', 'paid']), expiresAt: z.number() });

const aliasesSchema = z.record(z.string(), z.string());

export type Refusal = z.infer<typeof refusalSchema>;
export type LearnedModelLimits = z.infer<typeof modelSchema>;
export type Unavailable = NonNullable<LearnedModelLimits['unavailable']>;

/** What the server's replies have taught about the account in use. Limits expire, so that a stray error does no lasting harm. */
export class LearnedLimits {
  private readonly changes = new Queue();

  constructor(
    private readonly memory: AccountMemory,
    private readonly clock: Clock,
  ) {}

  async about(model: string): Promise<LearnedModelLimits> {
    const known = modelSchema.safeParse(await this.memory.get(`model/${model}`)).data ?? { quotas: [] };
    const holds = (fact?: { expiresAt: number }) => fact !== undefined && fact.expiresAt > this.clock.now();
    // A save time in the future means that the clock was put back, and these would then expire too late.
    if ((known.savedAt ?? 0) > this.clock.now())
      known.quietUntil = known.enforced = known.unavailable = undefined;
    return {
      ...known,
      enforced: holds(known.enforced) ? known.enforced : undefined,
      unavailable: holds(known.unavailable) ? known.unavailable : undefined,
      enforcedOutput: holds(known.enforcedOutput) ? known.enforcedOutput : undefined,
      refusals: known.refusals?.filter(holds),
      quotas: known.quotas.filter(holds),
    };
  }

  async tier(): Promise<Tier | undefined> {
    const known = tierSchema.safeParse(await this.memory.get('tier')).data;
    return known && known.expiresAt > this.clock.now() ? known.tier : undefined;
  }

  /** The model that last answered under each name that is not its own. */
  async aliases(): Promise<Record<string, string>> {
    return aliasesSchema.safeParse(await this.memory.get('aliases')).data ?? {};
  }

  async learnAlias(alias: string, model: string): Promise<void> {
    const known = await this.aliases();
    if ((known[alias] ?? alias) !== model) await this.memory.set('aliases', { ...known, [alias]: model });
  }

  learnTier(tier: Tier): Promise<void> {
    return this.memory.set('tier', { tier, expiresAt: this.clock.now() + QUOTA_LIFETIME_MS });
  }

  learnWindow(model: string, limit: number): Promise<void> {
    return this.update(model, () => ({
      enforced: { limit, expiresAt: this.clock.now() + ENFORCED_LIFETIME_MS },
    }));
  }

  learnQuota(model: string, quota: Required<Quota>): Promise<void> {
    return this.update(model, ({ quotas }) => ({
      quotas: [
        ...quotas.filter(({ metric, per }) => metric !== quota.metric || per !== quota.per),
        { ...quota, expiresAt: this.clock.now() + QUOTA_LIFETIME_MS },
      ],
    }));
  }

  learnOutputLimit(model: string, limit: number): Promise<void> {
    return this.update(model, () => ({
      enforcedOutput: { limit, expiresAt: this.clock.now() + QUOTA_LIFETIME_MS },
    }));
  }

  learnRefusals(model: string, keys: string[], message: string): Promise<void> {
    const added = keys.map((key) => {
      const lifetime = key.startsWith('media:') ? REFUSED_MEDIA_LIFETIME_MS : QUOTA_LIFETIME_MS;
      return { key, message, expiresAt: this.clock.now() + lifetime };
    });
    return this.update(model, ({ refusals = [] }) => ({
      refusals: [...refusals, ...added].slice(-MOST_REFUSALS),
    }));
  }

  learnCount(model: string, sample: CountSample, uncertain: number): Promise<void> {
    return this.update(model, ({ counts = [] }) => ({ counts: withSample(counts, sample, uncertain) }));
  }

  /** Forgets the limits and the tier, which billing changes. What the counts have taught still holds. */
  async forgetLimits(models: string[]): Promise<void> {
    const nothing = {
      quotas: [],
      refusals: [],
      enforcedOutput: undefined,
      enforced: undefined,
      unavailable: undefined,
      quietUntil: undefined,
    };
    for (const model of models) await this.update(model, () => nothing);
    await this.memory.set('tier', {});
  }

  /** Merges a change into what is known. Changes take turns, so that parallel requests lose none. */
  update(model: string, change: (known: LearnedModelLimits) => Partial<LearnedModelLimits>): Promise<void> {
    return this.changes.run(async () => {
      const known = await this.about(model);
      await this.memory.set(`model/${model}`, { ...known, ...change(known), savedAt: this.clock.now() });
    });
  }
}
