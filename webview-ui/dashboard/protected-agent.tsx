import * as l10n from '@vscode/l10n';
import { formatCount, formatUsd, type AgentStatus, type Thresholds } from '../../src/core/common';
import { Icon } from '../shared/icon';
import { AgentEvents } from './agent-events';
import { AgentSection } from './agent-section';
import { folderName, formatClock } from './words';

/** One program that is sending through a proxy now. */
export function ProtectedAgent({ agent, thresholds }: { agent: AgentStatus; thresholds: Thresholds }) {
  const { client, project, model, leftOutTokens, waitingUntil, totals } = agent;
  return (
    <AgentSection
      agent={agent}
      thresholds={thresholds}
      title={l10n.t('{0}, protected', client)}
      caption={
        <span class="muted clip" title={project}>
          {[project && folderName(project), model].filter(Boolean).join(' · ')}
        </span>
      }
      facts={
        <dl>
          <dt>{l10n.t('Left out of the latest request')}</dt>
          <dd>{formatCount(leftOutTokens)}</dd>
          <dt>{l10n.t('Requests made smaller')}</dt>
          <dd>{l10n.t('{0} of {1}', formatCount(totals.shrunk), formatCount(totals.requests))}</dd>
          <dt>{l10n.t('Tokens not sent')}</dt>
          <dd>{formatCount(totals.leftOutTokens)}</dd>
          <dt>{l10n.t('Cost, if billed')}</dt>
          <dd>{formatUsd(totals.costUsd)}</dd>
        </dl>
      }
      events={
        <AgentEvents
          title={l10n.t('Alerts and compressions')}
          none={l10n.t('None so far. Every request went as it was.')}
          events={agent.events}
        />
      }
    >
      {waitingUntil !== undefined && (
        <div class="outlook info" role="status">
          <Icon name="watch" />
          <p>{l10n.t('The next request is held back until {0}.', formatClock(waitingUntil))}</p>
        </div>
      )}
    </AgentSection>
  );
}
