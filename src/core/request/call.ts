import { marginOf, type Limits } from '../models/limits';
import type { ModelRequest, Reply } from '../ports';
import type { Activity, Failure, Finish, Notice, Part, RecordOf } from '../types';
import type { Allowance } from '../usage/allowance';
import type { RequestSize } from '../usage/pricing';

/** A request that was made to fit. */
export interface Fitted {
  request: Omit<ModelRequest, 'model'>;
  /** The local count. */
  counted: number;
  /** Earlier thoughts that its signatures bring back, in server tokens. */
  thoughts: number;
  /** What fitting took out of a conversation that another program owns. */
  leftOutTokens?: number;
  /** Its `maxOutputTokens` may not be set or lowered, so the longest reply must be paid for. */
  keepsOutputLimit?: boolean;
}

/** The size that the server is expected to count. */
export function expectedTokens({ counted, thoughts }: Fitted, limits: Limits): number {
  return Math.round(counted * limits.scale + thoughts);
}

/** What the cost of a request of this many server tokens depends on. */
export function billableSizeOf(tokens: number, limits: Limits, fitted?: Fitted): RequestSize {
  return {
    model: limits.model,
    tokens,
    margin: marginOf(limits),
    maxOutputTokens: Math.min(limits.maxOutput, fitted?.request.maxOutputTokens ?? Infinity),
    canBound: !fitted?.keepsOutputLimit,
  };
}

/** How a call keeps the user informed. */
export interface ProgressReporter {
  tell(notice: Notice): Promise<void>;
  show(activity: Activity): void;
}

export const NO_PROGRESS: ProgressReporter = {
  tell: () => Promise.resolve(),
  show: () => undefined,
};

export interface Sent<F extends Fitted> {
  model: string;
  fitted: F;
  reply: Reply;
  costUsd?: number;
  /** The spending limits left the reply less room than the model has. */
  isBounded?: boolean;
}

/** One thing to ask of a model, however many attempts it takes. */
export interface ModelCall<F extends Fitted> {
  /** `count` asks only for the server's count of the request. */
  purpose: RecordOf<'request'>['purpose'] | 'count';
  chat?: string;
  /** What a proxied request is booked under. */
  client?: string;
  project?: string;
  /** Of the send that this call is part of. Every attempt reserves its cost there. */
  allowance: Allowance;
  model: string;
  signal: AbortSignal;
  progress: ProgressReporter;
  /** Builds the request afresh for each attempt, and stores nothing. Throws a `LeewayError` if nothing can fit. */
  fit(limits: Limits): Promise<F>;
  /** This fit will be sent, so whatever it made may be stored and told. */
  beforeSend?(fitted: F): Promise<void>;
  onPart?(part: Part): void;
  /** An attempt ended early, and `sent` holds what had arrived. */
  onInterrupted?(sent: Sent<F>, finish: Finish): Promise<void>;
}

export type CallResult<F extends Fitted> =
  | ({ kind: 'replied'; truncated: boolean } & Sent<F>)
  | { kind: 'stopped' }
  | { kind: 'failed'; notice: Notice; failure: Failure; fitted: F };

interface RecoveryPolicy {
  /** Nothing depends on the call, so it neither backs off nor changes model. It still waits for a known quota. */
  optional?: boolean;
  /** The request holds a conversation, which can go in a plainer form if the server rejects it. */
  hasHistory?: boolean;
  /** Text that has been passed on cannot be taken back, so another attempt would say it twice. */
  stopsAfterText?: boolean;
}

export const RECOVERY_POLICY: Record<ModelCall<Fitted>['purpose'], RecoveryPolicy> = {
  chat: { hasHistory: true },
  tool: { hasHistory: true },
  provider: { hasHistory: true, stopsAfterText: true },
  proxy: { stopsAfterText: true },
  reading: {},
  summary: { optional: true },
  count: { optional: true },
};
