import type { Unavailable } from '../models/learned-limits';
import type { Budget, Failure, RawNotice } from '../types';
import { formatCount, paragraph, percentOf, phrase, type Wording } from '../util';
import { adviceFor } from './messages-failures';
import { limitTip, type Audience } from './messages-tips';

export type { Audience };

type OverflowRemedy =
  | { kind: 'compress' }
  | { kind: 'switch'; model: string }
  /** Leeway made it fit before sending. `what` is a ready sentence. */
  | { kind: 'done'; what: Wording; byFocus?: boolean; byDigest?: boolean }
  | { kind: 'none' };

export interface OverflowMessage {
  tokens: number;
  limit?: number;
  bound: Budget['bound'];
  remedy: OverflowRemedy;
  audience: Audience;
}

export function getTokenLimitErrorMessage({
  tokens,
  limit,
  bound,
  remedy,
  audience,
}: OverflowMessage): RawNotice {
  const tip = limitTip(bound, audience, remedy.kind === 'done' && remedy.byFocus);
  return {
    level: remedy.kind === 'none' ? 'error' : remedy.kind === 'done' ? 'info' : 'warning',
    text: remedy.kind === 'done' ? madeToFit(tokens, limit) : tooLong(tokens, limit),
    detail: paragraph(
      limit ? nameOfLimit(bound) : phrase('The server did not state its limit.'),
      describeRemedy(remedy),
      // Read everything has covered every line already, so there is nothing more to suggest.
      remedy.kind === 'done' && remedy.byDigest ? '' : tip.text,
    ),
    // Once Leeway has made the request fit, a button to compress it would have nothing to do.
    actions: tip.action.kind === 'compress' && remedy.kind !== 'none' ? [] : [tip.action],
  };
}

/** The final notice of a failed send: the cause, what to do, what was tried and what the server said. */
export function describeFailure(
  failure: Failure,
  { model, retries, now, audience }: { model: string; retries: number; now: number; audience: Audience },
): RawNotice {
  const headline =
    failure.kind === 'overflow' && failure.tokens
      ? tooLong(failure.tokens, failure.limit)
      : describeCause(failure, model);
  const { text = headline, sentences, actions } = adviceFor(failure, now, audience);
  const tried = retries === 1 ? phrase('Leeway retried once.') : phrase('Leeway retried {0} times.', retries);
  // Gemini hints a delay of seconds even where only the next day, or billing, can help.
  const isWaitUseless = failure.kind === 'dailyQuota' || failure.kind === 'noQuota';
  const message = isWaitUseless
    ? failure.message.replace(/\s*Please retry in [\d.]+m?s\.?/i, '')
    : failure.message;
  const said =
    failure.status && !message.startsWith(`${failure.status} `)
      ? `${failure.status} ${message}`.trim()
      : message;
  const quotes = said && failure.kind !== 'signedOut';
  return {
    level: 'error',
    text,
    detail: paragraph(
      ...sentences,
      retries > 0 ? tried : undefined,
      quotes ? phrase('Last error: {0}', failure.wording ?? said.replace(/(?<![.!?…])$/, '.')) : undefined,
    ),
    actions,
  };
}

/** One sentence on why a model did not answer. */
export function describeCause(failure: Failure, model: string): Wording {
  switch (failure.kind) {
    case 'overflow':
      return phrase('{0} cannot take this much input.', model);
    case 'rateLimit':
      return phrase('{0} has reached its rate limit.', model);
    case 'dailyQuota':
      // A limit that lasts for hours is treated as a daily one, whatever its period.
      return failure.quota?.per === 'day' || /daily|per.?day/i.test(failure.message) || !failure.retryAfterMs
        ? phrase('{0} has used up its daily quota.', model)
        : phrase('{0} has used up its quota for now.', model);
    case 'noQuota':
      return phrase('{0} has no quota on this account.', model);
    case 'billing':
      return phrase('{0} is held up by billing.', model);
    case 'modelNotFound':
      return phrase('{0} was not found.', model);
    case 'overloaded':
      return phrase('{0} is overloaded.', model);
    case 'server':
      return phrase('{0} had a server error.', model);
    case 'network':
    case 'endpoint':
      return phrase('{0} could not be reached.', model);
    case 'stream':
      if (failure.how === 'empty') return phrase('{0} gave an empty reply.', model);
      return failure.how === 'cut'
        ? phrase('{0} was cut off before it finished.', model)
        : phrase('{0} stopped responding.', model);
    case 'outputLimit':
      return phrase('{0} cannot write a reply this long.', model);
    case 'badConfig':
      return phrase("{0} does not accept this request's settings.", model);
    case 'badMedia':
      return phrase('{0} cannot read an image or a PDF of the request.', model);
    case 'blocked':
      return failure.what === 'prompt'
        ? phrase('{0} blocked the prompt ({1}).', model, failure.reason)
        : phrase('{0} blocked the reply ({1}).', model, failure.reason);
    case 'badHistory':
      return phrase("{0} rejected the chat's history.", model);
    case 'payloadTooLarge':
      return phrase('{0} cannot take a request of this many bytes.', model);
    case 'signedOut':
      return phrase('{0} needs an API key or a sign-in.', model);
    case 'auth':
      return phrase('{0} did not accept the credentials.', model);
    case 'permission':
      return phrase('{0} is not permitted for this account.', model);
    case 'region':
      return phrase('{0} is not available in this region.', model);
    case 'other':
      return phrase('{0} could not answer.', model);
  }
}

/** One sentence on why a model is passed over. */
export function describeUnavailable({ kind }: Unavailable, model: string): Wording {
  return kind === 'dailyQuota'
    ? phrase('{0} has used up its quota for now.', model)
    : describeCause({ kind: kind ?? 'other', message: '' }, model);
}

function figuresOf(tokens: number, limit: number | undefined): string {
  return limit
    ? `${formatCount(tokens)} / ${formatCount(limit)} (${percentOf(tokens, limit)}%)`
    : formatCount(tokens);
}

/** This reads as a failure, so it is only for a request that the server rejected. */
function tooLong(tokens: number, limit: number | undefined): Wording {
  return phrase('Input is too long to process. Tokens used: {0}', figuresOf(tokens, limit));
}

function madeToFit(tokens: number, limit: number | undefined): Wording {
  return phrase('Made to fit. Tokens in full: {0}', figuresOf(tokens, limit));
}

function nameOfLimit(bound: Budget['bound']): Wording {
  switch (bound) {
    case 'window':
      return phrase("The limit is the model's context window.");
    case 'enforced':
      return phrase(
        "The limit is one that the server enforces for now, below the model's advertised window.",
      );
    case 'quota':
      return phrase('The limit is your quota of tokens a minute, which no one request can exceed.');
    case 'cap':
      return phrase('The limit is your own cap on the context.');
  }
}

function describeRemedy(remedy: OverflowRemedy): Wording | undefined {
  switch (remedy.kind) {
    case 'compress':
      return phrase('Leeway is compressing the context and retrying.');
    case 'switch':
      return phrase('Leeway is switching to {0} and retrying.', remedy.model);
    case 'done':
      return remedy.what;
    case 'none':
      return undefined;
  }
}
