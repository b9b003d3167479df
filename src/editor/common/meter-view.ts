import * as l10n from '@vscode/l10n';
import {
  breakdownRows,
  describeBasis,
  describeBudget,
  describeForecast,
  describeLevel,
  describeSnapshot,
  describeUsage,
  firstLimitOf,
  formatCount,
  formatShort,
  formatUsd,
  percentOf,
  progressBar,
  translate,
  type Level,
  type Meter,
  type MeterSnapshot,
} from '../../core/common';
import { escapeMarkdown } from './plain-text';

export interface MeterView {
  text: string;
  /** The id of a theme colour. */
  background?: string;
  /** What a screen reader says. */
  label: string;
  /** Markdown, whose links run only `TOOLTIP_COMMANDS`. */
  tooltip: string;
}

export const TOOLTIP_COMMANDS = [
  'leeway.openDashboard',
  'leeway.compressContext',
  'leeway.showNextRequest',
  'leeway.selectModel',
] as const;

/** The icon changes with the colour, so that the level does not rest on colour alone. */
export const LOOKS: Record<Level, { icon: string; background?: string }> = {
  ok: { icon: 'dashboard' },
  info: { icon: 'info' },
  warning: { icon: 'warning', background: 'statusBarItem.warningBackground' },
  critical: { icon: 'error', background: 'statusBarItem.errorBackground' },
};

/** The whole of the status-bar item. There is no meter until the chat is first measured. */
export function viewOfMeter(
  meter: Meter | undefined,
  turnsLeft?: number,
  reading?: MeterSnapshot,
): MeterView {
  if (!meter) {
    const label = l10n.t('Leeway has not measured the next request yet');
    return { text: '$(dashboard) Leeway', label, tooltip: `${escapeMarkdown(label)}\n\n${links()}` };
  }
  const { tokens, budget, level } = meter;
  const { icon, background } = LOOKS[level];
  const usage = describeUsage(tokens, budget.tokens);
  const ahead = reading ? [describeSnapshot(reading)] : [];
  const extra = reading ? ` + ${formatShort(reading.tokens)}` : '';
  const first = firstLimitOf(meter, meter.usageLimits ?? [], Date.now());
  return {
    text: `$(${icon}) ${figure(tokens, budget.tokens)}${extra}`,
    background,
    label: [...ahead, l10n.t('Leeway, next request: {0}. Level: {1}', usage, describeLevel(level))].join(' '),
    tooltip: [
      first && escapeMarkdown(first.text),
      `**${escapeMarkdown(l10n.t('Next request: {0}', usage))}**`,
      `\`${progressBar(tokens, budget.tokens, 32)}\``,
      table(meter),
      [...ahead, ...facts(meter, turnsLeft)].map(escapeMarkdown).join('  \n'),
      '---',
      links(),
    ]
      .filter(Boolean)
      .join('\n\n'),
  };
}

/** For a workspace in which Leeway has not been used, where there is nothing to count yet. */
export function viewOfNoChat(budget: number): MeterView {
  const usage = l10n.t('Next request: {0}', describeUsage(0, budget));
  const hint = l10n.t('Nothing has been counted here yet. Opening the chat counts its instructions.');
  return {
    text: `$(${LOOKS.ok.icon}) ${figure(0, budget)}`,
    label: `Leeway. ${usage}`,
    tooltip: [`**${escapeMarkdown(usage)}**`, escapeMarkdown(hint), '---', links()].join('\n\n'),
  };
}

export function asLastMeasured(view: MeterView): MeterView {
  const note = l10n.t('As last measured here. Opening the chat measures it again.');
  return { ...view, tooltip: `${view.tooltip}\n\n${escapeMarkdown(note)}` };
}

export function figure(tokens: number, budget: number): string {
  return `${formatShort(tokens)} / ${formatShort(budget)} (${percentOf(tokens, budget)}%)`;
}

function table(meter: Meter): string {
  const rows = breakdownRows(meter).filter((row) => row.tokens > 0);
  if (rows.length === 0) return '';
  const lines = rows.map((row) => `| ${escapeMarkdown(row.label)} | &emsp;${formatCount(row.tokens)} |`);
  return ['| | |', '| :-- | --: |', ...lines].join('\n');
}

function facts(meter: Meter, turnsLeft: number | undefined): string[] {
  const lines = [
    l10n.t('Model: {0}', meter.model),
    l10n.t('Limit: {0}', describeBudget(meter.budget)),
    l10n.t('Tokens: {0}', describeBasis(meter)),
    describeCost(meter),
  ];
  if (meter.focusedTokens > 0) {
    lines.push(l10n.t('Attached: {0} tokens, read in Focus', formatCount(meter.focusedTokens)));
  }
  if (meter.tokens > meter.budget.tokens)
    lines.push(l10n.t('Leeway will fit the request before sending it.'));
  else if (turnsLeft !== undefined) lines.push(translate(describeForecast(turnsLeft)));
  return lines;
}

function describeCost({ tier, assumesPrice, costUsd, spentUsd }: Meter): string {
  if (tier === 'free') return l10n.t('Cost: free tier');
  const figures = [formatUsd(costUsd), formatUsd(spentUsd)];
  if (assumesPrice)
    return l10n.t('Cost at the dearest known price: {0} to send, {1} so far in this chat', ...figures);
  return tier
    ? l10n.t('Cost: {0} to send, {1} so far in this chat', ...figures)
    : l10n.t('Cost, if you are billed: {0} to send, {1} so far in this chat', ...figures);
}

function links(): string {
  const labels: Record<(typeof TOOLTIP_COMMANDS)[number], string> = {
    'leeway.openDashboard': l10n.t('Dashboard'),
    'leeway.compressContext': l10n.t('Compress'),
    'leeway.showNextRequest': l10n.t('Next Request'),
    'leeway.selectModel': l10n.t('Model'),
  };
  return TOOLTIP_COMMANDS.map((id) => `[${escapeMarkdown(labels[id])}](command:${id})`).join(' · ');
}
