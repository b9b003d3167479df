import * as l10n from '@vscode/l10n';
import type { Clock } from '../ports';
import type { Confirmation, Consent, Settings } from '../types';
import { formatUsd, LeewayError } from '../util';
import type { UsageHistory } from './usage-history';

/** Holds the day's spend to the user's cap. */
export class DailyCap {
  /** The user agreed to spend this much on that day. */
  private allowance?: { day: number; usd: number };

  constructor(
    private readonly ledger: UsageHistory,
    private readonly clock: Clock,
    private readonly settings: () => Settings,
  ) {}

  /** What may still be spent today without asking. */
  async leftToday(): Promise<number> {
    const { spent, cap } = await this.today();
    return cap - spent;
  }

  /** Asks before the cap is passed, and rejects on a no. A yes allows this send and as much again as the cap. */
  async confirm(
    costUsd: number | undefined,
    ask: (question: Confirmation) => Promise<Consent>,
  ): Promise<void> {
    const { day, spent, cap } = await this.today();
    const total = spent + (costUsd ?? 0);
    if (costUsd === 0 || total <= cap) return;
    const { dailyCapUsd } = this.settings();
    const text = l10n.t(
      'Today has cost about {0}. With this request it would be about {1}, above your daily cap of {2}.',
      formatUsd(spent),
      formatUsd(total),
      formatUsd(dailyCapUsd),
    );
    if ((await ask({ kind: 'dailyCap', text, costUsd: costUsd ?? 0 })) === 'no') {
      throw new LeewayError(
        l10n.t('Nothing was sent: it would pass the daily cap of {0}.', formatUsd(dailyCapUsd)),
      );
    }
    this.allowance = { day, usd: total + dailyCapUsd };
  }

  private async today(): Promise<{ day: number; spent: number; cap: number }> {
    const day = new Date(this.clock.now()).setHours(0, 0, 0, 0);
    const allowed = this.allowance?.day === day ? this.allowance.usd : 0;
    return {
      day,
      spent: await this.ledger.spentSince(day),
      cap: Math.max(this.settings().dailyCapUsd, allowed),
    };
  }
}
