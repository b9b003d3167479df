import * as l10n from '@vscode/l10n';
import {
  describeUsage,
  formatCount,
  type Meter,
  type Timeline as History,
  type TimelineEvent,
} from '../../src/core/common';
import { Icon } from '../shared/icon';
import { Chart, type Column } from './chart';
import { post } from './host';
import { Empty, Section } from './parts';
import { describeOutcome, formatChange, formatTime } from './words';

const ICONS = { compression: 'fold', undo: 'discard', error: 'error', model: 'arrow-swap' };

function describeEvent(event: TimelineEvent): string {
  switch (event.kind) {
    case 'compression':
      return l10n.t('Compressed {0}', formatChange(event.before, event.after));
    case 'undo':
      return l10n.t('Compression undone');
    case 'error':
      return describeOutcome(event.outcome);
    case 'model':
      return l10n.t('Changed to {0}', event.model);
  }
}

function annotate(name: string, tokens: number, limit: number, events: TimelineEvent[]) {
  return {
    limit,
    marks: [...new Set(events.map(({ kind }) => ICONS[kind]))],
    description: [name, describeUsage(tokens, limit), ...events.map(describeEvent)].join(' · '),
  };
}

export function Timeline({ timeline, meter }: { timeline: History; meter?: Meter }) {
  const { turns, pending } = timeline;
  const columns = turns.map(({ number, at, message, context, budget, events }): Column => ({
    ...annotate(l10n.t('Turn {0}, {1}', number, formatTime(at)), context, budget, events),
    label: formatCount(number),
    values: [context, 0],
    onOpen: () => post({ kind: 'goTo', item: message }),
  }));
  if (meter && turns.length + pending.length > 0)
    columns.push({
      ...annotate(l10n.t('Next request'), meter.tokens, meter.budget.tokens, pending),
      label: l10n.t('Next'),
      values: [0, meter.tokens],
    });

  const marked = new Set(columns.flatMap(({ marks }) => marks));
  const marks: [string, string][] = [
    [ICONS.compression, l10n.t('Compression')],
    [ICONS.undo, l10n.t('Undo')],
    [ICONS.error, l10n.t('Error')],
    [ICONS.model, l10n.t('Change of model')],
  ];
  const legend = marks.map(
    ([icon, name]) =>
      marked.has(icon) && (
        <span class="key">
          <Icon name={icon} />
          {name}
        </span>
      ),
  );
  return (
    <Section id="timeline" title={l10n.t('Timeline')}>
      {columns.length === 0 ? (
        <Empty icon="graph">
          {l10n.t('Each answer adds a column, to show how this chat’s context grows.')}
        </Empty>
      ) : (
        <Chart
          label={l10n.t('Context by turn')}
          tones={['turn', 'next']}
          columns={columns}
          unit="tokens"
          legend={legend}
        />
      )}
    </Section>
  );
}
