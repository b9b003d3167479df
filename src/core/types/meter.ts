import type { Price, Tier } from './settings';
import type { ServerTokens } from './tokens';

export interface ModelInfo {
  id: string;
  name: string;
  window: ServerTokens;
  maxOutput?: number;
  /** Missing when unknown. */
  price?: Price;
}

/** The most that one request may carry, and which limit makes it so. */
export interface Budget {
  tokens: ServerTokens;
  /** The model's window, a smaller one that the server enforced, a per-minute quota, or the user's cap. */
  bound: 'window' | 'enforced' | 'quota' | 'cap';
  /** The advertised window. */
  window: ServerTokens;
  /** The part of the window kept free for the reply. It is not usage. */
  reserve: ServerTokens;
  /** When a learned limit is forgotten. */
  expiresAt?: number;
}

export type Level = 'ok' | 'info' | 'warning' | 'critical';

export interface Breakdown {
  instructions: number;
  summary: number;
  pins: number;
  messages: number;
  attachments: number;
  toolResults: number;
  draft: number;
}

/** A message or attachment that takes room in the next request. */
export interface ContextItem {
  id: string;
  kind: 'message' | 'attachment';
  label: string;
  tokens: ServerTokens;
  pinned: boolean;
  /** The chat item that shows it. */
  item: string;
}

/** Something besides the context that runs out: a quota of the model, or the daily cap in US dollars. */
export interface UsageLimit {
  kind: 'dailyCap' | `${'requests' | 'tokens'}Per${'Minute' | 'Day'}`;
  used: number;
  limit: number;
  resetsAt: number;
}

/** The next request against the budget: the one source of every figure that is shown. */
export interface Meter {
  model: string;
  /** The chosen model, while it cannot answer and `model` stands in for it. */
  insteadOf?: string;
  /** Missing until it is settled. Costs are then those of a paid tier. */
  tier?: Tier;
  /** The model has no known price, so costs are those of the dearest. */
  assumesPrice?: boolean;
  budget: Budget;
  /** The history as it stands, with the draft and attachments. Above the budget, the send will fit it first. */
  tokens: ServerTokens;
  /** Adds up to `tokens`. */
  breakdown: Breakdown;
  /** `tokens` without focused attachments and recalled passages. Levels, alerts and compression go by this. */
  stable: ServerTokens;
  level: Level;
  /** The share of `tokens` that the server reported. The rest is counted locally; all of it when this is 0. */
  measured: ServerTokens;
  /** Server tokens for one locally counted token. Missing until replies have calibrated it. */
  correction?: number;
  /** What is read in Focus would take this much if it were sent whole. */
  focusedTokens: ServerTokens;
  /** The part of `tokens` that is room for a Focus not yet made, which may take less. */
  focusRoom?: ServerTokens;
  /** The most that a question may add in recalled passages. Missing if it can add none, or if `tokens` has them. */
  recallRoom?: ServerTokens;
  /** The ten largest, largest first. */
  largest: ContextItem[];
  /** What Compress Context would free now, at the default target. */
  compressible: ServerTokens;
  /** Of sending now, summaries and complete readings included. 0 on the free tier. */
  costUsd: number;
  /** What the requests of this chat have cost. */
  spentUsd: number;
  /** Missing in a meter that an earlier version remembered. */
  usageLimits?: UsageLimit[];
}
