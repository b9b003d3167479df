import type { Clock } from '../ports';
import type { RecordOf, Tier } from '../types';
import { newId } from '../util/hash';
import {
  costOfUsage,
  hasPrice,
  LEAST_REPLY_ROOM,
  mostCostOf,
  type Pricing,
  type RequestSize,
} from './pricing';

/** Faster than any Gemini model is taken to think. */
const FASTEST_TOKENS_PER_MS = 1;

type Request = RecordOf<'request'>;

/** One attempt at a model call that is about to leave. */
export interface BillableAttempt
  extends RequestSize, Pick<Request, 'purpose' | 'budget' | 'chat' | 'client' | 'project' | 'leftOutTokens'> {
  /** Nothing depends on it, so it is refused where another would be asked about. */
  isOptional?: boolean;
}

/** What came of an attempt. With no usage, it was rejected and costs nothing. */
export interface Settlement extends Pick<
  Request,
  'outcome' | 'usage' | 'estimated' | 'quota' | 'responseId'
> {
  /** The model that answered, which for an alias is not the one that was asked. */
  modelVersion?: string;
  /** The tier that a quota error named. */
  tier?: Tier;
}

/** Permission to send one attempt. It must be settled, whatever the outcome. */
export interface Reservation {
  /** Set if the reply must be shorter than the request would permit. */
  maxOutputTokens?: number;
  /** Books the attempt, and gives its cost. */
  settle(settlement: Settlement): Promise<number | undefined>;
}

export function reservationRecordOf(
  attempt: BillableAttempt,
  account: string,
  pricing: Pricing,
  replyTokens: number,
  clock: Clock,
): RecordOf<'reservation'> {
  const { model, purpose, tokens, budget, chat, client, project, leftOutTokens } = attempt;
  const usage = { input: tokens, cached: 0, output: 0, thinking: 0 };
  return {
    kind: 'reservation',
    id: newId(),
    at: clock.now(),
    chat,
    client,
    project,
    account,
    model,
    purpose,
    tokens,
    budget,
    leftOutTokens,
    usage,
    estimated: true,
    costUsd: costOfUsage(pricing, model, usage),
    heldUsd: mostCostOf(pricing, attempt, replyTokens),
    free: pricing.tier === 'free' || undefined,
    assumedPaid: pricing.tier === undefined || undefined,
    assumedPrice: (pricing.tier !== 'free' && !hasPrice(pricing, model)) || undefined,
  };
}

export function settledRecordOf(
  reservation: RecordOf<'reservation'>,
  settlement: Settlement,
  pricing: Pricing,
  clock: Clock,
): Request {
  const { outcome, usage, estimated, quota, responseId, modelVersion } = settlement;
  // The user's own price for a name holds, whichever model answers to it.
  const isRepriced =
    modelVersion && hasPrice(pricing, modelVersion) && !Object.hasOwn(pricing.prices, reservation.model);
  const model = isRepriced ? modelVersion : reservation.model;
  const costUsd = usage && costOfUsage(pricing, model, usage);
  const unseenTokens = LEAST_REPLY_ROOM + Math.max(0, clock.now() - reservation.at) * FASTEST_TOKENS_PER_MS;
  const unseenReplyUsd = costOfUsage(pricing, model, { input: 0, output: unseenTokens });
  return {
    ...reservation,
    kind: 'request',
    // If the clock was put back meanwhile, the record still follows its reservation.
    at: Math.max(clock.now(), reservation.at),
    outcome,
    usage,
    estimated: (usage && estimated) || undefined,
    quota,
    responseId,
    costUsd,
    heldUsd: costUsd ? heldUsdOf(settlement, costUsd, unseenReplyUsd, reservation.heldUsd) : undefined,
    assumedPrice: (usage && !isRepriced && reservation.assumedPrice) || undefined,
  };
}

/**
 * What an attempt counts for against the limits, since Gemini also bills for output that never arrived. A reply that
 * broke off is retried automatically, and keeps its whole reservation. One that was stopped, or has no server count,
 * keeps only an ordinary reply plus the thinking possible in its time. Otherwise a few presses of Stop would use up
 * the daily cap.
 */
function heldUsdOf(
  { outcome, estimated }: Settlement,
  costUsd: number,
  unseenReplyUsd: number,
  reservedUsd: number,
): number | undefined {
  const hasEnded = outcome === 'complete' || outcome === 'truncated' || outcome === 'blocked';
  if (hasEnded && !estimated) return undefined;
  const mostUsd = hasEnded || outcome === 'stopped' ? costUsd + unseenReplyUsd : Infinity;
  return Math.max(costUsd, Math.min(mostUsd, reservedUsd));
}
