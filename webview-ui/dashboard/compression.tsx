import * as l10n from '@vscode/l10n';
import { describeCost, formatCount, formatShort, type CompressionStatistics } from '../../src/core/common';
import type { Live } from '../../src/protocol/dashboard';
import { Icon } from '../shared/icon';
import { post } from './host';
import { Empty, Figure, keepPlace, Section, Table } from './parts';
import { formatDuration, formatShare } from './words';

export function Compression({ statistics, live }: { statistics: CompressionStatistics; live: Live }) {
  const { strategies, undone, prevented, recovered, summaries, saved } = statistics;
  const count = strategies.reduce((sum, each) => sum + each.count, 0);
  const undo = (
    <button
      type="button"
      class="secondary"
      disabled={!live.canUndo || live.busy}
      onClick={() => {
        keepPlace();
        post({ kind: 'undo' });
      }}
    >
      <Icon name="discard" />
      {l10n.t('Undo Compression')}
    </button>
  );
  return (
    <Section id="compression" title={l10n.t('Compression statistics')} tools={undo}>
      {count + prevented + recovered + summaries.requests + saved.tokens === 0 ? (
        <Empty icon="fold">{l10n.t('No compressions in this period.')}</Empty>
      ) : (
        <dl class="figures">
          <Figure
            label={l10n.t('Compressions')}
            value={formatCount(count)}
            note={undone > 0 ? l10n.t('{0} undone', formatCount(undone)) : undefined}
          />
          <Figure label={l10n.t('Summaries')} value={describeCost(summaries.cost)} />
          <Figure
            label={l10n.t('Net tokens saved')}
            value={`${saved.tokens < 0 ? '−' : ''}${formatShort(Math.abs(saved.tokens))}`}
          />
          <Figure label={l10n.t('Net cost saved')} value={describeCost(saved.cost)} />
          <Figure label={l10n.t('Overflows prevented')} value={formatCount(prevented)} />
          <Figure label={l10n.t('Overflows recovered')} value={formatCount(recovered)} />
        </dl>
      )}
      {count > 0 && (
        <Table
          label={l10n.t('Compressions by strategy')}
          columns={[
            l10n.t('Strategy'),
            l10n.t('Count'),
            l10n.t('Before'),
            l10n.t('After'),
            l10n.t('Ratio'),
            l10n.t('Time each'),
            l10n.t('Cost'),
          ]}
          rows={strategies.map((each) => [
            <span class="clip" title={each.strategy}>
              {each.strategy}
            </span>,
            formatCount(each.count),
            formatShort(each.before),
            formatShort(each.after),
            formatShare(each.after, each.before),
            formatDuration(each.durationMs / each.count),
            describeCost(each.cost),
          ])}
        />
      )}
    </Section>
  );
}
