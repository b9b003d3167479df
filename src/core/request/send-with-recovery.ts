import type { Limits } from '../models/limits';
import { mediaBytesOf, toLocalTokens, type Failure, type Media } from '../types';
import { SpendingRefused } from '../usage/cost-questions';
import { phrase, sum, translate, type Wording } from '../util';
import {
  billableSizeOf,
  expectedTokens,
  RECOVERY_POLICY,
  type CallResult,
  type Fitted,
  type ModelCall,
  type RecoveryPolicy,
} from './call';
import { Fallbacks } from './fallback';
import {
  describeCause,
  describeFailure,
  describeUnavailable,
  getTokenLimitErrorMessage,
  type OverflowMessage,
} from './messages';
import { mediaKeyOf, refusedFieldOf, withoutRefused } from './refusals';
import { TokenErrorRetryHandler, type Attempt } from './retry-handler';
import { sendAttempt, type Sender } from './send-attempt';
import { findUnreadableMedia } from './unreadable-media';
import { needsVerifiedCount, verifyCount } from './verify-count';

type Overflow = Omit<OverflowMessage, 'remedy' | 'audience'>;
type Rejection = Attempt & { failure: Failure; overflow?: Overflow };

const PROBE_REPLY_TOKENS = 16;

/** What one call has tried with one model. A change of model starts a new one. */
interface ModelRetryState {
  model: string;
  handler: TokenErrorRetryHandler;
  /** What rejections have added to the model's limits. */
  tightened: Partial<Pick<Limits, 'atMost' | 'mediaBytes' | 'plainHistory'>>;
  /** The last attempt, if it was too large. The next must be smaller. */
  rejected?: Rejection;
}

export type SendRequest = <F extends Fitted>(call: ModelCall<F>) => Promise<CallResult<F>>;

/**
 * The one path of every model call. It rejects only with what the call's own functions throw, or if the spending
 * limits refuse an attempt.
 *
 *     fit ─▶ pace ─▶ reserve ─▶ send ─▶ settle ─▶ replied, or stopped
 *      ▲                                  │
 *      ├─ shrink, wait, back off, repair ◀─ failure ─▶ failed, with its cause
 *      └─ another model ◀───────────────────┘
 */
export async function sendWithRecovery<F extends Fitted>(
  call: ModelCall<F>,
  sender: Sender,
): Promise<CallResult<F>> {
  try {
    return await new RecoveryLoop(call, sender).run();
  } catch (error) {
    if (call.signal.aborted) return { kind: 'stopped' };
    throw error;
  }
}

class RecoveryLoop<F extends Fitted> {
  private readonly fallbacks: Fallbacks;
  /** The size of the last attempt, in server tokens. */
  private tokens?: number;

  constructor(
    private readonly call: ModelCall<F>,
    private readonly sender: Sender,
    private readonly policy: RecoveryPolicy = RECOVERY_POLICY[call.purpose],
  ) {
    const configured = this.policy.optional || this.policy.goesAsItIs ? [] : sender.settings().fallbackModels;
    this.fallbacks = new Fallbacks(call.model, configured, sender.catalogue, sender.learned, (model) =>
      this.confirmDearer(model),
    );
  }

  async run(): Promise<CallResult<F>> {
    const { call, sender } = this;
    let state = this.startModel(await this.firstModel());
    let survived: Overflow | undefined;

    for (let retries = 0; ; retries++) {
      const { model, rejected } = state;
      const { fitted, limits } = await this.fit(state).catch(async (error: unknown) => {
        if (rejected?.overflow && !call.signal.aborted)
          await this.tellTooLong(rejected.overflow, { kind: 'none' });
        throw error;
      });
      const attempt = sizeOf(fitted, limits);
      this.tokens = attempt.tokens;
      if (rejected) {
        if (!isSmaller(attempt, rejected)) return this.fail(rejected, model, retries - 1, fitted);
        // Only now is it certain that there will be a retry.
        await this.tellShrinking(rejected);
        state = { ...state, rejected: undefined };
      }
      await call.beforeSend?.(fitted);

      const refusals = this.policy.goesAsItIs ? [] : limits.refusals;
      const adapted = withoutRefused(fitted, model, refusals, this.policy.mayDropTools);
      for (const { notice, cause } of adapted.notices) await call.progress.tell(notice, cause);
      const { outcome, ...cost } = await sendAttempt(call, adapted.fitted, limits, sender);
      const sent = { model, fitted, reply: outcome, refusedMedia: adapted.refusedMedia, ...cost };
      if (outcome.kind === 'stopped') {
        await call.onInterrupted?.(sent, 'stopped');
        return { kind: 'stopped' };
      }
      if (outcome.kind !== 'failed') {
        if (survived) {
          const { tokens, limit = limits.budget.tokens } = survived;
          await sender.ledger.record({ kind: 'overflow', chat: call.chat, how: 'recovered', tokens, limit });
        }
        return { kind: 'replied', truncated: outcome.kind === 'truncated', ...sent };
      }

      const { failure, parts } = outcome;
      if (parts.length > 0)
        await call.onInterrupted?.(sent, failure.kind === 'blocked' ? 'blocked' : 'interrupted');
      const rejection = { ...attempt, failure, overflow: overflowOf(failure, attempt, limits) };
      const mayRetry = !this.policy.stopsAfterText || parts.every(({ thought }) => thought);
      const next =
        mayRetry && !call.hasRelayed?.() && (await this.recover(state, rejection, adapted.fitted, limits));
      if (!next) return this.fail(rejection, model, retries, fitted);
      survived ??= rejection.overflow;
      state = next;
    }
  }

