import * as l10n from '@vscode/l10n';
import type { Limits } from '../models/limits';
import type { ModelOutcome, ModelRequest } from '../ports';
import type { Ports } from '../services';
import { countableText, type Failure, type KnownQuota, type Part, type Usage } from '../types';
import type { Accountant } from '../usage/accountant';
import { nextQuotaReset } from '../usage/quota-day';
import { sum } from '../util';
import type { Call, Fitted } from './call';
import { shortReason } from './messages';
import { Pacer } from './pacer';

/** How long a model that cannot answer is passed over. The cause may be mended sooner than it would lapse. */
const OUT_OF_QUOTA_MS = 3_600_000;
const MISSING_MS = 10 * 60_000;

/** A count below this share of ours is no count of the request, and anchoring on it would hide a full window. */
const LEAST_CREDIBLE_SHARE = 0.25;

export function expectedTokens({ counted, thoughts }: Fitted, limits: Limits): number {
  return Math.round(counted * limits.scale + thoughts);
}

/** Makes one attempt: waits its turn, sends, records what it used, and learns from the reply. */
export class Courier {
  private readonly pacer: Pacer;

  constructor(
    private readonly ports: Ports,
    private readonly accountant: Accountant,
  ) {
    this.pacer = new Pacer(accountant, ports.clock);
  }

  async deliver<F extends Fitted>(
    call: Call<F>,
    fitted: F,
    request: ModelRequest,
    limits: Limits,
  ): Promise<{ outcome: ModelOutcome; costUsd?: number }> {
    const { model } = request;
    const tokens = expectedTokens(fitted, limits);
    const label = l10n.t('Waiting for the per-minute quota of {0}', model);
    const onWait = (until: number) => call.witness.show({ kind: 'waiting', label, until });
    const leave = await this.pacer.admit(model, tokens, onWait, call.signal);
    try {
      call.signal.throwIfAborted();
      call.onStart?.(fitted, limits);
      const given = await this.ports.model.generate(request, (part) => call.onPart?.(part), call.signal);
      const credible = given.usage && given.usage.input >= fitted.counted * LEAST_CREDIBLE_SHARE;
      const outcome = credible ? given : { ...given, usage: undefined };
      const failure = outcome.kind === 'failed' ? outcome.failure : undefined;
      const result = failure
        ? `${failure.kind} (${failure.status ?? 'no status'}): ${failure.message}`
        : outcome.kind;
      this.ports.log.info(
        `${call.purpose} request to ${model}, ${tokens} of ${limits.budget.tokens} tokens: ${result}`,
      );
      if (failure?.kind === 'signedOut') return { outcome };

      await this.learn(outcome, fitted, limits);
      // A request that was stopped or cut is billed all the same.
      const billed = !failure || failure.kind === 'stream' || outcome.parts.length > 0;
      const usage = outcome.usage ?? (billed ? await this.estimate(tokens, outcome.parts) : undefined);
      const costUsd = usage && (await this.accountant.pricer())(model, usage);
      await this.accountant.record({
        kind: 'request',
        at: this.ports.clock.now(),
        chat: call.chat,
        account: await this.accountant.accountId(),
        model,
        purpose: call.purpose,
        outcome: failure?.kind ?? outcome.kind,
        tokens,
        budget: limits.budget.tokens,
        usage,
        estimated: (usage && !outcome.usage) || undefined,
        costUsd,
        free: (await this.accountant.tier()) === 'free' || undefined,
        quota: failure && 'quota' in failure ? failure.quota : undefined,
        leftOutTokens: fitted.leftOutTokens,
      });
      return { outcome, costUsd };
    } finally {
      leave();
    }
  }

  private async estimate(input: number, parts: Part[]): Promise<Usage> {
    const counts = await this.ports.library.count(parts.map(countableText));
    return { input, cached: 0, output: sum(counts, (count) => count), thinking: 0 };
  }

  private async learn(outcome: ModelOutcome, fitted: Fitted, limits: Limits): Promise<void> {
    const lessons = await this.accountant.lessons();
    const { model } = limits;
    const failure = outcome.kind === 'failed' ? outcome.failure : undefined;
    const stated = outcome.usage?.input ?? (failure?.kind === 'overflow' ? failure.tokens : undefined);
    if (stated !== undefined) await lessons.learnCount(model, stated - fitted.thoughts, fitted.counted);
    if (!failure) {
      if ((await lessons.about(model)).unavailable)
        await lessons.update(model, () => ({ unavailable: undefined }));
      // An answer beyond the day's quota shows that the quota has been raised.
      const isSpent = ({ per, used, limit }: KnownQuota) => per === 'day' && used >= limit;
      if ((await this.accountant.quotas(model)).some(isSpent))
        await lessons.update(model, ({ quotas }) => ({ quotas: quotas.filter(({ per }) => per !== 'day') }));
      return;
    }

    if (failure.kind === 'overflow' && failure.limit && failure.limit < limits.budget.window) {
      await lessons.learnWindow(model, failure.limit);
    }
    if ('tier' in failure && failure.tier) await lessons.learnTier(failure.tier);
    if ('quota' in failure && failure.quota?.limit) {
      await lessons.learnQuota(model, { ...failure.quota, limit: failure.quota.limit });
    }
    if ('otherQuotas' in failure) {
      for (const quota of failure.otherQuotas ?? []) await lessons.learnQuota(model, quota);
    }
    const expiresAt = this.unavailableUntil(failure);
    if (expiresAt)
      await lessons.update(model, () => ({ unavailable: { reason: shortReason(failure), expiresAt } }));
  }

  private unavailableUntil({ kind }: Failure): number | undefined {
    const now = this.ports.clock.now();
    if (kind === 'dailyQuota') return Math.min(nextQuotaReset(now), now + OUT_OF_QUOTA_MS);
    return kind === 'noQuota' || kind === 'modelNotFound' ? now + MISSING_MS : undefined;
  }
}
