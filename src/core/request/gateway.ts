import * as l10n from '@vscode/l10n';
import type { Limits } from '../models/limits';
import type { Ports } from '../services';
import { mediaBytesOf, type Failure, type Notice } from '../types';
import type { Accountant } from '../usage/accountant';
import { sum } from '../util';
import type { Call, CallResult, Fitted } from './call';
import { Courier, expectedTokens } from './courier';
import { Fallbacks } from './fallback';
import { describeFailure, getTokenLimitErrorMessage, shortReason } from './messages';
import type { Audience } from './messages-tips';
import { TokenErrorRetryHandler, type Attempt } from './retry-handler';

type Overflow = Omit<Parameters<typeof getTokenLimitErrorMessage>[0], 'remedy' | 'audience'>;

type Rejection = Attempt & { failure: Failure; overflow?: Overflow };

/** A call's dealings with one model. A change of model starts a new one. */
interface Leg {
  model: string;
  handler: TokenErrorRetryHandler;
  squeeze: Partial<Pick<Limits, 'atMost' | 'mediaBytes'>>;
  plainConfig: boolean;
  /** The last attempt, if it was too large. The next must be smaller. */
  rejected?: Rejection;
}

/**
 * The one path of every model call.
 *
 *     fit ─▶ pace ─▶ send ─▶ replied, or stopped
 *      ▲               │
 *      ├─ shrink, wait, back off, repair ◀─ failure ─▶ failed, with its cause
 *      └─ another model ◀───────────────────┘
 */
export class Gateway {
  private readonly courier: Courier;

  constructor(
    private readonly ports: Ports,
    private readonly accountant: Accountant,
  ) {
    this.courier = new Courier(ports, accountant);
  }

  async audience(): Promise<Audience> {
    const account = await this.accountant.account();
    return { auth: account?.auth, project: account?.project, tier: await this.accountant.tier() };
  }

  /** Rejects only with what the call's own functions throw. */
  async send<F extends Fitted>(call: Call<F>): Promise<CallResult<F>> {
    try {
      return await this.run(call);
    } catch (error) {
      if (call.signal.aborted) return { kind: 'stopped' };
      throw error;
    }
  }

  private async run<F extends Fitted>(call: Call<F>): Promise<CallResult<F>> {
    const configured = call.optional ? [] : this.ports.settings().fallbackModels;
    const fallbacks = new Fallbacks(call.model, configured, this.accountant, call.witness, call.signal);
    let leg = this.startLeg(call, await this.firstModel(call, fallbacks));
    let survived: Overflow | undefined;

    for (let retries = 0; ; retries++) {
      const limits = { ...(await this.accountant.limits(leg.model)), ...leg.squeeze };
      const { rejected } = leg;
      const fitted = await call.fit(limits).catch(async (error: unknown) => {
        if (rejected?.overflow && !call.signal.aborted)
          await call.witness.tell(await this.tooLong(rejected.overflow, { kind: 'none' }));
        throw error;
      });
      const attempt = sizeOf(fitted, limits);
      if (rejected) {
        if (!isSmaller(attempt, rejected)) return this.fail(rejected, leg.model, retries - 1, fitted);
        // Only now is it certain that there will be a retry.
        await call.witness.tell(await this.shrinking(rejected));
        leg = { ...leg, rejected: undefined };
      }
      await call.commit?.(fitted);

      const plain = leg.plainConfig ? { thinking: undefined, maxOutputTokens: undefined } : {};
      const request = { ...fitted.request, ...plain, model: leg.model };
      const { outcome, costUsd } = await this.courier.deliver(call, fitted, request, limits);
      const sent = { model: leg.model, fitted, reply: outcome, costUsd };
      if (outcome.kind === 'stopped') {
        await call.onPartial?.(sent, 'stopped');
        return { kind: 'stopped' };
      }
      if (outcome.kind !== 'failed') {
        if (survived) await this.recordRecovery(call, survived, limits);
        return { kind: 'replied', truncated: outcome.kind === 'truncated', ...sent };
      }

      const { failure } = outcome;
      const overflow = overflowOf(failure, attempt, limits);
      const mayRetry = outcome.parts.length === 0 || ((await call.onPartial?.(sent, failure)) ?? true);
      const next = mayRetry
        ? await this.recover(call, leg, { ...attempt, failure, overflow }, fallbacks)
        : undefined;
      if (!next) return this.fail({ failure, overflow }, leg.model, retries, fitted);
      survived ??= overflow;
      leg = next;
    }
  }

