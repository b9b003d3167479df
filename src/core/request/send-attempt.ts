import * as l10n from '@vscode/l10n';
import type { ModelCatalogue } from '../models/catalogue';
import type { LearnedLimits } from '../models/learned-limits';
import type { Limits } from '../models/limits';
import type { Clock, Logger, ModelOutcome, ModelPort, TokenizerPort } from '../ports';
import { countableText, type Part, type Settings, type Usage } from '../types';
import type { UsageHistory } from '../usage/usage-history';
import { sum } from '../util';
import { expectedTokens, type Fitted, type ModelCall } from './call';
import { learnFromAnswer, learnFromFailure } from './learn';
import type { Pacer } from './pacer';

/** A count below this share of ours is no count of the request, and the meter would hide a full window behind it. */
const LEAST_CREDIBLE_SHARE = 0.25;

/** What it takes to send for one account. */
export interface Sender {
  port: Pick<ModelPort, 'generate' | 'countTokens'>;
  tokenizer: TokenizerPort;
  catalogue: ModelCatalogue;
  learned: LearnedLimits;
  ledger: UsageHistory;
  pacer: Pacer;
  clock: Clock;
  log: Logger;
  settings: () => Settings;
}

/** Makes one attempt: waits for the quota, sends, learns from the reply, and records what it cost. */
export async function sendAttempt<F extends Fitted>(
  call: ModelCall<F>,
  fitted: Fitted,
  limits: Limits,
  sender: Sender,
): Promise<{ outcome: ModelOutcome; costUsd?: number }> {
  const { port, tokenizer, catalogue, learned, ledger, pacer, clock, log } = sender;
  const { purpose, progress, signal } = call;
  const { model } = limits;
  if (purpose === 'count') return { outcome: await countOnServer(fitted, model, sender, signal) };

  const tokens = expectedTokens(fitted, limits);
  const label = l10n.t('Waiting for the per-minute quota of {0}', model);
  const onWait = (until: number) => progress.show({ kind: 'waiting', label, until });
  const release = await pacer.waitForQuota(model, tokens, onWait, signal);
  try {
    signal.throwIfAborted();
    progress.show({ kind: 'streaming', model });
    const given = await port.generate({ ...fitted.request, model }, (part) => call.onPart?.(part), signal);
    const credible = given.usage && given.usage.input >= fitted.counted * LEAST_CREDIBLE_SHARE;
    const outcome = credible ? given : { ...given, usage: undefined };
    const failure = outcome.kind === 'failed' ? outcome.failure : undefined;
    const result = failure
      ? `${failure.kind} (${failure.status ?? 'no status'}): ${failure.message}`
      : outcome.kind;
    log.info(`${purpose} request to ${model}, ${tokens} of ${limits.budget.tokens} tokens: ${result}`);
    if (failure?.kind === 'signedOut') return { outcome };

    const stated = outcome.usage?.input ?? (failure?.kind === 'overflow' ? failure.tokens : undefined);
    if (stated !== undefined) await learned.learnCount(model, stated - fitted.thoughts, fitted.counted);
    if (failure) await learnFromFailure(failure, limits, learned, clock.now());
    else await learnFromAnswer(model, await ledger.quotas(model), learned);

    // A request that was stopped or cut is billed all the same.
    const billed = !failure || failure.kind === 'stream' || outcome.parts.length > 0;
    const usage =
      outcome.usage ?? (billed ? await estimateUsage(tokens, outcome.parts, tokenizer) : undefined);
    const costUsd = usage && (await catalogue.pricer())(model, usage);
    await ledger.record({
      kind: 'request',
      chat: call.chat,
      account: await ledger.accountId(),
      model,
      purpose,
      outcome: failure?.kind ?? outcome.kind,
      tokens,
      budget: limits.budget.tokens,
      usage,
      estimated: (usage && !outcome.usage) || undefined,
      costUsd,
      free: (await catalogue.tier()) === 'free' || undefined,
      quota: failure && 'quota' in failure ? failure.quota : undefined,
      leftOutTokens: fitted.leftOutTokens,
    });
    return { outcome, costUsd };
  } finally {
    release();
  }
}

/** Counting is free and has a quota of its own, so it is neither paced nor recorded. */
async function countOnServer(
  { request, counted }: Fitted,
  model: string,
  { port, learned }: Sender,
  signal: AbortSignal,
): Promise<ModelOutcome> {
  const stated = await port.countTokens(
    model,
    request.contents.flatMap(({ parts }) => parts),
    signal,
  );
  if (stated !== undefined) await learned.learnCount(model, stated, counted);
  return { kind: 'complete', parts: [] };
}

async function estimateUsage(input: number, parts: Part[], tokenizer: TokenizerPort): Promise<Usage> {
  const counts = await tokenizer.count(parts.map(countableText));
  return { input, cached: 0, output: sum(counts, (count) => count), thinking: 0 };
}
