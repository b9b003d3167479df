import * as z from 'zod';
import type { Account, Clock, KeyValueStore, Logger } from '../ports';
import type { Settings, Tier } from '../types';
import { DEFAULT_SETTINGS } from '../types';
import { messageOf } from '../util';
import { costOfUsage, type Pricer, type Pricing } from './pricing';
import type { UsageLedger } from './usage-ledger';

const DAY_MS = 24 * 3_600_000;

/** Billing may be enabled at any time, so even the user's word that an account is free is asked for again. */
const LIFETIME_MS = { free: 30 * DAY_MS, paid: DAY_MS };

const CAP_KEY = 'dailyCapUsd';

const storedTierSchema = z.object({ tier: z.enum(['free', 'paid']), at: z.number() });

interface BillingPorts {
  model: { account(): Promise<Account | undefined> };
  sharedMemory: KeyValueStore;
  clock: Clock;
  log: Logger;
  settings: () => Settings;
}

/** Whether the account in use is charged, and at what prices. The editor and the CLI share what is settled. */
export class Billing {
  /** What could not be stored still holds for this process. */
  private readonly unsaved = new Map<string, unknown>();

  constructor(
    private readonly ports: BillingPorts,
    private readonly ledger: UsageLedger,
  ) {}

  async pricing(): Promise<Pricing> {
    const { tier, prices } = this.ports.settings();
    const stored = await this.storedTier();
    // The server's word that the account is charged outranks a setting that may be out of date.
    if (stored === 'paid') return { tier: stored, prices };
    const isVertex = (await this.ports.model.account())?.auth === 'vertex';
    return { tier: tier ?? (isVertex ? 'paid' : stored), prices };
  }

  async pricer(): Promise<Pricer> {
    const pricing = await this.pricing();
    return (model, usage) => costOfUsage(pricing, model, usage);
  }

  /** The user says that the account is on the free tier. */
  async declareFree(): Promise<void> {
    await this.storeTier('free');
    await this.recordTier('free', await this.ledger.accountId());
  }

  /**
   * A quota error named the tier. "Free" corrects the costs assumed so far, but says nothing of the next request,
   * since running into that quota is what makes people enable billing.
   */
  async noteStatedTier(tier: Tier, account: string): Promise<void> {
    if (tier === 'paid' || (await this.storedTier(account)) === 'paid')
      await this.storeTier(tier === 'paid' ? tier : undefined, account);
    await this.recordTier(tier, account);
  }

  forgetTier(): Promise<void> {
    return this.storeTier(undefined);
  }

  private recordTier(tier: Tier, account: string): Promise<void> {
    return this.ledger.record({ kind: 'tier', account, tier });
  }

  private async storedTier(account?: string): Promise<Tier | undefined> {
    const key = `${account ?? (await this.ledger.accountId())}/billing`;
    const stored = storedTierSchema.safeParse(
      this.unsaved.get(key) ?? (await this.ports.sharedMemory.get(key)),
    ).data;
    return stored && Math.abs(this.ports.clock.now() - stored.at) < LIFETIME_MS[stored.tier]
      ? stored.tier
      : undefined;
  }

  private async storeTier(tier: Tier | undefined, account?: string): Promise<void> {
    const key = `${account ?? (await this.ledger.accountId())}/billing`;
    const value = { tier, at: this.ports.clock.now() };
    try {
      await this.ports.sharedMemory.set(key, value);
      this.unsaved.delete(key);
    } catch (error) {
      this.unsaved.set(key, value);
      this.ports.log.warn(`Could not store the tier: ${messageOf(error)}`);
    }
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
