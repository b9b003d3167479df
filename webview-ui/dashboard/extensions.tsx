import * as l10n from '@vscode/l10n';
import {
  addCost,
  describeCost,
  formatCount,
  formatShort,
  noCost,
  tokensUsed,
  type ProviderUse,
} from '../../src/core/common';
import { Empty, Figure, Section, Table } from './parts';
import { describeOutcome, formatTime } from './words';

export function Extensions({ use: { total, fitted, leftOutTokens, latest } }: { use: ProviderUse }) {
  return (
    <Section id="extensions" title={l10n.t('Other extensions')}>
      {total.requests === 0 ? (
        <Empty icon="extensions">
          {l10n.t('When VS Code’s Chat or another extension uses Leeway’s models, its requests show here.')}
        </Empty>
      ) : (
        <>
          <dl class="figures">
            <Figure label={l10n.t('Requests')} value={formatCount(total.requests)} />
            <Figure label={l10n.t('Tokens')} value={formatShort(tokensUsed(total))} />
            <Figure label={l10n.t('Estimated cost')} value={describeCost(total.cost)} />
            <Figure label={l10n.t('Shortened to fit')} value={formatCount(fitted)} />
            <Figure label={l10n.t('Tokens left out')} value={formatShort(leftOutTokens)} />
          </dl>
          <Table
            label={l10n.t('Latest requests of other extensions')}
            columns={[l10n.t('Request'), l10n.t('Sent'), l10n.t('Left out'), l10n.t('Cost')]}
            rows={latest.map((request) => [
              <span class="clip">
                {formatTime(request.at)} <span class="muted">· {request.model}</span>
              </span>,
              formatCount(request.usage?.input ?? request.tokens),
              formatCount(request.leftOutTokens ?? 0),
              request.usage
                ? describeCost(addCost(noCost(), request.costUsd))
                : describeOutcome(request.outcome),
            ])}
            total={total.requests}
          />
        </>
      )}
    </Section>
  );
}
