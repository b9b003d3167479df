import type { Clock, Host } from '../ports';
import type { RecordOf, Settings } from '../types';
import { Queue, sum, wordingOf, type Wording } from '../util';
import type { Billing } from './billing';
import { questionOn, refusalOf, type Shortfall } from './cost-questions';
import {
  costOfUsage,
  costRangeOf,
  hasPrice,
  replyBoundOf,
  USUAL_REPLY_TOKENS,
  type CostRange,
  type Pricing,
  type RequestSize,
} from './pricing';
import { reservationRecordOf, settledRecordOf, type BillableAttempt, type Reservation } from './reservation';
import type { UsageLedger } from './usage-ledger';

const POLL_MS = 100;
/** Another process may be suspended, so its reservation is not waited for without end. */
const LONGEST_WAIT_MS = 120_000;
/** The findings of Read everything, and summaries, may be this much dearer than was estimated. */
const PREPARATION_MARGIN = 1.25;

interface AllowancePorts {
  ledger: UsageLedger;
  billing: Billing;
  clock: Clock;
  settings: () => Pick<Settings, 'confirmAboveUsd' | 'dailyCapUsd'>;
}

interface AllowanceOptions {
  /** Without it, whatever would need a confirmation is refused. */
  confirm?: Host['confirm'];
  /** The cost of the one send has no limit of its own. */
  dailyCapOnly?: boolean;
}

/** What a send is expected to need beside its main request. */
interface Forecast {
  /** The estimated cost of all of it, with its summaries and Read everything. */
  usualUsd?: number;
  /** If the model may call tools, the size of the further request that this takes. */
  nextTokens?: number;
  /** The model that was chosen, if the request's is a dearer one. That is always asked about. */
  insteadOf?: string;
}

/** What the limits leave for a send, in US dollars. */
interface MoneyLeft {
  send: number;
  day: number;
  /** What requests under way have reserved of the day's, and may give back. */
  reservedToday: number;
  spentToday: number;
  ledgerFault?: Wording;
}

/**
 * What one send may spend, over all of its attempts, tool steps, summaries and parts. Each of them reserves the
 * most that it can cost before it leaves, within both the send's limit and the daily cap. A confirmation replaces
 * the send's limit with the amount that it stated, and lifts the cap for that amount only if it named the cap.
 */
export class Allowance {
  /** What the settled attempts count for against the limits. */
  private spentUsd = 0;
  private readonly open = new Set<RecordOf<'reservation'>>();
  private confirmed?: { usd: number; passesCap: boolean };
  private dailyCapOnly: boolean;
  private hasBrokenOff = false;
  private ledgerFault?: Wording;
  /** Parallel attempts reserve one at a time, so that two never claim the same money or both ask the user. */
  private readonly queue = new Queue();

  constructor(
    private readonly ports: AllowancePorts,
    private readonly options: AllowanceOptions,
  ) {
    this.dailyCapOnly = options.dailyCapOnly ?? false;
  }

  /** Asks now about a send that the limits will not cover, before any of it is paid for. Rejects on a no. */
  async approve(size: RequestSize, forecast: Forecast, signal: AbortSignal): Promise<void> {
    const pricing = await this.ports.billing.pricing();
    const main = costRangeOf(pricing, size);
    const { nextTokens } = forecast;
    const usualUsd = Math.max(forecast.usualUsd ?? 0, main.usualUsd);
    const beforeUsd = (usualUsd - main.usualUsd) * size.margin;
    const range = {
      usualUsd,
      neededUsd: beforeUsd + main.neededUsd,
      mostUsd:
        beforeUsd * PREPARATION_MARGIN +
        main.mostUsd +
        (nextTokens ? costRangeOf(pricing, { ...size, tokens: nextTokens }).neededUsd : 0),
    };
    if (range.mostUsd === 0) return;
    const shortfall = this.shortfallOf(range, await this.moneyLeft(), pricing, size.model);
    if (forecast.insteadOf) shortfall.change = { from: forecast.insteadOf, to: size.model };
    if (shortfall.limit || shortfall.cap || shortfall.ledgerFault || shortfall.change)
      await this.ask(shortfall, range.mostUsd, signal);
  }

