import type { Attachment } from './attachment';
import type { Content, ToolDeclaration } from './content';
import type { CompressionReport } from './entries';
import type { Quota } from './failure';
import type { Activity, AttachmentEstimate } from './items';
import type { Meter } from './meter';
import type { Notice, RawNotice } from './notice';
import type { StrategyName } from './settings';
import type { ServerTokens } from './tokens';

export interface Draft {
  text: string;
  attachments: Attachment[];
  /** Credentials in the text go as they were typed. */
  allowSecrets?: boolean;
}

export interface CostQuestion {
  kind: 'cost' | 'dailyCap' | 'dearerModel';
  text: string;
  /** What the figures assume. */
  detail?: string;
  costUsd: number;
  /** The most that the send may cost after a yes. */
  allowsUsd: number;
  assumesPaid: boolean;
}

export type Confirmation = CostQuestion | { kind: 'secret'; text: string; label: string };

/**
 * `always` means "don't ask again in this chat", and answers the kind `cost` alone. `free` means "this account
 * is on the free tier", and answers a question that `assumesPaid`.
 */
export type Consent = 'yes' | 'always' | 'free' | 'no';

export type ChatEvent =
  /** `items()` or `title` has changed. */
  | { kind: 'changed' }
  /** The draft is saved as a question, so the face may clear it. */
  | { kind: 'accepted' }
  | { kind: 'activity'; activity: Activity }
  /** More of the reply that is streaming. */
  | { kind: 'delta'; text: string; thinking: boolean }
  /** The streamed text is now among the items, whether or not it was finished. */
  | { kind: 'streamEnd' }
  /** A notice that was just added to the items. */
  | { kind: 'notice'; notice: Notice }
  | { kind: 'compressed'; report: CompressionReport }
  /** The meter of a send in progress: as the request leaves, as the reply grows, and when it is in. */
  | { kind: 'meter'; meter: Meter; moment: 'send' | 'stream' | 'reply' };

export type SendResult<Told = Notice> =
  /** With `lacksEdits`, the model tried to edit files and none of its edits could be made. */
  | { kind: 'answered'; lacksEdits?: boolean }
  /** The question is saved, and `notice`, which is among the items, says why there is no complete answer. */
  | { kind: 'failed'; notice: Told }
  | { kind: 'stopped' }
  /** Nothing was saved or sent, so the face keeps the draft. `notice` is not among the items. */
  | { kind: 'refused'; notice: Told };

export type RawSendResult = SendResult<RawNotice>;

export interface Measurement {
  meter: Meter;
  attachments: AttachmentEstimate[];
}

export interface CompressOptions {
  strategy?: StrategyName;
  /** By default, 40% of the budget or half of the present size, whichever is less. */
  targetTokens?: ServerTokens;
  /** What the summary and the kept passages should favour. */
  focus?: string;
}

export interface PreviewGroup {
  messages: number;
  tokens: number;
  /** The openings of its first and last few messages, with an ellipsis for those between. */
  samples: string[];
}

/** A compression that is worked out, summary included, but not yet applied. */
export interface CompressionPreview {
  report: CompressionReport;
  kept: PreviewGroup;
  /** What stays by its start and end alone. Its tokens are those that are left. */
  shortened: PreviewGroup;
  summarised: PreviewGroup;
  dropped: PreviewGroup;
  summary?: { text: string; tokens: number };
  /** Why there is no summary although the strategy makes one. */
  summaryProblem?: string;
  /** The labels of attachments that move from Whole to Focus. */
  focused: string[];
}

export interface NextRequest {
  model: string;
  tokens: number;
  /** The JSON body, as the SDK would send it. */
  body: object;
  /** What the send would tell the user, and anything in which it could differ from `body`. */
  notices: Notice[];
}

/** A conversation that another extension owns. */
export interface ExternalRequest {
  model: string;
  system?: string;
  contents: Content[];
  tools?: ToolDeclaration[];
  toolMode?: 'auto' | 'any';
}

/** A quota that the server has reported for the present account. */
export interface KnownQuota extends Required<Quota> {
  model: string;
  /** In the last minute, or since the quota's day began. */
  used: number;
}
