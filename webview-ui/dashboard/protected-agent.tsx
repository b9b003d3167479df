import * as l10n from '@vscode/l10n';
import {
  describeBudget,
  describeUsage,
  formatCount,
  formatUsd,
  type AgentStatus,
  type Thresholds,
} from '../../src/core/common';
import { Icon } from '../shared/icon';
import { AgentEvents } from './agent-events';
import { Gauge } from './gauge';
import { LevelLabel, Section } from './parts';
import { folderName, formatClock } from './words';

/** One program that is sending through a proxy now. */
export function ProtectedAgent({ agent, thresholds }: { agent: AgentStatus; thresholds: Thresholds }) {
  const { tokens, budget, leftOutTokens, waitingUntil, totals } = agent;
  const folder = agent.project && folderName(agent.project);
  const tools = (
    <>
      <span class="muted clip" title={agent.project}>
        {[folder, agent.model].filter(Boolean).join(' · ')}
      </span>
      <LevelLabel level={agent.level} />
    </>
  );
  return (
    <Section id={`agent-${agent.id}`} title={l10n.t('{0}, protected', agent.client)} tools={tools}>
      <div class="agent">
        <div class="reading">
          <Gauge meter={agent} thresholds={thresholds} />
          <div class="facts">
            <p class="headline">{describeUsage(tokens, budget.tokens)}</p>
            <p class="muted">{l10n.t('Limit: {0}.', describeBudget(budget))}</p>
            <dl>
              <dt>{l10n.t('Left out of the latest request')}</dt>
              <dd>{formatCount(leftOutTokens)}</dd>
              <dt>{l10n.t('Requests made smaller')}</dt>
              <dd>{l10n.t('{0} of {1}', formatCount(totals.shrunk), formatCount(totals.requests))}</dd>
              <dt>{l10n.t('Tokens not sent')}</dt>
              <dd>{formatCount(totals.leftOutTokens)}</dd>
              <dt>{l10n.t('Estimated cost')}</dt>
              <dd>{formatUsd(totals.costUsd)}</dd>
            </dl>
          </div>
        </div>
        <AgentEvents
          title={l10n.t('Alerts and compressions')}
          none={l10n.t('None so far. Every request went as it was.')}
          events={agent.events}
        />
      </div>
      {waitingUntil !== undefined && (
        <div class="outlook info" role="status">
          <Icon name="watch" />
          <p>{l10n.t('The next request is held back until {0}.', formatClock(waitingUntil))}</p>
        </div>
      )}
    </Section>
  );
}