  /** Takes back a confirmation that was given for something else, such as another model. */
  revoke(): void {
    this.confirmed = undefined;
  }

  /** What may still be spent without asking, once the requests under way have given back what they reserved. */
  async leftUsd(): Promise<number> {
    const { send, day, reservedToday } = await this.moneyLeft();
    return Math.max(0, Math.min(send + this.reservedUsd, day + reservedToday));
  }

  /** Whether this request, at its likely cost, leaves enough for the one that tool results would need. */
  async coversToolStep(size: RequestSize, nextTokens: number, isCached: boolean): Promise<boolean> {
    const pricing = await this.ports.billing.pricing();
    const { model, tokens } = size;
    const likelyUsd = costOfUsage(pricing, model, {
      input: tokens,
      cached: isCached ? tokens : 0,
      output: USUAL_REPLY_TOKENS,
    });
    const next = costRangeOf(pricing, { ...size, tokens: nextTokens });
    return likelyUsd + next.neededUsd <= (await this.leftUsd());
  }

  /**
   * Resolves once the attempt may leave. Rejects with `SpendingRefused` if it may not. `onWait` is called
   * if other sends have reserved what it needs, and may give that back.
   */
  reserve(attempt: BillableAttempt, signal: AbortSignal, onWait?: () => void): Promise<Reservation> {
    // An abort must not abandon a reservation that is being made, so the queue is not given the signal.
    return this.queue.run(async () => {
      const { billing, clock } = this.ports;
      for (let waitedMs = 0; ;) {
        signal.throwIfAborted();
        const pricing = await billing.pricing();
        const range = costRangeOf(pricing, attempt);
        const left = await this.moneyLeft();
        const leftUsd = Math.min(left.send, left.day);
        if (range.mostUsd === 0 || leftUsd >= range.neededUsd) {
          const reservation = await this.book(attempt, pricing, range, leftUsd);
          if (reservation) return reservation;
          // Two processes that each saw the other must not try again in step.
          if (!this.ledgerFault) await clock.sleep(clock.random() * POLL_MS, signal);
          continue;
        }

        const mayWait = this.reservedUsd > 0 || waitedMs < LONGEST_WAIT_MS;
        const available = mayWait
          ? left
          : { ...left, reservedToday: 0, spentToday: left.spentToday + left.reservedToday };
        const shortfall = this.shortfallOf(range, available, pricing, attempt.model);
        if (!shortfall.limit && !shortfall.cap && !shortfall.ledgerFault) {
          if (waitedMs === 0 && this.reservedUsd === 0) onWait?.();
          await clock.sleep(POLL_MS, signal);
          waitedMs += POLL_MS;
        } else if (attempt.isOptional) throw refusalOf(shortfall);
        // Read everything has more parts to come, and should not ask again for each.
        else
          await this.ask(
            shortfall,
            range.mostUsd + (attempt.purpose === 'reading' ? this.spentUsd / 2 : 0),
            signal,
          );
      }
    });
  }

  private async moneyLeft(): Promise<MoneyLeft> {
    const { confirmed } = this;
    const today = await this.ports.ledger.today().catch((error: unknown) => {
      this.ledgerFault = wordingOf(error);
      return { spentUsd: 0, reservedUsd: 0 };
    });
    const ledgerFault = confirmed?.passesCap ? undefined : this.ledgerFault;
    return {
      send: this.limitUsd() - this.spentUsd - this.reservedUsd,
      day: ledgerFault ? 0 : this.capUsd() - today.spentUsd - today.reservedUsd,
      reservedToday: today.reservedUsd,
      spentToday: today.spentUsd,
      ledgerFault,
    };
  }

