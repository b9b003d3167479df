import { FIT_SHARE } from '../models/limits';
import type { Logger } from '../ports';
import type { Failure, LocalTokens, ServerTokens, Settings } from '../types';
import { mayBeAboutMedia } from './unreadable-media';

/** The size of the request that failed. */
export interface Attempt {
  /** The local count. */
  counted: LocalTokens;
  /** What we expected the server to count. */
  tokens: ServerTokens;
  mediaBytes: number;
}

export type Remedy =
  /** Fit again within `atMost` local tokens, and retry at once. */
  | { kind: 'shrink'; atMost: number }
  | { kind: 'dropMedia'; mediaBytes: number }
  /** The server's quota needs this long. */
  | { kind: 'wait'; ms: number }
  | { kind: 'backOff'; ms: number }
  | { kind: 'repair' }
  /** Send it again without the field, or the media, that the server refused. */
  | { kind: 'dropField' }
  | { kind: 'dropUnreadable' }
  | { kind: 'fallBack' }
  | { kind: 'stop' };

/** Five halvings take a full window down to 32k. */
const MOST_SHRINKS = 5;
const FIRST_BACKOFF_MS = 1000;
const LONGEST_BACKOFF_MS = 30_000;
/** Longer hints on an overload would keep the default retries from ending within a minute. */
const LONGEST_OVERLOAD_HINT_MS = 8000;
const UNHINTED_WAIT_MS = 5000;
/** A per-minute quota that still rejects after this much waiting will not be cured by more. */
const LONGEST_QUOTA_WAIT_MS = 70_000;
/** The instruction, the tools, the thinking level and the output limit. */
const REFUSABLE_FIELDS = 4;
const BYTES_PER_TOKEN = 4;

/** Chooses the remedy for each failure of one call to one model. Every remedy can be chosen only so often. */
export class TokenErrorRetryHandler {
  private readonly used = new Map<Remedy['kind'], number>();
  private waitedMs = 0;

  constructor(
    private readonly retry: Settings['retry'],
    private readonly random: () => number,
    private readonly log: Logger,
  ) {}

  remedyFor(failure: Failure, attempt: Attempt): Remedy {
    const remedy = this.choose(failure, attempt);
    this.used.set(remedy.kind, this.times(remedy.kind) + 1);
    if (remedy.kind === 'wait') this.waitedMs += remedy.ms;
    this.log.info(`Remedy for ${failure.kind} at ${attempt.tokens} tokens: ${JSON.stringify(remedy)}`);
    return remedy;
  }

  private choose(failure: Failure, attempt: Attempt): Remedy {
    switch (failure.kind) {
      case 'overflow':
        return this.shrink(sizeAfterOverflow(failure, attempt));
      case 'rateLimit':
        return this.afterRateLimit(failure, attempt);
      case 'payloadTooLarge':
        return this.afterPayload(failure.limitBytes, attempt);
      case 'dailyQuota':
      case 'noQuota':
      case 'modelNotFound':
        return { kind: 'fallBack' };
      case 'overloaded':
        return this.backOff(this.retry.maxRetries, failure.retryAfterMs);
      case 'server':
        return this.backOff(this.retry.maxRetries);
      case 'network':
        // Every model is behind the same address, so another one would not be reached either.
        return this.times('backOff') < this.retry.maxRetries
          ? this.backOff(this.retry.maxRetries)
          : { kind: 'stop' };
      case 'stream':
        // A stall has already kept the user waiting for long, so it is tried again only once.
        return this.backOff(Math.min(this.retry.maxRetries, failure.how === 'stalled' ? 1 : Infinity));
      case 'badHistory':
        return this.atMost(1, 'repair');
      case 'badConfig':
      case 'outputLimit':
        return this.atMost(REFUSABLE_FIELDS, 'dropField');
      case 'badMedia':
      case 'other':
        return mayBeAboutMedia(failure) ? this.atMost(1, 'dropUnreadable') : { kind: 'stop' };
      case 'endpoint':
      case 'billing':
      case 'blocked':
      case 'signedOut':
      case 'auth':
      case 'permission':
      case 'region':
        return { kind: 'stop' };
    }
  }