  /** A request that comes close to the budget is fitted again if the server turns out to count more than we do. */
  private async fit({ model, tightened }: ModelRetryState): Promise<{ fitted: F; limits: Limits }> {
    const { call, sender } = this;
    const currentLimits = async () => ({ ...(await sender.catalogue.limits(model)), ...tightened });
    const limits = await currentLimits();
    const fitted = await call.fit(limits);
    const isFirst = this.tokens === undefined;
    if (!isFirst || this.policy.goesAsItIs || !needsVerifiedCount(fitted, limits)) return { fitted, limits };
    await verifyCount(fitted, limits, sender, call.signal);
    const verified = await currentLimits();
    return verified.scale > limits.scale
      ? { fitted: await call.fit(verified), limits: verified }
      : { fitted, limits };
  }

  /** Asks for a few tokens about some media, only to see whether the server takes them. */
  private async probe(media: Media[], model: string): Promise<Failure | undefined> {
    const { purpose, chat, allowance, signal, progress } = this.call;
    const parts = [...media.map((inlineData) => ({ inlineData })), { text: 'Reply with OK.' }];
    const [counted = 0] = await this.sender.tokenizer.countParts([parts]);
    const request = { contents: [{ role: 'user' as const, parts }], maxOutputTokens: PROBE_REPLY_TOKENS };
    const fit = async () => ({ request, counted, thoughts: 0 });
    const call = { purpose, chat, allowance, signal, progress, model, fit };
    const result = await new RecoveryLoop(call, this.sender, { goesAsItIs: true }).run();
    signal.throwIfAborted();
    return result.kind === 'failed' ? result.failure : undefined;
  }

  /** Applies the remedy, and gives the state for the next attempt; none if nothing is left to try. */
  private async recover(
    state: ModelRetryState,
    rejected: Rejection,
    sent: Fitted,
    limits: Limits,
  ): Promise<ModelRetryState | undefined> {
    const { catalogue, learned, clock } = this.sender;
    const { progress, signal } = this.call;
    const { failure, overflow } = rejected;
    const { model, tightened } = state;
    if (failure.kind === 'overflow' && overflow) {
      const { window } = await catalogue.model(model);
      const larger = await this.fallbacks.next((other) => other.window > window);
      if (larger) {
        await this.tellTooLong(overflow, { kind: 'switch', model: larger });
        return this.startModel(larger);
      }
    }

    const remedy = state.handler.remedyFor(failure, rejected);
    switch (remedy.kind) {
      case 'shrink':
        return { ...state, tightened: { ...tightened, atMost: remedy.atMost }, rejected };
      case 'dropMedia':
        return { ...state, tightened: { ...tightened, mediaBytes: remedy.mediaBytes }, rejected };
      case 'wait':
        // The pacer does the waiting, so that every other request to this model waits too.
        await learned.update(model, () => ({ quietUntil: clock.now() + remedy.ms }));
        return state;
      case 'backOff': {
        const label = translate([describeCause(failure, model), phrase('Trying again')]);
        progress.show({ kind: 'waiting', label, until: clock.now() + remedy.ms });
        await clock.sleep(remedy.ms, signal);
        return state;
      }
      case 'repair': {
        if (!this.policy.hasHistory) return undefined;
        const text = phrase('Gemini rejected the history, so Leeway is sending it in a plainer form.');
        await progress.tell({ level: 'info', text });
        return { ...state, tightened: { ...tightened, plainHistory: true } };
      }
      case 'dropField': {
        if (this.policy.goesAsItIs) return undefined;
        // A stated output limit has been learned already, and applies to the next attempt.
        if (failure.kind === 'outputLimit' && failure.limit)
          return failure.limit < limits.maxOutput ? state : undefined;
        const key = refusedFieldOf(failure, sent, this.policy.mayDropTools);
        if (!key || limits.refusals.some((known) => known.key === key)) return undefined;
        await learned.learnRefusals(model, [key], failure.message);
        return state;
      }
      case 'dropUnreadable': {
        if (this.policy.goesAsItIs) return undefined;
        const probe = (media: Media[]) => this.probe(media, model);
        const unreadable = await findUnreadableMedia(failure, sent.request.contents, probe);
        if (unreadable.length === 0) return undefined;
        await learned.learnRefusals(model, unreadable.map(mediaKeyOf), failure.message);
        return state;
      }
      case 'fallBack': {
        const fallback = await this.fallBack(model, describeCause(failure, model));
        return fallback ? this.startModel(fallback) : undefined;
      }
      case 'stop':
        return undefined;
    }
  }

