import * as l10n from '@vscode/l10n';
import type { Transcript } from '../transcript/transcript';
import type { Confirmation, Consent, Host, Settings } from '../types';
import type { DailyCap } from '../usage/daily-cap';
import type { SendCost } from '../usage/send-cost';
import { formatUsd, LeewayError } from '../util';

/** Tool steps may raise a cost that the user has confirmed by this factor. */
const CONFIRMED_FACTOR = 1.5;

/** Asks the user before one chat spends much. Each method rejects with the reason if the answer is no. */
export class CostConsent {
  constructor(
    private readonly transcript: Transcript,
    private readonly host: Pick<Host, 'confirm'>,
    private readonly dailyCap: DailyCap,
    private readonly settings: () => Settings,
  ) {}

  /** Gives the most that the send may spend. */
  async confirmCost(costUsd: number | undefined, signal: AbortSignal): Promise<number> {
    const { confirmAboveUsd } = this.settings();
    const isHigh = costUsd !== undefined && costUsd > confirmAboveUsd;
    if (isHigh && !this.transcript.consented) {
      const cost = formatUsd(costUsd);
      const text = l10n.t(
        'This would cost about {0}, above the {1} at which Leeway asks first.',
        cost,
        formatUsd(confirmAboveUsd),
      );
      if ((await this.ask({ kind: 'cost', text, costUsd }, signal)) === 'no')
        throw new LeewayError(l10n.t('Nothing was sent: the cost of about {0} was not confirmed.', cost));
    }
    await this.dailyCap.confirm(costUsd, (question) => this.ask(question, signal));
    if (this.transcript.consented) return Infinity;
    return isHigh ? costUsd * CONFIRMED_FACTOR : confirmAboveUsd;
  }

  /** Findings can be far longer than was estimated, so Read everything asks again as it passes either limit. */
  async confirmOverrun(cost: SendCost, signal: AbortSignal): Promise<void> {
    const { usd: costUsd = 0, allowedUsd, lastUsd } = cost;
    const ask = async (question: Confirmation) => {
      const consent = await this.ask(question, signal);
      if (consent !== 'no') return consent;
      throw new LeewayError(
        l10n.t('The reading is paused after about {0}. Asking again goes on from there.', formatUsd(costUsd)),
      );
    };
    if (costUsd > allowedUsd) {
      const text = l10n.t(
        'The reading has cost about {0}, more than expected. Going on may cost as much again.',
        formatUsd(costUsd),
      );
      cost.allowedUsd = (await ask({ kind: 'cost', text, costUsd })) === 'always' ? Infinity : 2 * costUsd;
    }
    await this.dailyCap.confirm(lastUsd, ask);
  }

  /** The most that may be spent now with no question. */
  async unaskedUsd(): Promise<number> {
    return Math.min(this.settings().confirmAboveUsd, await this.dailyCap.leftToday());
  }

  private async ask(question: Confirmation, signal: AbortSignal): Promise<Consent> {
    const consent = await this.host.confirm(question, signal);
    signal.throwIfAborted();
    if (consent === 'always' && question.kind === 'cost') await this.transcript.append([{ kind: 'consent' }]);
    return consent;
  }
}