  /** Applies the remedy, and gives the leg for the next attempt; none if nothing is left to try. */
  private async recover<F extends Fitted>(
    call: Call<F>,
    leg: Leg,
    failed: Rejection,
    fallbacks: Fallbacks,
  ): Promise<Leg | undefined> {
    const { failure, overflow } = failed;
    const { witness } = call;
    if (failure.kind === 'overflow' && overflow) {
      const { window } = await this.accountant.model(leg.model);
      const model = await fallbacks.next((other) => other.window > window);
      if (model) {
        await witness.tell(await this.tooLong(overflow, { kind: 'switch', model }));
        return this.startLeg(call, model);
      }
    }

    const remedy = leg.handler.remedyFor(failure, failed);
    switch (remedy.kind) {
      case 'shrink':
        return { ...leg, squeeze: { ...leg.squeeze, atMost: remedy.atMost }, rejected: failed };
      case 'dropMedia':
        return { ...leg, squeeze: { ...leg.squeeze, mediaBytes: remedy.mediaBytes }, rejected: failed };
      case 'wait': {
        // The pacer does the waiting, so that every other request to this model waits too.
        const quietUntil = this.ports.clock.now() + remedy.ms;
        await (await this.accountant.lessons()).update(leg.model, () => ({ quietUntil }));
        return leg;
      }
      case 'backOff': {
        const label = l10n.t('{0} {1}. Trying again', leg.model, shortReason(failure));
        witness.show({ kind: 'waiting', label, until: this.ports.clock.now() + remedy.ms });
        await this.ports.clock.sleep(remedy.ms, call.signal);
        return leg;
      }
      case 'repair':
        await call.repair?.();
        return call.repair && leg;
      case 'plainConfig':
        await witness.tell({
          level: 'info',
          text: l10n.t(
            '{0} rejected the request’s options, so Leeway is trying with its defaults.',
            leg.model,
          ),
        });
        return { ...leg, plainConfig: true };
      case 'fallBack': {
        const model = await fallbacks.next();
        if (!model) return undefined;
        await witness.tell(switchNotice(leg.model, shortReason(failure), model));
        return this.startLeg(call, model);
      }
      case 'stop':
        return undefined;
    }
  }

  /** A model that is known to be unavailable is passed over, but only if another can stand in. */
  private async firstModel<F extends Fitted>(call: Call<F>, fallbacks: Fallbacks): Promise<string> {
    const { unavailable } = await (await this.accountant.lessons()).about(call.model);
    const model = unavailable && (await fallbacks.next());
    if (!model) return call.model;
    await call.witness.tell(switchNotice(call.model, unavailable.reason, model));
    return model;
  }

  private startLeg<F extends Fitted>(call: Call<F>, model: string): Leg {
    const { clock, log } = this.ports;
    const retry = { ...this.ports.settings().retry, ...(call.optional ? { maxRetries: 0 } : {}) };
    const handler = new TokenErrorRetryHandler(retry, () => clock.random(), log);
    return { model, handler, squeeze: {}, plainConfig: false };
  }

  private async tooLong(
    overflow: Overflow,
    remedy: Parameters<typeof getTokenLimitErrorMessage>[0]['remedy'],
  ): Promise<Notice> {
    return getTokenLimitErrorMessage({ ...overflow, remedy, audience: await this.audience() });
  }

  private async shrinking({ overflow }: Rejection): Promise<Notice> {
    if (overflow) return this.tooLong(overflow, { kind: 'compress' });
    return {
      level: 'warning',
      text: l10n.t('The request was too large, so Leeway is trying a smaller one.'),
    };
  }

  private async fail<F extends Fitted>(
    { failure, overflow }: { failure: Failure; overflow?: Overflow },
    model: string,
    retries: number,
    fitted: F,
  ): Promise<CallResult<F>> {
    const now = this.ports.clock.now();
    const described = failure.kind === 'overflow' ? { ...failure, tokens: overflow?.tokens } : failure;
    const notice = describeFailure(described, { model, retries, now, audience: await this.audience() });
    return { kind: 'failed', notice, failure, fitted };
  }

  private recordRecovery<F extends Fitted>(call: Call<F>, overflow: Overflow, limits: Limits): Promise<void> {
    return this.accountant.record({
      kind: 'overflow',
      at: this.ports.clock.now(),
      chat: call.chat,
      how: 'recovered',
      tokens: overflow.tokens,
      limit: overflow.limit ?? limits.budget.tokens,
    });
  }
}

function sizeOf(fitted: Fitted, limits: Limits): Attempt {
  return {
    counted: fitted.counted + Math.round(fitted.thoughts / limits.scale),
    tokens: expectedTokens(fitted, limits),
    mediaBytes: sum(fitted.request.contents, ({ parts }) => mediaBytesOf(parts)),
  };
}

/** Fewer bytes of media are no answer to a rejection that was about tokens. */
function isSmaller(attempt: Attempt, rejected: Rejection): boolean {
  return (
    attempt.counted < rejected.counted || (!rejected.overflow && attempt.mediaBytes < rejected.mediaBytes)
  );
}

/** The figures of a rejection that was about the request's tokens. */
function overflowOf(failure: Failure, attempt: Attempt, { budget }: Limits): Overflow | undefined {
  if (failure.kind === 'overflow') {
    const bound = failure.limit !== undefined && failure.limit < budget.window ? 'enforced' : 'window';
    return { tokens: failure.tokens ?? attempt.tokens, limit: failure.limit, bound };
  }
  if (failure.kind !== 'rateLimit' || failure.quota?.metric !== 'tokens') return undefined;
  const tokens = failure.tokens ?? attempt.tokens;
  const { limit = Infinity } = failure.quota;
  return tokens > limit ? { tokens, limit, bound: 'quota' } : undefined;
}

function switchNotice(from: string, reason: string, to: string): Notice {
  return {
    level: 'warning',
    text: l10n.t('{0} {1}, so Leeway is switching to {2}.', from, reason, to),
    detail: l10n.t('It returns to your chosen model as soon as it can.'),
  };
}
