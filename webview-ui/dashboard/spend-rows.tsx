import * as l10n from '@vscode/l10n';
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import {
  describeCost,
  describeSource,
  formatCount,
  formatShort,
  type Report,
  type Totals,
} from '../../src/core/common';
import { ChatName, Choice, Key, Table } from './parts';
import { folderName, formatDate, formatTime } from './words';

type Grouping = 'source' | 'project' | 'model' | 'day' | 'session';

export function SpendRows({ report }: { report: Report }) {
  const { sources, projects, chats, days, models } = report.spend;
  const [chosen, choose] = useState<Grouping>();
  const grouping = chosen ?? (sources.length > 1 ? 'source' : 'session');
  const names = {
    source: l10n.t('Source'),
    project: l10n.t('Project'),
    model: l10n.t('Model'),
    day: l10n.t('Day'),
    session: l10n.t('Session'),
  };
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
    source: () =>
      sources.map((each) =>
        row(<Key tone={`source-${each.source}`}>{describeSource(each.source)}</Key>, each),
      ),
    project: () =>
      projects.map((each) =>
        row(
          <span class="clip" title={each.project}>
            {each.project ? folderName(each.project) : l10n.t('No folder')}
          </span>,
          each,
        ),
      ),
    model: () =>
      models.map((each) => row(<span class="clip">{each.model || l10n.t('Not recorded')}</span>, each)),
    day: () => days.toReversed().flatMap((each) => (each.requests ? [row(formatDate(each.date), each)] : [])),
    session: () => chats.map((each) => row(<SessionName session={each} report={report} />, each)),
  }[grouping]();
  return (
    <>
      <div class="section-head">
        <h3>{l10n.t('Details')}</h3>
        <Choice
          label={l10n.t('Group by')}
          value={grouping}
          options={[
            ['source', l10n.t('By source')],
            ['project', l10n.t('By project')],
            ['model', l10n.t('By model')],
            ['day', l10n.t('By day')],
            ['session', l10n.t('By session')],
          ]}
          onChange={choose}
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
        total={grouping === 'session' ? report.chatCount : undefined}
      />
    </>
  );
}

function SessionName({ session, report }: { session: Report['spend']['chats'][number]; report: Report }) {
  const { chat, client, source, project, firstAt } = session;
  if (source === 'chat' || source === 'extensions')
    return <ChatName chat={chat} at={firstAt} report={report} />;
  return (
    <span class="clip" title={[chat, project].filter(Boolean).join('\n')}>
      {client ? l10n.t('{0}, protected', client) : describeSource(source)}{' '}
      <span class="muted">
        · {[project && folderName(project), formatTime(firstAt)].filter(Boolean).join(' · ')}
      </span>
    </span>
  );
}
