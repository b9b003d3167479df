import * as l10n from '@vscode/l10n';
import { formatShort, formatUsd } from '../../util';
import type { AnyRequest } from '../../monitor/sources';
import type { PriceList } from '../../monitor/totals';
import { EVIDENCE_DAYS, type Insight } from './insight';

const CAP_TOKENS = 200_000;
const LEAST_REQUESTS = 20;

/** What Gemini CLI sent beyond a cap on its context. `requests` are those of the days that count as evidence. */
export function* uncappedAgents(requests: Iterable<AnyRequest>, prices: PriceList): Iterable<Insight> {
  const above = { requests: 0, tokens: 0, usd: 0 };
  for (const { source, model, usage } of requests) {
    if (source !== 'gemini-cli' || !usage || usage.input <= CAP_TOKENS) continue;
    const tokens = usage.input - CAP_TOKENS;
    const price = prices(model, usage.input);
    above.requests++;
    above.tokens += tokens;
    // What a cap takes out is old, and so is the part of a request that was cached.
    const cached = Math.min(tokens, usage.cached);
    if (price) above.usd += (cached * price.cached + (tokens - cached) * price.input) / 1e6;
  }
  if (above.requests < LEAST_REQUESTS) return;
  yield {
    id: 'agent-context',
    title: l10n.t('A cap on Gemini CLI’s context would send less'),
    evidence: l10n.t(
      '{0} of its requests in the last {1} days were above {2} tokens. In a protected terminal, it keeps to leeway.maxContextTokens.',
      above.requests,
      EVIDENCE_DAYS,
      formatShort(CAP_TOKENS),
    ),
    saving: above.usd
      ? l10n.t(
          'That cap would have saved up to {0} tokens ({1}), at list prices',
          formatShort(above.tokens),
          formatUsd(above.usd),
        )
      : l10n.t('That cap would have saved up to {0} tokens, at list prices', formatShort(above.tokens)),
    action: { kind: 'openProtectedTerminal' },
  };
}
