import * as z from 'zod';
import type { AccountMemory } from '../models/account-memory';
import type { LearnedLimits } from '../models/learned-limits';
import type { Account, Clock, KeyValueStore } from '../ports';
import { DEFAULT_SETTINGS, type Settings, type Tier } from '../types';
import { costOfUsage, type Pricer, type Pricing } from './pricing';
import type { UsageLedger } from './usage-ledger';

/** Billing may be enabled at any time, so the user's statement that an account is free expires. */
const FREE_LIFETIME_MS = 30 * 24 * 3_600_000;

const TIER_KEY = 'billing';
const CAP_KEY = 'dailyCapUsd';

const storedTierSchema = z.object({
  tier: z.enum(['free', 'paid']),
  by: z.enum(['user', 'server']),
  at: z.number(),
});

type StoredTier = z.infer<typeof storedTierSchema>;

interface BillingPorts {
  model: { account(): Promise<Account | undefined> };
  clock: Clock;
  settings: () => Settings;
}

/** Whether the account in use is charged, and at what prices. The editor and the CLI share what is settled. */
export class Billing {
  constructor(
    private readonly ports: BillingPorts,
    private readonly memory: AccountMemory,
    private readonly ledger: UsageLedger,
    private readonly learned: Pick<LearnedLimits, 'aliases'>,
  ) {}

  async pricing(): Promise<Pricing> {
    const { tier, prices } = this.ports.settings();
    const [stored, aliases] = await Promise.all([this.stored(), this.learned.aliases()]);
    // A paid tier that the server reported overrides the setting, which may be out of date.
    if (stored?.by === 'server') return { tier: 'paid', prices, aliases };
    const isVertex = (await this.ports.model.account())?.auth === 'vertex';
    return { tier: tier ?? (isVertex ? 'paid' : stored?.tier), prices, aliases };
  }

  async pricer(): Promise<Pricer> {
    const pricing = await this.pricing();
    return (model, usage) => costOfUsage(pricing, model, usage);
  }

  /** The user says which tier the account is on. */
  async declareTier(tier: Tier): Promise<void> {
    await this.store({ tier, by: 'user' });
    await this.recordTier(tier, 'user');
  }

  /**
   * A quota error named the tier. "Free" corrects the costs shown so far, but says nothing of the next request,
   * since running into that quota is what makes people enable billing.
   */
  async noteStatedTier(tier: Tier): Promise<void> {
    const stored = await this.stored();
    if (tier === 'paid' && stored?.tier !== 'paid') await this.store({ tier, by: 'server' });
    if (tier === 'free' && stored?.tier === 'paid') await this.forgetTier();
    await this.recordTier(tier, 'server');
  }

  forgetTier(): Promise<void> {
    return this.store({});
  }

  private async recordTier(tier: Tier, by: StoredTier['by']): Promise<void> {
    await this.ledger.record({ kind: 'tier', account: await this.ledger.accountId(), tier, by });
  }

  private async stored(): Promise<StoredTier | undefined> {
    const stored = storedTierSchema.safeParse(await this.memory.get(TIER_KEY)).data;
    const hasLapsed =
      stored?.tier === 'free' && Math.abs(this.ports.clock.now() - stored.at) > FREE_LIFETIME_MS;
    return hasLapsed ? undefined : stored;
  }

  private store(fields: Partial<StoredTier>): Promise<void> {
    return this.memory.set(TIER_KEY, { ...fields, at: this.ports.clock.now() });
  }
}

/** The editor leaves its daily cap where the CLI finds it, so that there is one. */
export function shareDailyCap(sharedMemory: KeyValueStore, usd: number): Promise<void> {
  return sharedMemory.set(CAP_KEY, usd);
}

export async function sharedDailyCap(sharedMemory: KeyValueStore): Promise<number> {
  return z
    .number()
    .nonnegative()
    .catch(DEFAULT_SETTINGS.dailyCapUsd)
    .parse(await sharedMemory.get(CAP_KEY));
}