  private afterRateLimit(failure: Extract<Failure, { kind: 'rateLimit' }>, attempt: Attempt): Remedy {
    if (failure.quota?.metric === 'tokens') {
      const { limit } = failure.quota;
      const tokens = failure.tokens ?? attempt.tokens;
      // A request above the per-minute quota can never pass, however long we wait.
      if (limit !== undefined && tokens > limit)
        return this.shrink((FIT_SHARE * limit * attempt.counted) / tokens);
      // The reply does not give the request's size, so a wait that did not help is the only sign that it is too large.
      const mayBeTooLarge = attempt.tokens > (limit ?? 64_000) / 2;
      if (mayBeTooLarge && this.waitedMs > 0 && this.times('wait') > this.times('shrink') + (limit ? 1 : 0)) {
        return this.shrink(attempt.counted / 2);
      }
    }
    const waits = this.times('wait');
    if (this.retry.maxRetries === 0 || (waits >= 2 && this.waitedMs >= LONGEST_QUOTA_WAIT_MS))
      return { kind: 'fallBack' };
    // Hints that keep proving too short are stretched, so that a few requests span the minute.
    const least = waits === 0 ? 0 : FIRST_BACKOFF_MS * 2 ** (waits - 1);
    return { kind: 'wait', ms: Math.max(failure.retryAfterMs ?? UNHINTED_WAIT_MS * 2 ** waits, least) };
  }

  private afterPayload(limitBytes: number | undefined, { counted, mediaBytes }: Attempt): Remedy {
    const allowed = (limitBytes ?? Infinity) * FIT_SHARE;
    const textBytes = counted * BYTES_PER_TOKEN;
    if (mediaBytes < textBytes) return this.shrink(Math.min(counted / 2, allowed / BYTES_PER_TOKEN));
    if (this.times('dropMedia') >= MOST_SHRINKS) return { kind: 'stop' };
    const stated = Math.max(0, allowed - textBytes);
    return { kind: 'dropMedia', mediaBytes: Math.floor(stated < mediaBytes ? stated : mediaBytes / 2) };
  }

  private shrink(atMost: number): Remedy {
    return this.times('shrink') < MOST_SHRINKS
      ? { kind: 'shrink', atMost: Math.floor(atMost) }
      : { kind: 'stop' };
  }

  private backOff(most: number, hintMs = 0): Remedy {
    const retries = this.times('backOff');
    if (retries >= most) return { kind: 'fallBack' };
    const full = Math.min(FIRST_BACKOFF_MS * this.retry.backoffMultiplier ** retries, LONGEST_BACKOFF_MS);
    const jittered = full * (0.75 + this.random() / 2);
    return {
      kind: 'backOff',
      ms: Math.round(Math.max(jittered, Math.min(hintMs, LONGEST_OVERLOAD_HINT_MS))),
    };
  }

  private atMost(most: number, kind: 'repair' | 'dropField' | 'dropUnreadable'): Remedy {
    return this.times(kind) < most ? { kind } : { kind: 'stop' };
  }

  private times(kind: Remedy['kind']): number {
    return this.used.get(kind) ?? 0;
  }
}

/** 80% of the stated limit, as the server counts; and at most half, when the limit does not explain the rejection. */
function sizeAfterOverflow(
  { tokens, limit }: Extract<Failure, { kind: 'overflow' }>,
  attempt: Attempt,
): number {
  const half = attempt.counted / 2;
  if (limit === undefined) return half;
  const fitted = (FIT_SHARE * limit * attempt.counted) / Math.max(tokens ?? 0, attempt.tokens);
  return attempt.tokens <= limit ? Math.min(fitted, half) : fitted;
}