  /** A model that is known to be unavailable is passed over, but only if there is a fallback. */
  private async firstModel(): Promise<string> {
    const { model } = this.call;
    const { unavailable } = await this.sender.learned.about(model);
    return (unavailable && (await this.fallBack(model, describeUnavailable(unavailable, model)))) ?? model;
  }

  private async fallBack(from: string, why: Wording): Promise<string | undefined> {
    const model = await this.fallbacks.next();
    if (!model) return undefined;
    const { unavailable } = await this.sender.learned.about(from);
    await this.call.progress.tell(
      {
        level: 'warning',
        text: [why, phrase('Leeway is switching to {0}.', model)],
        detail: phrase('It returns to your chosen model as soon as it can.'),
        actions: unavailable && [{ kind: 'selectModel' }],
      },
      // While the cause lasts, the picker and each answer name the model, so one notice is enough.
      unavailable && `fallback:${from}:${model}:${unavailable.expiresAt}`,
    );
    return model;
  }

  private async confirmDearer(model: string): Promise<boolean> {
    const { call } = this;
    const limits = await this.sender.catalogue.limits(model);
    const size = billableSizeOf(this.tokens ?? expectedTokens(await call.fit(limits), limits), limits);
    try {
      await call.allowance.approve(size, { insteadOf: call.model }, call.signal);
      return true;
    } catch (error) {
      if (error instanceof SpendingRefused) return false;
      throw error;
    }
  }

  private startModel(model: string): ModelRetryState {
    const { clock, log, settings } = this.sender;
    const retry = { ...settings().retry, ...(this.policy.optional && { maxRetries: 0 }) };
    const handler = new TokenErrorRetryHandler(retry, () => clock.random(), log);
    return { model, handler, tightened: {} };
  }

  private async tellTooLong(overflow: Overflow, remedy: OverflowMessage['remedy']): Promise<void> {
    const audience = await this.sender.catalogue.audience();
    await this.call.progress.tell(getTokenLimitErrorMessage({ ...overflow, remedy, audience }));
  }

  private tellShrinking({ overflow }: Rejection): Promise<void> {
    if (overflow) return this.tellTooLong(overflow, { kind: 'compress' });
    const text = phrase('The request was too large, so Leeway is trying a smaller one.');
    return this.call.progress.tell({ level: 'warning', text });
  }

  private async fail(
    { failure, overflow }: Rejection,
    model: string,
    retries: number,
    fitted: F,
  ): Promise<CallResult<F>> {
    const { clock, catalogue } = this.sender;
    const described = failure.kind === 'overflow' ? { ...failure, tokens: overflow?.tokens } : failure;
    const facts = { model, retries, now: clock.now(), audience: await catalogue.audience() };
    return { kind: 'failed', notice: describeFailure(described, facts), failure, fitted };
  }
}

function sizeOf(fitted: Fitted, limits: Limits): Attempt {
  return {
    counted: fitted.counted + Math.round(toLocalTokens(fitted.thoughts, limits)),
    tokens: expectedTokens(fitted, limits),
    mediaBytes: fitted.mediaBytes ?? sum(fitted.request.contents, ({ parts }) => mediaBytesOf(parts)),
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
