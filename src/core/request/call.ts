import type { Limits } from '../models/limits';
import type { ModelRequest, Reply } from '../ports';
import type { Activity, Confirmation, Consent, Failure, Finish, Notice, Part, RecordOf } from '../types';

/** A request that was made to fit. */
export interface Fitted {
  request: Omit<ModelRequest, 'model'>;
  /** The local count. */
  counted: number;
  /** Earlier thoughts that its signatures bring back, in server tokens. */
  thoughts: number;
  /** What fitting took out of a conversation that another program owns. */
  leftOutTokens?: number;
}

/** The size that the server is expected to count. */
export function expectedTokens({ counted, thoughts }: Fitted, limits: Limits): number {
  return Math.round(counted * limits.scale + thoughts);
}

/** How a call tells and asks the user. */
export interface ProgressReporter {
  tell(notice: Notice): Promise<void>;
  show(activity: Activity): void;
  confirm(question: Confirmation): Promise<Consent>;
}

export const NO_PROGRESS: ProgressReporter = {
  tell: () => Promise.resolve(),
  show: () => undefined,
  confirm: () => Promise.resolve('no'),
};

export interface Sent<F extends Fitted> {
  model: string;
  fitted: F;
  reply: Reply;
  costUsd?: number;
}

/** One thing to ask of a model, however many attempts it takes. */
export interface ModelCall<F extends Fitted> {
  /** `count` asks only for the server's count of the request. */
  purpose: RecordOf<'request'>['purpose'] | 'count';
  chat?: string;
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
