import * as l10n from '@vscode/l10n';
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import {
  describeCost,
  formatCount,
  formatShort,
  weeksOf,
  type Report,
  type Totals,
} from '../../src/core/common';
import type { Limits } from '../../src/protocol/dashboard';
import { Icon } from '../shared/icon';
import { Allowances } from './allowances';
import { Chart } from './chart';
import { openSetting, post } from './host';
import { ChatName, Choice, Empty, Figure, Key, Section, Table } from './parts';
import { formatDate, formatDay, formatShare } from './words';

const MOST_DAILY_COLUMNS = 90;

export function Spend({ report, limits }: { report: Report; limits?: Limits }) {
  const { total, days } = report.spend;
  const used = total.requests > 0;
  const exporter = used && (
    <button type="button" class="secondary" onClick={() => post({ kind: 'exportCsv' })}>
      <Icon name="export" />
      {l10n.t('Export CSV')}
    </button>
  );
  return (
    <Section id="spend" title={l10n.t('Spend and quota')} tools={exporter}>
      {used ? (
        <dl class="figures">
          <Figure label={l10n.t('Estimated cost')} value={describeCost(total.cost)} />
          <Figure label={l10n.t('Input')} value={formatShort(total.input)} />
          <Figure label={l10n.t('Cached input')} value={formatShort(total.cached)} />
          <Figure label={l10n.t('Cache hit rate')} value={formatShare(total.cached, total.input)} />
          <Figure label={l10n.t('Output')} value={formatShort(total.output)} />
          <Figure label={l10n.t('Thinking')} value={formatShort(total.thinking)} />
        </dl>
      ) : (
        <Empty icon="credit-card">{l10n.t('No requests in this period.')}</Empty>
      )}
      {limits && <Allowances limits={limits} today={days.at(-1)!.cost} />}
      {used && days.length > 1 && <SpendChart report={report} />}
      {used && <Rows report={report} />}
      {limits && (
        <p class="footnote muted">
          {l10n.t('Costs are estimates, from prices as of {0}.', limits.pricesDate)}{' '}
          <button type="button" class="link" onClick={() => openSetting('prices')}>
            {l10n.t('Set Your Own Prices')}
          </button>
        </p>
      )}
    </Section>
  );
}

function SpendChart({ report: { spend } }: { report: Report }) {
  const [chosen, choose] = useState<'cost' | 'tokens'>('cost');
  // With nothing priced, a chart of costs would be blank.
  const priced = spend.total.cost.usd > 0;
  const byCost = priced && chosen === 'cost';
  const layers: [string, string][] = [
    ['cached', l10n.t('Cached input')],
    ['input', l10n.t('Other input')],
    ['output', l10n.t('Output')],
    ['thinking', l10n.t('Thinking')],
  ];
  const weekly = spend.days.length > MOST_DAILY_COLUMNS;
  const columns = (weekly ? weeksOf(spend.days) : spend.days).map(
    ({ start, cost, input, cached, output, thinking }) => ({
      label: formatDay(start),
      values: byCost ? [cost.usd] : [cached, input - cached, output, thinking],
      description: l10n.t(
        '{0} · {1} · {2} input ({3} cached), {4} output, {5} thinking',
        weekly ? l10n.t('Week from {0}', formatDate(start)) : formatDate(start),
        describeCost(cost),
        formatShort(input),
        formatShort(cached),
        formatShort(output),
        formatShort(thinking),
      ),
    }),
  );
  const title = weekly
    ? byCost
      ? l10n.t('Cost by week')
      : l10n.t('Tokens by week')
    : byCost
      ? l10n.t('Cost by day')
      : l10n.t('Tokens by day');
  return (
    <>
      <div class="section-head">
        <h3>{title}</h3>
        {priced && (
          <Choice
            label={l10n.t('Chart of')}
            value={chosen}
            options={[
              ['cost', l10n.t('Cost')],
              ['tokens', l10n.t('Tokens')],
            ]}
            onChange={choose}
          />
        )}
      </div>
      <Chart
        label={title}
        tones={byCost ? ['cost'] : layers.map(([tone]) => tone)}
        columns={columns}
        unit={byCost ? 'usd' : 'tokens'}
        legend={!byCost && layers.map(([tone, name]) => <Key tone={tone}>{name}</Key>)}
      />
    </>
  );
}

function Rows({ report }: { report: Report }) {
  const [grouping, group] = useState<'chat' | 'day' | 'model'>('chat');
  const { chats, days, models } = report.spend;
  const names = { chat: l10n.t('Chat'), day: l10n.t('Day'), model: l10n.t('Model') };
  const row = (name: ComponentChildren, totals: Totals) => [
    name,
    formatCount(totals.requests),
    formatShort(totals.input),
    formatShort(totals.cached),
    formatShort(totals.output),
    formatShort(totals.thinking),
    describeCost(totals.cost),
  ];
  const rows = {
    chat: () =>
      chats.map((each) => row(<ChatName chat={each.chat} at={each.firstAt} report={report} />, each)),
    day: () =>
      days.toReversed().flatMap((each) => (each.requests ? [row(formatDate(each.start), each)] : [])),
    model: () => models.map((each) => row(<span class="clip">{each.model}</span>, each)),
  }[grouping]();
  return (
    <>
      <div class="section-head">
        <h3>{l10n.t('Details')}</h3>
        <Choice
          label={l10n.t('Group by')}
          value={grouping}
          options={[
            ['chat', l10n.t('By chat')],
            ['day', l10n.t('By day')],
            ['model', l10n.t('By model')],
          ]}
          onChange={group}
        />
      </div>
      <Table
        key={grouping}
        label={l10n.t('Spend')}
        columns={[
          names[grouping],
          l10n.t('Requests'),
          l10n.t('Input'),
          l10n.t('Cached'),
          l10n.t('Output'),
          l10n.t('Thinking'),
          l10n.t('Cost'),
        ]}
        rows={rows}
        total={grouping === 'chat' ? report.chatCount : undefined}
      />
    </>
  );
}
