import type { Wording } from '../util';
import type { Tier } from './settings';

export interface Quota {
  metric: 'tokens' | 'requests';
  per: 'minute' | 'day';
  limit?: number;
}

/** The fields that a request can do without. */
export type RequestField = 'system' | 'tools' | 'thinking';

interface Limited {
  /** The quota that decides the remedy. */
  quota?: Quota;
  /** The other quotas that the request broke, where their limits are stated. */
  otherQuotas?: Required<Quota>[];
  retryAfterMs?: number;
  /** The size of the rejected request, where the server states it. */
  tokens?: number;
  /** The tier that the quota's name reveals. */
  tier?: Tier;
}

type Cause =
  | { kind: 'overflow'; tokens?: number; limit?: number }
  | ({ kind: 'rateLimit' } & Limited)
  | ({ kind: 'dailyQuota' } & Limited)
  /** The model has a quota of zero for this account. Another model may still answer. */
  | ({ kind: 'noQuota' } & Limited)
  /** Credit or billing of the whole account: no model will answer. */
  | { kind: 'billing' }
  | { kind: 'modelNotFound' }
  | { kind: 'overloaded'; retryAfterMs?: number }
  | { kind: 'server' }
  | { kind: 'network'; url?: string }
  /** Something between Leeway and the API is set up wrongly, which neither a retry nor another model cures. */
  | { kind: 'endpoint'; cause: 'address' | 'certificate' | 'proxy'; url?: string }
  | { kind: 'stream'; how: 'cut' | 'stalled' | 'empty' }
  /** The server refused the requested output size. `limit` is the largest that it allows. */
  | { kind: 'outputLimit'; tokens?: number; limit?: number }
  /** The model or the gateway does not take this field. */
  | { kind: 'badConfig'; field: RequestField }
  /** An image or a PDF is unreadable, or of a type that the model does not take. */
  | { kind: 'badMedia' }
  | { kind: 'blocked'; what: 'prompt' | 'reply'; reason: string }
  | { kind: 'badHistory' }
  | { kind: 'payloadTooLarge'; limitBytes?: number }
  /** There is no key or sign-in, so nothing was sent. */
  | { kind: 'signedOut' }
  | { kind: 'auth' }
  | { kind: 'permission' }
  | { kind: 'region' }
  | { kind: 'other' };

/** Why a request failed. `message` is the innermost sentence that the server gave, with no credentials in it. */
export type Failure = Cause & {
  message: string;
  /** Set where `message` is Leeway's own, in English. */
  wording?: Wording;
  status?: number;
};
export type FailureKind = Failure['kind'];
