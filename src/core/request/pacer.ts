import type { LearnedLimits } from '../models/learned-limits';
import type { Clock } from '../ports';
import { MINUTE_MS } from '../usage/last-minute';
import type { UsageLedger } from '../usage/usage-ledger';
import { tokensOf } from '../util';

interface Use {
  at: number;
  tokens: number;
}

/** The first moment at which one more request stays within both per-minute quotas. `uses` are oldest first. */
export function earliestStart(
  uses: Use[],
  tokens: number,
  most: { tokens: number; requests: number },
): number {
  let used = tokensOf(uses);
  let start = 0;
  for (const [expired, use] of uses.entries()) {
    if (used + tokens <= most.tokens && uses.length - expired < most.requests) break;
    used -= use.tokens;
    start = use.at + MINUTE_MS;
  }
  return start;
}

/** Holds requests back until the known per-minute quotas have room, so that a rate limit does not recur. */
export class Pacer {
  /** Requests that have left but are not in the ledger yet. */
  private readonly inFlight = new Set<Use & { model: string }>();
  private released = 0;

  constructor(
    private readonly learned: LearnedLimits,
    private readonly ledger: UsageLedger,
    private readonly clock: Clock,
  ) {}

  /** Resolves when the request may leave, to the function to call once it is in the ledger. */
  async waitForQuota(
    model: string,
    tokens: number,
    onWait: (until: number) => void,
    signal: AbortSignal,
  ): Promise<() => void> {
    for (;;) {
      const { quotas, quietUntil = 0 } = await this.learned.about(model);
      const most = { tokens: Infinity, requests: Infinity };
      for (const quota of quotas) if (quota.per === 'minute') most[quota.metric] = quota.limit;
      const { released } = this;
      const attempts = quotas.length > 0 ? await this.ledger.attempts(model, 'minute') : [];
      // A request that ended during the read may be neither among its records nor in flight.
      if (quotas.length > 0 && released !== this.released) continue;
      const now = this.clock.now();
      const uses = [
        ...attempts.flatMap(({ at, usage }) => (usage ? [{ at, tokens: usage.input }] : [])),
        ...[...this.inFlight].filter((use) => use.model === model),
      ].filter(({ at }) => at <= now);

      const start = Math.max(
        quietUntil,
        earliestStart(
          uses.sort((a, b) => a.at - b.at),
          tokens,
          most,
        ),
      );
      if (start <= now) {
        const use = { model, tokens, at: now };
        this.inFlight.add(use);
        return () => {
          this.inFlight.delete(use);
          this.released++;
        };
      }
      onWait(start);
      await this.clock.sleep(start - now, signal);
    }
  }
}
