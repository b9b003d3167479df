import type { Limits } from '../models/limits';
import type { ModelRequest, Reply } from '../ports';
import {
  toServerTokens,
  type Activity,
  type Failure,
  type Finish,
  type LocalTokens,
  type Media,
  type RawNotice,
  type Part,
  type RecordOf,
  type ServerTokens,
} from '../types';
import type { Allowance } from '../usage/allowance';
import type { RequestSize } from '../usage/pricing';
import type { Wording } from '../util';

/** An overflow is free to retry and an overspend is not, so costs allow for a vocabulary that is not ours. */
const COST_MARGIN = { calibrated: 1.02, uncalibrated: 1.16 };

/** A request that was made to fit. */
export interface Fitted {
  request: Omit<ModelRequest, 'model'>;
  /** The local count. */
  counted: LocalTokens;
  /** Earlier thoughts that its signatures bring back, in server tokens. */
  thoughts: ServerTokens;
  /** `counted` is known not to be the count of what is sent, so the server's count teaches nothing. */
  isInexact?: boolean;
  /** What the user calls an item of its media. */
  nameOf?(media: Media): Wording | undefined;
  /** What fitting took out of a conversation that another program owns. */
  leftOutTokens?: number;
  /** Its `maxOutputTokens` may not be set or lowered, so the longest reply must be paid for. */
  keepsOutputLimit?: boolean;
  /** The base64 in a proxied request, whose contents stay with the port that relays it. */
  mediaBytes?: number;
}

/** The size that the server is expected to count. */
export function expectedTokens({ counted, thoughts }: Fitted, limits: Limits): ServerTokens {
  return toServerTokens(counted, limits) + thoughts;
}

/** What the cost of a request of this many server tokens depends on. */
export function billableSizeOf(tokens: ServerTokens, limits: Limits, fitted?: Fitted): RequestSize {
  return {
    model: limits.model,
    tokens,
    margin: limits.calibrated ? COST_MARGIN.calibrated : COST_MARGIN.uncalibrated,
    maxOutputTokens: Math.min(limits.advertisedOutput, fitted?.request.maxOutputTokens ?? Infinity),
    canBound: !fitted?.keepsOutputLimit,
  };
}

/** How a call keeps the user informed. */
export interface ProgressReporter {
  /** A notice with a `cause` is given once in a chat. */
  tell(notice: RawNotice, cause?: string): Promise<void>;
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
  /** What `fitted` holds but was not sent, since the model cannot read it. */
  refusedMedia: Media[];
  costUsd?: number;
  /** The spending limits left the reply less room than the model has. */
  isBounded?: boolean;
}

/** One thing to ask of a model, however many attempts it takes. */
export interface ModelCall<F extends Fitted> {
  purpose: RecordOf<'request'>['purpose'];
  chat?: string;
  /** What a proxied request is booked under. */
  client?: string;
  project?: string;
  /** Of the send that this call is part of. Every attempt reserves its cost there. */
  allowance: Allowance;
  model: string;
  signal: AbortSignal;
  progress: ProgressReporter;
  /** Builds the request afresh for each attempt, in a chat with `planRequest`. It stores nothing. Throws a `LeewayError` if nothing can fit. */
  fit(limits: Limits): Promise<F>;
  /** This fit will be sent, so whatever it made may be stored and told. */
  beforeSend?(fitted: F): Promise<void>;
  /** The last fit has waited for a quota or for the user. This rejects if it may no longer be sent. */
  afterWait?(): Promise<void>;
  onPart?(part: Part): void;
  /** Whether part of a reply has been relayed, so that no other attempt can follow. */
  hasRelayed?(): boolean;
  /** An attempt ended early, and `sent` holds what had arrived. */
  onInterrupted?(sent: Sent<F>, finish: Finish): Promise<void>;
}

export type CallResult<F extends Fitted> =
  | ({ kind: 'replied'; truncated: boolean } & Sent<F>)
  | { kind: 'stopped' }
  | { kind: 'failed'; notice: RawNotice; failure: Failure; fitted: F };

export interface RecoveryPolicy {
  /** Nothing depends on the call, so it neither backs off nor changes model. It still waits for a known quota. */
  optional?: boolean;
  /** The request holds a conversation, which can go in a plainer form if the server rejects it. */
  hasHistory?: boolean;
  /** Text that has been passed on cannot be taken back, so another attempt would say it twice. */
  stopsAfterText?: boolean;
  /** The tools are Leeway's own, so the request can go without them if the server refuses them. */
  mayDropTools?: boolean;
  /** Nothing but its size is changed: not its model, fields or media. The server is asked nothing else about it. */
  goesAsItIs?: boolean;
}

export const RECOVERY_POLICY: Record<ModelCall<Fitted>['purpose'], RecoveryPolicy> = {
  chat: { hasHistory: true, mayDropTools: true },
  tool: { hasHistory: true, mayDropTools: true },
  provider: { hasHistory: true, stopsAfterText: true },
  proxy: { goesAsItIs: true },
  reading: {},
  summary: { optional: true },
  check: { optional: true },
};
