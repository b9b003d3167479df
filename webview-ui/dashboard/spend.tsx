import * as l10n from '@vscode/l10n';
import { useState } from 'preact/hooks';
import {
  describeCost,
  describeSource,
  formatShort,
  formatUsd,
  SOURCES,
  weeksOf,
  type Report,
} from '../../src/core/common';
import type { Limits } from '../../src/protocol/dashboard';
import { Icon } from '../shared/icon';
import { Allowances } from './allowances';
import { Chart } from './chart';
import { openSetting, post } from './host';
import { Choice, Empty, Figure, Key, Section } from './parts';
import { SpendRows } from './spend-rows';
import { formatDate, formatDay, formatShare } from './words';

const MOST_DAILY_COLUMNS = 90;

export function Spend({ report, limits }: { report: Report; limits?: Limits }) {
  const { total, days } = report.spend;
  const { month, skipped } = report;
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
          <Figure
            label={l10n.t('This month')}
            value={describeCost(month.cost)}
            note={
              month.headingUsd >= month.cost.usd + 0.01
                ? l10n.t('heading for {0}', formatUsd(month.headingUsd))
                : undefined
            }
          />
          <Figure label={l10n.t('Input')} value={formatShort(total.input)} />
          <Figure label={l10n.t('Cache hit rate')} value={formatShare(total.cached, total.input)} />
          <Figure label={l10n.t('Output')} value={formatShort(total.output)} />
          <Figure label={l10n.t('Thinking')} value={formatShort(total.thinking)} />
        </dl>
      ) : (
        <Empty icon="credit-card">{l10n.t('No requests in this period.')}</Empty>
      )}
      {limits && <Allowances limits={limits} />}
      {used && days.length > 1 && <SpendChart report={report} />}
      {used && <SpendRows report={report} />}
      {total.cost.listUsd + month.cost.listUsd > 0 && (
        <p class="footnote muted">
          {l10n.t(
            '* Includes list prices, which are not a bill: a plan or the free tier may cover those requests. Gemini CLI’s own sessions count toward no cap.',
          )}
        </p>
      )}
      {(total.cost.estimated || month.cost.estimated) && (
        <p class="footnote muted">
          {l10n.t('~ Includes estimates for requests whose usage the server did not report.')}
        </p>
      )}
      {skipped.length > 0 && (
        <details class="footnote muted">
          <summary>{l10n.t('Gemini CLI files that were skipped: {0}', skipped.length)}</summary>
          <ul>
            {skipped.map((sentence) => (
              <li>{sentence}</li>
            ))}
          </ul>
        </details>
      )}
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
  const sources = SOURCES.filter((source) =>
    spend.sources.some((each) => each.source === source && each.cost.usd > 0),
  );
  const layers: [string, string][] = byCost
    ? sources.map((source) => [`source-${source}`, describeSource(source)])
    : [
        ['cached', l10n.t('Cached input')],
        ['input', l10n.t('Other input')],
        ['output', l10n.t('Output')],
        ['thinking', l10n.t('Thinking')],
      ];
  const weekly = spend.days.length > MOST_DAILY_COLUMNS;
  const columns = (weekly ? weeksOf(spend.days) : spend.days).map(
    ({ date, usdBySource, cost, input, cached, output, thinking }) => ({
      label: formatDay(date),
      values: byCost
        ? sources.map((source) => usdBySource[SOURCES.indexOf(source)]!)
        : [cached, input - cached, output, thinking],
      description: l10n.t(
        '{0} · {1} · {2} input ({3} cached), {4} output, {5} thinking',
        weekly ? l10n.t('Week from {0}', formatDate(date)) : formatDate(date),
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
        tones={layers.map(([tone]) => tone)}
        columns={columns}
        unit={byCost ? 'usd' : 'tokens'}
        legend={layers.length > 1 && layers.map(([tone, name]) => <Key tone={tone}>{name}</Key>)}
      />
    </>
  );
}
