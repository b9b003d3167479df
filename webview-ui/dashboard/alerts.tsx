import * as l10n from '@vscode/l10n';
import { formatShort, percentOf, translate, type Report, type Response } from '../../src/core/common';
import { post } from './host';
import { ChatName, Choice, Empty, LevelLabel, Section, useRows } from './parts';
import { formatChange, formatTime } from './words';

function describeResponse(response: Response): string {
  switch (response.kind) {
    case 'none':
      return l10n.t('Nothing done');
    case 'carriedOn':
      return response.turns === 1
        ? l10n.t('Carried on for 1 turn')
        : l10n.t('Carried on for {0} turns', response.turns);
    case 'compressed': {
      const change = formatChange(response.before, response.after);
      if (response.undone) return l10n.t('Compressed {0}, then undone', change);
      return response.automatic
        ? l10n.t('Leeway compressed {0}', change)
        : l10n.t('You compressed {0}', change);
    }
    case 'fitted':
      return l10n.t('Leeway fitted the request');
    case 'reduced':
      return l10n.t('Reduced to {0}', formatShort(response.tokens));
    case 'budgetRaised':
      return l10n.t('Limit raised to {0}', formatShort(response.budget));
    case 'newChat':
      return l10n.t('Moved to a new chat');
  }
}

export function Alerts({ report }: { report: Report }) {
  const { alertLevel, alertChats } = report.filter;
  const [alerts, footer] = useRows(report.alerts, report.alertCount);
  const filters = (
    <>
      <Choice
        label={l10n.t('Alert level')}
        value={alertLevel}
        options={[
          ['all', l10n.t('All levels')],
          ['info', l10n.t('Info')],
          ['warning', l10n.t('Warning')],
          ['critical', l10n.t('Critical')],
        ]}
        onChange={(value) => post({ kind: 'filter', change: { alertLevel: value } })}
      />
      <Choice
        label={l10n.t('Alerts of')}
        value={alertChats}
        options={[
          ['all', l10n.t('All chats')],
          ['current', l10n.t('This chat')],
        ]}
        onChange={(value) => post({ kind: 'filter', change: { alertChats: value } })}
      />
    </>
  );
  return (
    <Section id="alerts" title={l10n.t('Alert history')} tools={filters}>
      {alerts.length === 0 ? (
        <Empty icon="bell">
          {alertLevel === 'all' && alertChats === 'all'
            ? l10n.t('No alerts in this period.')
            : l10n.t('No alerts in this period pass the filters.')}
        </Empty>
      ) : (
        <ol class="alerts">
          {alerts.map(({ alert: { at, chat, client, level, tokens, stable, budget, message }, response }) => (
            <li>
              <LevelLabel level={level} />
              <span title={translate(message)}>
                {l10n.t('{0}% of {1}', percentOf(stable ?? tokens, budget), formatShort(budget))}
              </span>
              <span class="response">{describeResponse(response)}</span>
              {client ? <span class="clip">{client}</span> : <ChatName chat={chat} report={report} />}
              <span class="time muted">{formatTime(at)}</span>
            </li>
          ))}
        </ol>
      )}
      {footer}
    </Section>
  );
}
