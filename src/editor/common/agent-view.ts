import * as l10n from '@vscode/l10n';
import {
  describeBudget,
  describeLevel,
  describeUsage,
  formatCount,
  formatUsd,
  progressBar,
  type AgentStatus,
} from '../../core/common';
import { escapeMarkdown } from './plain-text';
import { figure, LOOKS, type MeterView } from './meter-view';

/** The status-bar item while a protected terminal is the active one. */
export function viewOfAgent(agent: AgentStatus | undefined): MeterView {
  const link = `[${escapeMarkdown(l10n.t('Dashboard'))}](command:leeway.openDashboard)`;
  if (!agent) {
    const label = l10n.t('No Gemini client in this terminal has sent a request through Leeway yet.');
    const hint = l10n.t('Gemini CLI does so with an API key or Vertex AI, but not with its Google login.');
    const tooltip = [escapeMarkdown(label), escapeMarkdown(hint), '---', link].join('\n\n');
    return { text: `$(shield) ${l10n.t('No agent yet')}`, label, tooltip };
  }
  const { client, model, tokens, budget, level, leftOutTokens, waitingUntil, totals } = agent;
  const { icon, background } = LOOKS[level];
  const usage = describeUsage(tokens, budget.tokens);
  const facts = [
    l10n.t('Model: {0}', model),
    l10n.t('Limit: {0}', describeBudget(budget)),
    l10n.t('Left out of the latest request: {0} tokens', formatCount(leftOutTokens)),
    l10n.t('Cost, if billed: about {0} so far in this terminal', formatUsd(totals.costUsd)),
    ...(waitingUntil === undefined
      ? []
      : [l10n.t('The next request is held back until the server can take it.')]),
  ];
  const shownIcon = waitingUntil === undefined ? (level === 'ok' ? 'shield' : icon) : 'watch';
  return {
    text: `$(${shownIcon}) ${client} ${figure(tokens, budget.tokens)}`,
    background,
    label: l10n.t('Leeway, context of {0}: {1}. Level: {2}', client, usage, describeLevel(level)),
    tooltip: [
      `**${escapeMarkdown(l10n.t('Context of {0}: {1}', client, usage))}**`,
      `\`${progressBar(tokens, budget.tokens, 32)}\``,
      facts.map(escapeMarkdown).join('  \n'),
      '---',
      link,
    ].join('\n\n'),
  };
}
