import * as l10n from '@vscode/l10n';
import type { CostQuestion } from '../types';
import { formatUsd, LeewayError, phrase, translate, type Wording } from '../util';

/** Why a request may not leave unasked. */
export interface Shortfall {
  /** What the request, or all of a send that has not begun, is expected to cost. */
  usualUsd: number;
  /** What the send has cost before it. */
  spentUsd: number;
  /** The send's limit, if that could be passed. */
  limit?: { usd: number; wasConfirmed: boolean };
  /** The daily cap, if that could be passed. */
  cap?: { usd: number; todayUsd: number };
  /** Why the ledger cannot be used, if it cannot. */
  ledgerFault?: Wording;
  /** The chosen model, and the dearer one that would answer in its place. */
  change?: { from: string; to: string };
  assumesPaid: boolean;
  /** The model, if it has no known price. */
  unpriced?: string;
}

/** The spending limits stopped a request before it left. */
export class SpendingRefused extends LeewayError {}

export function questionOn(shortfall: Shortfall, allowsUsd: number): CostQuestion {
  const { usualUsd, cap, ledgerFault, change, assumesPaid, unpriced } = shortfall;
  const allowed = l10n.t('Proceeding allows this send up to {0} in all.', formatUsd(allowsUsd));
  const assumptions = [
    unpriced && l10n.t('{0} has no known price, so the dearest known price is assumed.', unpriced),
    assumesPaid && l10n.t('These costs assume that you pay for Gemini. On the free tier there are none.'),
  ];
  return {
    kind: cap || ledgerFault ? 'dailyCap' : change ? 'dearerModel' : 'cost',
    text: [...reasonsFor(shortfall), allowed].join(' '),
    detail: assumptions.filter(Boolean).join(' ') || undefined,
    costUsd: usualUsd,
    allowsUsd,
    assumesPaid,
  };
}

function reasonsFor({ usualUsd, spentUsd, limit, cap, ledgerFault, change }: Shortfall): string[] {
  const [usual, spent] = [formatUsd(usualUsd), formatUsd(spentUsd)];
  const reasons: string[] = [];
  if (change)
    reasons.push(l10n.t('{0} cannot take this request. {1} can, but costs more.', change.from, change.to));

  const isPlainlyAbove = limit && spentUsd === 0 && !limit.wasConfirmed && usualUsd > limit.usd;
  if (isPlainlyAbove)
    reasons.push(
      l10n.t(
        'This would cost about {0}, above the {1} at which Leeway asks first.',
        usual,
        formatUsd(limit.usd),
      ),
    );
  else if (spentUsd === 0) reasons.push(l10n.t('This would cost about {0}.', usual));
  else
    reasons.push(
      l10n.t('This send has cost up to {0} so far, and going on would cost about {1} more.', spent, usual),
    );

  if (limit?.wasConfirmed)
    reasons.push(l10n.t('That could pass the {0} that you allowed.', formatUsd(limit.usd)));
  else if (limit && !isPlainlyAbove)
    reasons.push(
      l10n.t('With a longer reply it could pass the {0} at which Leeway asks first.', formatUsd(limit.usd)),
    );

  if (cap) {
    const figures = [formatUsd(cap.todayUsd), formatUsd(cap.usd)];
    reasons.push(
      cap.todayUsd + usualUsd > cap.usd
        ? l10n.t('With the {0} counted today, that is above your daily cap of {1}.', ...figures)
        : l10n.t('With the {0} counted today, a longer reply could pass your daily cap of {1}.', ...figures),
    );
  }
  if (ledgerFault) reasons.push(l10n.t('It cannot be held to your daily cap. {0}', translate(ledgerFault)));
  return reasons;
}

export function refusalOf({ usualUsd, spentUsd, cap, ledgerFault }: Shortfall): SpendingRefused {
  if (ledgerFault)
    return new SpendingRefused(
      phrase('The request was not sent, since it cannot be held to the daily cap. {0}', ledgerFault),
    );
  if (spentUsd > 0) {
    return new SpendingRefused(
      cap
        ? phrase(
            'Leeway stopped after up to {0}: going on could pass the daily cap of {1}.',
            formatUsd(spentUsd),
            formatUsd(cap.usd),
          )
        : phrase('Leeway stopped after up to {0}: a higher cost was not confirmed.', formatUsd(spentUsd)),
    );
  }
  return new SpendingRefused(
    cap
      ? phrase(
          'Nothing was sent: it could pass the daily cap of {0}, with {1} counted today.',
          formatUsd(cap.usd),
          formatUsd(cap.todayUsd),
        )
      : phrase('Nothing was sent: the cost of about {0} was not confirmed.', formatUsd(usualUsd)),
  );
}
