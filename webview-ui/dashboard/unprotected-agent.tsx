import * as l10n from '@vscode/l10n';
import {
  describeAgentTrouble,
  describeBudget,
  describeForecast,
  describeUsage,
  translate,
  type AgentSession,
  type Thresholds,
} from '../../src/core/common';
import { Icon } from '../shared/icon';
import { AgentEvents } from './agent-events';
import { Gauge } from './gauge';
import { post } from './host';
import { LevelLabel, Section } from './parts';
import { formatClock } from './words';

interface Props {
  session: AgentSession;
  isOnlyOne: boolean;
  thresholds: Thresholds;
}

/** A Gemini CLI session that is running in this workspace, as its session file shows it. */
export function UnprotectedAgent({ session, isOnlyOne, thresholds }: Props) {
  const { id, model, at, tokens, budget, level, turnsLeft, events } = session;
  const title = isOnlyOne
    ? l10n.t('Gemini CLI in this workspace')
    : l10n.t('Gemini CLI session {0}', id.slice(0, 8));
  const tools = (
    <>
      <span class="muted clip">{[model, formatClock(at)].filter(Boolean).join(' · ')}</span>
      <LevelLabel level={level} />
    </>
  );
  return (
    <Section id={`agent-${id}`} title={title} tools={tools}>
      <div class="agent">
        <div class="reading">
          <Gauge meter={session} thresholds={thresholds} />
          <div class="facts">
            <p class="headline">{describeUsage(tokens, budget.tokens)}</p>
            <p class="muted">{l10n.t('Limit: {0}.', describeBudget(budget))}</p>
            {turnsLeft !== undefined && <p class="muted">{translate(describeForecast(turnsLeft))}</p>}
          </div>
        </div>
        <AgentEvents title={l10n.t('Alerts')} none={l10n.t('None so far.')} events={events} />
      </div>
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
    </Section>
  );
}
