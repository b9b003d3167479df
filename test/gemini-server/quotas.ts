import type { Quota } from '../../src/core/types/failure';
import { quotaExceeded } from './errors';
import { valueFor } from './models';
import type { HttpError, RecordedRequest, ServerOptions } from './types';

const MINUTE = 60_000;
const pacificDate = new Intl.DateTimeFormat('en-US', { timeZone: 'America/Los_Angeles' });

const QUOTAS = [
  { option: 'requestsPerDay', metric: 'requests', per: 'day' },
  { option: 'tokensPerDay', metric: 'tokens', per: 'day' },
  { option: 'requestsPerMinute', metric: 'requests', per: 'minute' },
  { option: 'tokensPerMinute', metric: 'tokens', per: 'minute' },
] as const;

interface Use {
  model: string;
  at: number;
  day: string;
  tokens: number;
  requests: 1;
}

/** A minute is the last sixty seconds, and a day ends at Pacific midnight. Rejected requests use nothing. */
export class Quotas {
  private readonly uses: Use[] = [];

  check(request: RecordedRequest, options: ServerOptions): HttpError | undefined {
    const now = useOf(request);
    const violated: Required<Quota>[] = [];
    let waitMs = 1000;
    for (const { option, metric, per } of QUOTAS) {
      const limit = valueFor(options[option], now.model);
      if (limit === undefined) continue;
      const uses = this.uses.filter(
        (use) => use.model === now.model && (per === 'day' ? use.day === now.day : use.at > now.at - MINUTE),
      );
      let excess = uses.reduce((total, use) => total + use[metric], now[metric]) - limit;
      if (excess <= 0) continue;
      violated.push({ metric, per, limit });
      const lastToExpire = per === 'minute' ? uses.find((use) => (excess -= use[metric]) <= 0) : undefined;
      // Where waiting cannot help, Google still hints the time to the next full minute.
      waitMs = Math.max(
        waitMs,
        lastToExpire ? lastToExpire.at + MINUTE - now.at : MINUTE - (now.at % MINUTE),
      );
    }
    return violated.length > 0 ? quotaExceeded(now.model, violated, waitMs / 1000, options.tier) : undefined;
  }

  charge(request: RecordedRequest): void {
    this.uses.push(useOf(request));
  }
}

function useOf({ model, at, tokens }: RecordedRequest): Use {
  return { model, at, day: pacificDate.format(at), tokens, requests: 1 };
}
