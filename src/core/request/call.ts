import type { Limits } from '../models/limits';
import type { ModelRequest, Reply } from '../ports';
import type { Activity, Failure, Host, Notice, Part, RecordOf } from '../types';

/** A request that was made to fit. */
export interface Fitted {
  request: Omit<ModelRequest, 'model'>;
  /** The local count. */
  counted: number;
  /** Earlier thoughts that its signatures bring back, in server tokens. */
  thoughts: number;
  /** What fitting took out of a conversation that another extension owns. */
  leftOutTokens?: number;
}

/** What the user sees of a call, and how they are asked. */
export interface Witness {
  tell(notice: Notice): Promise<void>;
  show(activity: Activity): void;
  confirm: Host['confirm'];
}

export interface Sent<F extends Fitted> {
  model: string;
  fitted: F;
  reply: Reply;
  costUsd?: number;
}

/** One thing to ask of a model, however many attempts it takes. */
export interface Call<F extends Fitted> {
  purpose: RecordOf<'request'>['purpose'];
  chat?: string;
  model: string;
  /**
   * Work that nothing depends on gives up at once where other calls would back off or change model. It
   * still waits its turn under a known quota.
   */
  optional?: boolean;
  signal: AbortSignal;
  witness: Witness;
  /** Builds the request afresh for each attempt. Throws a `LeewayError` if nothing can fit. */
  fit(limits: Limits): Promise<F>;
  /** This fit will be sent, so whatever it made may be stored and told. */
  commit?(fitted: F): Promise<void>;
  /** Makes later fits leave out whatever Gemini may have found invalid in the history. */
  repair?(): Promise<void>;
  onStart?(fitted: F, limits: Limits): void;
  onPart?(part: Part): void;
  /** An attempt ended early with part of a reply. Resolves to whether another attempt may follow it. */
  onPartial?(sent: Sent<F>, why: Failure | 'stopped'): Promise<boolean>;
}

export type CallResult<F extends Fitted> =
  | ({ kind: 'replied'; truncated: boolean } & Sent<F>)
  | { kind: 'stopped' }
  | { kind: 'failed'; notice: Notice; failure: Failure; fitted: F };

export const NO_WITNESS: Witness = {
  tell: () => Promise.resolve(),
  show: () => undefined,
  confirm: () => Promise.resolve('no'),
};
