import * as l10n from '@vscode/l10n';
import {
  describeBudget,
  describeUsage,
  formatCount,
  formatShort,
  formatUsd,
  percentOf,
  type AgentEvent,
  type AgentStatus,
  type Thresholds,
} from '../../src/core/common';
import { Icon } from '../shared/icon';
import { Gauge } from './gauge';
import { LevelLabel, Section, useRows } from './parts';
import { describeOutcome, formatChange, formatClock } from './words';
import './protected-agent.css';

/** One program that is sending through a proxy now. */
export function ProtectedAgent({ agent, thresholds }: { agent: AgentStatus; thresholds: Thresholds }) {
  const { tokens, budget, leftOutTokens, waitingUntil, totals } = agent;
  const folder = agent.project?.split(/[\\/]/).at(-1);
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
            <p class="muted">{l10n.t('Held to {0}.', describeBudget(budget))}</p>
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
        <Events events={agent.events} />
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

function Events({ events }: { events: AgentEvent[] }) {
  const [shown, footer] = useRows(events);
  return (
    <div class="agent-events">
      <h3>{l10n.t('Alerts and compressions')}</h3>
      {events.length === 0 && <p class="muted">{l10n.t('None so far. Every request went as it was.')}</p>}
      {events.length > 0 && (
        <ol>
          {shown.map((event) => (
            <li>
              <Event event={event} />
              <span class="time muted">{formatClock(event.at)}</span>
            </li>
          ))}
        </ol>
      )}
      {footer}
    </div>
  );
}

function Event({ event }: { event: AgentEvent }) {
  const labelled = (icon: string, label: string, text: string) => (
    <>
      <span class="key">
        <Icon name={icon} />
        {label}
      </span>
      <span>{text}</span>
    </>
  );
  switch (event.kind) {
    case 'alert':
      return (
        <>
          <LevelLabel level={event.level} />
          <span>
            {l10n.t('{0}% of {1}', percentOf(event.tokens, event.budget), formatShort(event.budget))}
          </span>
        </>
      );
    case 'compression':
      return labelled('fold', l10n.t('Compressed'), formatChange(event.before, event.after));
    case 'recovery':
      return labelled('debug-restart', l10n.t('Recovered'), l10n.t('Refused, then sent smaller'));
    case 'failure':
      return labelled('circle-slash', l10n.t('Failed'), describeOutcome(event.outcome));
  }
}
