import * as l10n from '@vscode/l10n';
import type { Level, Meter, UsageLimit } from '../types';
import { formatShort, formatUsd } from '../util';

const WARNING_SHARE = 0.8;

export interface FirstLimit {
  text: string;
  level: Level;
  limit: UsageLimit;
}

/** The quota or cap that will stop the user first, unless the context is nearer to its own limit. */
export function firstLimitOf(
  meter: Meter,
  limits: readonly UsageLimit[],
  now: number,
): FirstLimit | undefined {
  // A per-minute quota only delays a request, so a used-up daily limit ranks above it.
  const shareOf = ({ kind, used, limit }: UsageLimit) =>
    Math.min(kind.endsWith('Minute') ? 0.99 : 1, limit > 0 ? used / limit : 1);
  const [limit] = limits.filter(({ resetsAt }) => resetsAt > now).toSorted((a, b) => shareOf(b) - shareOf(a));
  if (!limit || shareOf(limit) <= Math.min(0.99, meter.stable / meter.budget.tokens)) return undefined;
  const share = shareOf(limit);
  return {
    text: describeLimit(limit, meter.model),
    level: share >= 1 ? 'critical' : share >= WARNING_SHARE ? 'warning' : 'ok',
    limit,
  };
}

function describeLimit({ kind, used, limit }: UsageLimit, model: string): string {
  const figures = [formatShort(used), formatShort(limit), model];
  switch (kind) {
    case 'dailyCap':
      return l10n.t(
        'Nearest limit: your daily cap, with {0} of {1} used. It resets at midnight.',
        formatUsd(used),
        formatUsd(limit),
      );
    case 'requestsPerDay':
      return l10n.t(
        'Nearest limit: the daily quota of {2}, with {0} of {1} requests used. It resets at midnight Pacific time.',
        ...figures,
      );
    case 'tokensPerDay':
      return l10n.t(
        'Nearest limit: the daily quota of {2}, with {0} of {1} tokens used. It resets at midnight Pacific time.',
        ...figures,
      );
    case 'requestsPerMinute':
      return l10n.t(
        'Nearest limit: the per-minute quota of {2}, with {0} of {1} requests used. It frees within a minute.',
        ...figures,
      );
    case 'tokensPerMinute':
      return l10n.t(
        'Nearest limit: the per-minute quota of {2}, with {0} of {1} tokens used. It frees within a minute.',
        ...figures,
      );
  }
}
