import * as l10n from '@vscode/l10n';
import { formatCount } from '../../util';
import { EVIDENCE_DAYS, type Evidence, type Insight } from './insight';

const LEAST_HITS = 3;
/** Two requests of this share pass in one minute, with a margin for a count that differs from the server's. */
const SHARE_OF_QUOTA = 0.45;

export function* quotaHits({ quotaHits: hits, settings }: Evidence): Iterable<Insight> {
  // No cap helps against a quota of requests, or of a day.
  const curable = hits.filter(({ quota }) => quota?.metric === 'tokens' && quota.per === 'minute');
  const limit = curable.findLast(({ quota }) => quota?.limit)?.quota?.limit;
  if (!limit) return;
  const cap = Number((limit * SHARE_OF_QUOTA).toPrecision(2));
  if ((settings.maxContextTokens ?? Infinity) <= cap) return;

  // The retries of one send fall within a minute, and are one occasion.
  let occasions = 0;
  let last = -Infinity;
  for (const hit of curable) {
    if (hit.tokens <= cap || hit.quota?.limit !== limit || hit.at - last < 60_000) continue;
    occasions++;
    last = hit.at;
  }
  if (occasions < LEAST_HITS) return;
  yield {
    id: `quota/${limit}`,
    title: l10n.t('A lower cap would avoid quota waits'),
    evidence: l10n.t(
      'Your quota of {0} tokens a minute rejected a request above {1} tokens {2} times. Two requests of that size pass in a minute.',
      formatCount(limit),
      formatCount(cap),
      occasions,
    ),
    saving: l10n.t('Saves up to {0} rejections in {1} days', occasions, EVIDENCE_DAYS),
    action: { kind: 'setCap', tokens: cap },
  };
}
