import * as l10n from '@vscode/l10n';
import {
  describeAgentTrouble,
  describeForecast,
  translate,
  type AgentSession,
  type Thresholds,
} from '../../src/core/common';
import { Icon } from '../shared/icon';
import { AgentEvents } from './agent-events';
import { AgentSection } from './agent-section';
import { post } from './host';
import { formatClock } from './words';

interface Props {
  session: AgentSession;
  isOnlyOne: boolean;
  thresholds: Thresholds;
}

/** A Gemini CLI session that is running in this workspace, as its session file shows it. */
export function UnprotectedAgent({ session, isOnlyOne, thresholds }: Props) {
  const { id, model, at, level, turnsLeft, events } = session;
  const title = isOnlyOne
    ? l10n.t('Gemini CLI in this workspace')
    : l10n.t('Gemini CLI session {0}', id.slice(0, 8));
  return (
    <AgentSection
      agent={session}
      thresholds={thresholds}
      title={title}
      caption={<span class="muted clip">{[model, formatClock(at)].filter(Boolean).join(' · ')}</span>}
      facts={turnsLeft !== undefined && <p class="muted">{translate(describeForecast(turnsLeft))}</p>}
      events={<AgentEvents title={l10n.t('Alerts')} none={l10n.t('None so far.')} events={events} />}
    >
      {(level === 'warning' || level === 'critical') && (
        <div class={`outlook ${level}`}>
          <Icon name="lightbulb" />
          <p>{describeAgentTrouble(session)}</p>
          <button type="button" onClick={() => post({ kind: 'continueSession', id })}>
            {l10n.t('Continue in Leeway')}
          </button>
          <button type="button" class="secondary" onClick={() => post({ kind: 'openProtectedTerminal' })}>
            {l10n.t('Open Protected Terminal')}
          </button>
        </div>
      )}
    </AgentSection>
  );
}
