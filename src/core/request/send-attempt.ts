import * as l10n from '@vscode/l10n';
import type { ModelCatalogue } from '../models/catalogue';
import type { LearnedLimits } from '../models/learned-limits';
import type { Limits } from '../models/limits';
import type { Clock, Logger, ModelOutcome, ModelPort, TokenizerPort } from '../ports';
import { countableText, type Part, type Settings, type Usage } from '../types';
import type { Billing } from '../usage/billing';
import type { Settlement } from '../usage/reservation';
import type { UsageLedger } from '../usage/usage-ledger';
import { sum } from '../util';
import { billableSizeOf, expectedTokens, RECOVERY_POLICY, type Fitted, type ModelCall } from './call';
import { learnFromAnswer, learnFromCount, learnFromFailure } from './learn';
import type { Pacer } from './pacer';

/** A server count below this share of ours is ignored, or the meter could show a full window as nearly empty. */
const LEAST_CREDIBLE_SHARE = 0.25;
/** Too short for the user to have hidden something since the request was fitted. */
const LONGEST_UNCHECKED_WAIT_MS = 250;

/** The services of one account that `sendAttempt` uses. It has no methods of its own. */
export interface Sender {
  port: Pick<ModelPort, 'generate' | 'countTokens'>;
  tokenizer: TokenizerPort;
  catalogue: ModelCatalogue;
  learned: LearnedLimits;
  ledger: UsageLedger;
  billing: Billing;
  pacer: Pacer;
  clock: Clock;
  log: Logger;
  settings: () => Settings;
}

/** Makes one attempt: waits for the quota, reserves its cost, sends, settles the cost, and learns from the reply. */
export async function sendAttempt<F extends Fitted>(
  call: ModelCall<F>,
  fitted: Fitted,
  limits: Limits,
  sender: Sender,
): Promise<{ outcome: ModelOutcome; costUsd?: number; isBounded?: boolean }> {
  const { port, tokenizer, learned, ledger, pacer, clock, log } = sender;
  const { purpose, chat, client, project, progress, signal } = call;
  const { model } = limits;

  const tokens = expectedTokens(fitted, limits);
  const label = l10n.t('Waiting for the per-minute quota of {0}', model);
  const onWait = (until: number) => progress.show({ kind: 'waiting', label, until });
  const readyAt = clock.now();
  const release = await pacer.waitForQuota(model, tokens, onWait, signal);
  try {
    const quotas = await ledger.quotas(model);
    const booking = {
      purpose,
      chat,
      client,
      project,
      budget: limits.budget.tokens,
      leftOutTokens: fitted.leftOutTokens,
    };
    const reservation = await call.allowance.reserve(
      {
        ...billableSizeOf(tokens, limits, fitted),
        ...booking,
        isOptional: RECOVERY_POLICY[purpose].optional,
      },
      signal,
      () =>
        progress.show({
          kind: 'working',
          label: l10n.t('Waiting for other requests, which may use up the daily cap'),
        }),
    );
    try {
      if (clock.now() - readyAt > LONGEST_UNCHECKED_WAIT_MS) await call.afterWait?.();
    } catch (error) {
      await reservation.settle({ outcome: 'stopped', estimated: false });
      throw error;
    }
    progress.show({ kind: 'streaming', model, silentSince: clock.now() });
    let pieces = 0;
    const onPart = (part: Part) => {
      if (pieces++ === 0) progress.show({ kind: 'streaming', model });
      call.onPart?.(part);
    };
    const { maxOutputTokens = fitted.request.maxOutputTokens } = reservation;
    const given = await port.generate(
      {
        ...fitted.request,
        model,
        maxOutputTokens: maxOutputTokens && Math.min(maxOutputTokens, limits.maxOutput),
      },
      onPart,
      signal,
    );
    const credible = given.usage && given.usage.input >= fitted.counted * LEAST_CREDIBLE_SHARE;
    const outcome = credible ? given : { ...given, usage: undefined };
    const costUsd = await reservation.settle(await settlementOf(outcome, tokens, tokenizer));

    const failure = outcome.kind === 'failed' ? outcome.failure : undefined;
    const result = failure
      ? `${failure.kind} (${failure.status ?? 'no status'}): ${failure.message}`
      : outcome.kind;
    log.info(`${purpose} request to ${model}, ${tokens} of ${limits.budget.tokens} tokens: ${result}`);
    const stated = outcome.usage?.input ?? (failure?.kind === 'overflow' ? failure.tokens : undefined);
    if (stated !== undefined) await learnFromCount(stated, fitted, model, learned);
    // A proxied client may use a version of the API that lacks a model which ours has.
    const isClientsOwn = call.purpose === 'proxy' && failure?.kind === 'modelNotFound';
    if (!failure) await learnFromAnswer(model, outcome.modelVersion, quotas, learned);
    else if (!isClientsOwn) await learnFromFailure(failure, limits, learned, clock.now());
    return { outcome, costUsd, isBounded: reservation.maxOutputTokens !== undefined };
  } finally {
    release();
  }
}

async function settlementOf(
  outcome: ModelOutcome,
  tokens: number,
  tokenizer: TokenizerPort,
): Promise<Settlement> {
  const failure = outcome.kind === 'failed' ? outcome.failure : undefined;
  // A request that was stopped or cut is billed all the same.
  const billed =
    outcome.kind !== 'failed' ||
    outcome.failure.kind === 'stream' ||
    outcome.hadBegun ||
    outcome.parts.length > 0;
  return {
    outcome: failure?.kind ?? outcome.kind,
    usage:
      outcome.usage ??
      (billed
        ? await estimateUsage(tokens, [...outcome.parts, { text: outcome.repeats ?? '' }], tokenizer)
        : undefined),
    estimated: !outcome.usage,
    modelVersion: outcome.modelVersion,
    responseId: outcome.responseId,
    quota: failure && 'quota' in failure ? failure.quota : undefined,
    tier: failure && 'tier' in failure ? failure.tier : undefined,
  };
}

async function estimateUsage(input: number, parts: Part[], tokenizer: TokenizerPort): Promise<Usage> {
  const counts = await tokenizer.count(parts.map(countableText));
  return { input, cached: 0, output: sum(counts, (count) => count), thinking: 0 };
}
