import * as l10n from '@vscode/l10n';
import { formatShort, percentOf, type AgentEvent } from '../../src/core/common';
import { Icon } from '../shared/icon';
import { LevelLabel, useRows } from './parts';
import { describeOutcome, formatChange, formatClock } from './words';
import './agent.css';

/** `none` is what to say while there are no events. */
export function AgentEvents({ title, none, events }: { title: string; none: string; events: AgentEvent[] }) {
  const [shown, footer] = useRows(events);
  return (
    <div class="agent-events">
      <h3>{title}</h3>
      {events.length === 0 && <p class="muted">{none}</p>}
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
