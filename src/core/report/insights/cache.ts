import * as l10n from '@vscode/l10n';
import type { AdviceAction } from '../../monitor/advice';
import { entryOf, priceAt } from '../../monitor/totals';
import { formatShort, formatUsd, sum } from '../../util';
import { EVIDENCE_DAYS, type Evidence, type Insight, type Turn } from './insight';

type Cause = NonNullable<Turn['prefixBreak']> | 'pause';

/** Gemini's implicit cache holds no shorter prefix. */
const CACHEABLE_TOKENS = 4096;
/** Google states no lifetime for the cache, so a pause is named only as what came before the miss. */
const PAUSE_MINUTES = 10;
const LEAST_MISSES = 4;
/** Any chat misses now and then, so a cause is reported only if it affects this share of the turns. */
const LEAST_SHARE = 0.2;

function explain(cause: Cause): { title: string; why: string; action: AdviceAction } {
  switch (cause) {
    case 'compression':
      return {
        title: l10n.t('Frequent compression misses the cache'),
        why: l10n.t('Each came after a compression. A higher threshold or cap makes them rarer.'),
        action: { kind: 'openSetting', setting: 'thresholds.compress' },
      };
    case 'model':
      return {
        title: l10n.t('Changing models misses the cache'),
        why: l10n.t('Each came after a change of model. Keep to one model within a chat.'),
        action: { kind: 'selectModel' },
      };
    case 'instructions':
      return {
        title: l10n.t('Changing instructions miss the cache'),
        why: l10n.t('Each came after the instructions changed. Edit them between chats, not during one.'),
        action: { kind: 'newChat' },
      };
    case 'attachments':
      return {
        title: l10n.t('Changing attachments miss the cache'),
        why: l10n.t('Each came after the attached text changed. A smaller focus has less to send again.'),
        action: { kind: 'openSetting', setting: 'focusTokens' },
      };
    case 'edit':
      return {
        title: l10n.t('Changing earlier messages misses the cache'),
        why: l10n.t('Each came after an earlier message changed. A shorter history has less to send again.'),
        action: { kind: 'compress' },
      };
    case 'pause':
      return {
        title: l10n.t('Long chats miss the cache after a pause'),
        why: l10n.t('Each came after {0} minutes or more. Compress before you leave a chat.', PAUSE_MINUTES),
        action: { kind: 'compress' },
      };
  }
}

export function* cacheMisses({ chats, prices }: Evidence): Iterable<Insight> {
  const misses = new Map<Cause, { turn: Turn; tokens: number }[]>();
  let cacheable = 0;
  for (const { turns } of chats) {
    for (const [index, turn] of turns.entries()) {
      const previous = turns[index - 1];
      // The cache lowers only the price, so a miss on the free tier loses nothing.
      if (!previous?.usage || !turn.usage || turn.costUsd === 0) continue;
      const reusable = Math.min(previous.usage.input, turn.usage.input);
      if (reusable < CACHEABLE_TOKENS) continue;
      cacheable++;
      const paused = turn.at - previous.at >= PAUSE_MINUTES * 60_000;
      const cause = turn.prefixBreak ?? (paused ? 'pause' : undefined);
      if (cause && turn.usage.cached < reusable / 2)
        entryOf(misses, cause, () => []).push({ turn, tokens: reusable - turn.usage.cached });
    }
  }

  for (const [cause, missed] of misses) {
    if (missed.length < Math.max(LEAST_MISSES, cacheable * LEAST_SHARE)) continue;
    const { title, why, action } = explain(cause);
    const tokens = formatShort(sum(missed, (miss) => miss.tokens));
    const usd = sum(
      missed,
      (miss) => priceAt(miss.turn, miss.tokens, prices, (price) => price.input - price.cached) ?? 0,
    );
    yield {
      id: `cache/${cause}`,
      title,
      evidence: l10n.t(
        '{0} of {1} follow-up turns paid in full for {2} tokens that could have been cached. {3}',
        missed.length,
        cacheable,
        tokens,
        why,
      ),
      saving: usd
        ? l10n.t('Saves up to {0} in {1} days', formatUsd(usd), EVIDENCE_DAYS)
        : l10n.t('Saves the full price of up to {0} tokens in {1} days', tokens, EVIDENCE_DAYS),
      action,
    };
  }
}
