import * as l10n from '@vscode/l10n';
import type { AttachmentEstimate, Breakdown, Budget, Level, Meter } from '../types';
import { formatCount, formatShort, percentOf, phrase, sum, tokensOf, type Wording } from '../util';

/** A bar of text. It is empty only at zero and full only at the budget, so neither end misleads. */
export function progressBar(tokens: number, budget: number, width = 20): string {
  const nearest = Math.round((tokens / budget) * width);
  const filled = tokens <= 0 ? 0 : tokens >= budget ? width : Math.min(width - 1, Math.max(1, nearest));
  return '█'.repeat(filled) + '░'.repeat(width - filled);
}

/** Names the limit that binds, as the value of a label such as "Limit:". */
export function describeBudget(budget: Budget): string {
  switch (budget.bound) {
    case 'window':
      return budget.reserve > 0
        ? l10n.t("the model's window, less {0} tokens kept for the reply", formatCount(budget.reserve))
        : l10n.t("the model's window");
    case 'enforced':
      return l10n.t('the size that the server enforced');
    case 'quota':
      return l10n.t('your per-minute token quota');
    case 'cap':
      return l10n.t('your context cap');
  }
}

export function describeAlert({ tokens, budget }: Pick<Meter, 'tokens' | 'budget'>): Wording {
  const figures = [formatCount(tokens), formatCount(budget.tokens), percentOf(tokens, budget.tokens)];
  switch (budget.bound) {
    case 'window':
      return budget.reserve > 0
        ? phrase(
            "The context is at {0} / {1} tokens ({2}%) of the model's window, less {3} tokens kept for the reply.",
            ...figures,
            formatCount(budget.reserve),
          )
        : phrase("The context is at {0} / {1} tokens ({2}%) of the model's window.", ...figures);
    case 'enforced':
      return phrase(
        'The context is at {0} / {1} tokens ({2}%) of the size that the server enforced.',
        ...figures,
      );
    case 'quota':
      return phrase('The context is at {0} / {1} tokens ({2}%) of your per-minute token quota.', ...figures);
    case 'cap':
      return phrase('The context is at {0} / {1} tokens ({2}%) of your context cap.', ...figures);
  }
}

/** Says how much of the count is the server's, and how much is local. */
export function describeBasis({ tokens, measured }: Pick<Meter, 'tokens' | 'measured'>): string {
  if (measured === 0) return l10n.t('counted locally');
  if (measured >= tokens) return l10n.t('measured by the server');
  return l10n.t(
    '{0} measured by the server, {1} counted locally',
    formatCount(measured),
    formatCount(tokens - measured),
  );
}

export function describeLevel(level: Level): string {
  return {
    ok: l10n.t('OK'),
    info: l10n.t('Info'),
    warning: l10n.t('Warning'),
    critical: l10n.t('Critical'),
  }[level];
}

export function describeUsage(tokens: number, budget: number): string {
  return l10n.t(
    '{0} / {1} tokens ({2}%)',
    formatCount(tokens),
    formatCount(budget),
    percentOf(tokens, budget),
  );
}

/** What Read everything sends ahead of the request that the meter shows. */
export interface MeterSnapshot {
  tokens: number;
  requests: number;
}

export function snapshotOf(estimates: readonly AttachmentEstimate[]): MeterSnapshot | undefined {
  const readings = estimates
    .filter(({ mode, mark }) => mode === 'everything' && mark !== 'leftOut')
    .flatMap(({ offers }) => offers.filter(({ mode }) => mode === 'everything'));
  if (readings.length === 0) return undefined;
  return { tokens: tokensOf(readings), requests: sum(readings, ({ requests }) => requests) };
}

export function describeSnapshot({ tokens, requests }: MeterSnapshot): string {
  return requests === 1
    ? l10n.t('Read everything first sends {0} tokens in 1 request.', formatShort(tokens))
    : l10n.t(
        'Read everything first sends {0} tokens in about {1} requests.',
        formatShort(tokens),
        formatCount(requests),
      );
}

export function describeForecast(turnsLeft: number): Wording {
  if (turnsLeft === 0) return phrase('The next turn reaches the limit at this rate.');
  if (turnsLeft === 1) return phrase('About 1 turn left at this rate.');
  if (turnsLeft > 500) return phrase('Over 500 turns left at this rate.');
  return phrase('About {0} turns left at this rate.', turnsLeft);
}

export interface BreakdownRow {
  key: keyof Breakdown;
  label: string;
  tokens: number;
}

/** Every part of the next request, empty ones included, always in the same order. */
export function breakdownRows({ breakdown }: Pick<Meter, 'breakdown'>): BreakdownRow[] {
  const labels: [keyof Breakdown, string][] = [
    ['instructions', l10n.t('Instructions')],
    ['summary', l10n.t('Summary')],
    ['pins', l10n.t('Pins')],
    ['messages', l10n.t('Messages')],
    ['attachments', l10n.t('Attachments')],
    ['toolResults', l10n.t('Tool results')],
    ['draft', l10n.t('Draft')],
  ];
  return labels.map(([key, label]) => ({ key, label, tokens: breakdown[key] }));
}