  private get reservedUsd(): number {
    return sum(this.open, ({ heldUsd }) => heldUsd);
  }

  private limitUsd(): number {
    return this.confirmed?.usd ?? (this.dailyCapOnly ? Infinity : this.ports.settings().confirmAboveUsd);
  }

  private capUsd(): number {
    return this.confirmed?.passesCap ? Infinity : this.ports.settings().dailyCapUsd;
  }

  /** Which limits are in the way even if all that is reserved is given back. */
  private shortfallOf(
    { usualUsd, neededUsd }: CostRange,
    left: MoneyLeft,
    pricing: Pricing,
    model: string,
  ): Shortfall {
    const { ledgerFault, spentToday } = left;
    const passesLimit = left.send + this.reservedUsd < neededUsd;
    const passesCap = !ledgerFault && left.day + left.reservedToday < neededUsd;
    return {
      usualUsd,
      spentUsd: this.spentUsd,
      limit: passesLimit ? { usd: this.limitUsd(), wasConfirmed: this.confirmed !== undefined } : undefined,
      cap: passesCap ? { usd: this.capUsd(), todayUsd: spentToday } : undefined,
      ledgerFault,
      assumesPaid: pricing.tier === undefined,
      unpriced: hasPrice(pricing, model) ? undefined : model,
    };
  }

  private async ask(shortfall: Shortfall, furtherUsd: number, signal: AbortSignal): Promise<void> {
    // Whole cents, so that what is stated is exactly what is allowed.
    const usd = Math.ceil((this.spentUsd + this.reservedUsd + furtherUsd) * 100 + 0.01) / 100;
    const question = questionOn(shortfall, usd);
    const consent = (await this.options.confirm?.(question, signal)) ?? 'no';
    signal.throwIfAborted();
    if (consent === 'no') throw refusalOf(shortfall);
    if (consent === 'free') return this.ports.billing.declareTier('free');
    if (consent === 'always' && question.kind === 'cost') {
      this.dailyCapOnly = true;
      this.confirmed = undefined;
    } else this.confirmed = { usd, passesCap: question.kind === 'dailyCap' };
  }

  /** Gives nothing if another process was quicker, or if the ledger has failed. */
  private async book(
    attempt: BillableAttempt,
    pricing: Pricing,
    range: CostRange,
    leftUsd: number,
  ): Promise<Reservation | undefined> {
    const { ledger, clock } = this.ports;
    const isFree = range.mostUsd === 0;
    // A reply that breaks off keeps its reservation, so after one, each retry leaves half for the next.
    const usd = this.hasBrokenOff ? Math.max(range.neededUsd, leftUsd / 2) : leftUsd;
    const maxOutputTokens = isFree ? undefined : replyBoundOf(pricing, attempt, usd);
    const account = await ledger.accountId();
    const record = reservationRecordOf(
      attempt,
      account,
      pricing,
      maxOutputTokens ?? attempt.maxOutputTokens,
      clock,
    );
    const capUsd = isFree ? Infinity : this.capUsd();
    const isBooked = await ledger.reserve(record, capUsd).catch((error: unknown) => {
      this.ledgerFault = wordingOf(error);
      return capUsd === Infinity;
    });
    if (!isBooked) return undefined;
    this.open.add(record);
    return { maxOutputTokens, settle: this.settlerOf(record, pricing) };
  }

  private settlerOf(reservation: RecordOf<'reservation'>, pricing: Pricing): Reservation['settle'] {
    const { ledger, billing, clock } = this.ports;
    return async (settlement) => {
      const request = settledRecordOf(reservation, settlement, pricing, clock);
      await ledger.record(request);
      this.open.delete(reservation);
      this.spentUsd += request.heldUsd ?? request.costUsd ?? 0;
      this.hasBrokenOff ||= request.heldUsd === reservation.heldUsd;
      if (settlement.tier) await billing.noteStatedTier(settlement.tier);
      return request.costUsd;
    };
  }
}
