import * as l10n from '@vscode/l10n';
import { useEffect, useMemo, useReducer } from 'preact/hooks';
import { firstLimitOf, type AgentStatus, type Report } from '../../src/core/common';
import type { FilterChoice, FolderView, Limits, Live, ToDashboard } from '../../src/protocol/dashboard';
import { Icon, IconButton } from '../shared/icon';
import { startPage } from '../shared/page';
import { Alerts } from './alerts';
import { Compression } from './compression';
import { Contents } from './contents';
import { Extensions } from './extensions';
import { FirstLimitBanner } from './first-limit';
import { Folder } from './folder';
import { listen, post } from './host';
import { Insights } from './insights';
import { Choice } from './parts';
import { ProtectedAgent } from './protected-agent';
import { Spend } from './spend';
import { Timeline } from './timeline';
import { UnprotectedAgent } from './unprotected-agent';
import { Usage } from './usage';
import './layout.css';
import './sections.css';
import './graphics.css';
import './folder.css';

interface State {
  live?: Live;
  report?: Report;
  limits?: Limits;
  proxied?: AgentStatus[];
  folder?: { view?: FolderView };
  problem?: string;
}

function reduce(state: State, message: ToDashboard | { kind: 'problemSeen' }): State {
  switch (message.kind) {
    case 'live':
      return { ...state, live: message.live };
    case 'report':
      return { ...state, report: message.report };
    case 'limits':
      return { ...state, limits: message.limits };
    case 'proxied':
      return { ...state, proxied: message.agents };
    case 'folder':
      return { ...state, folder: message.folder };
    case 'problem':
      return { ...state, problem: message.text };
    case 'problemSeen':
      return { ...state, problem: undefined };
  }
}

function Dashboard() {
  const [{ live, report, limits, proxied, folder, problem }, dispatch] = useReducer(reduce, {});
  useEffect(() => {
    const stop = listen(dispatch);
    post({ kind: 'ready' });
    return stop;
  }, []);

  // Typing redraws the page many times a second, and these do not change with it.
  const insights = useMemo(() => report && <Insights report={report} />, [report]);
  const spend = useMemo(() => report && <Spend report={report} limits={limits} />, [report, limits]);
  const alerts = useMemo(() => report && <Alerts report={report} />, [report]);
  const extensions = useMemo(() => report && <Extensions use={report.provider} />, [report]);

  if (!live) return null;
  const first = live.meter && limits && firstLimitOf(live.meter, limits.usageLimits, limits.now);
  return (
    <main>
      <Header live={live} />
      {problem && (
        <div class="problem critical" role="alert">
          <Icon name="error" />
          <p>{problem}</p>
          <IconButton
            icon="close"
            label={l10n.t('Close')}
            onClick={() => dispatch({ kind: 'problemSeen' })}
          />
        </div>
      )}
      {first && <FirstLimitBanner first={first} />}
      {proxied?.map((agent) => (
        <ProtectedAgent key={agent.id} agent={agent} thresholds={live.thresholds} />
      ))}
      {limits?.agents.map((session) => (
        <UnprotectedAgent
          key={session.id}
          session={session}
          isOnlyOne={limits.agents.length === 1}
          thresholds={live.thresholds}
        />
      ))}
      <Usage live={live} otherLevel={first?.level} />
      <Contents live={live} />
      {folder && <Folder view={folder.view} meter={live.meter} />}
      {report && (
        <>
          <Timeline timeline={report.timeline} meter={live.meter} />
          {insights}
          <Period days={report.filter.days} />
          {spend}
          <Compression statistics={report.compression} live={live} />
          {alerts}
          {extensions}
        </>
      )}
    </main>
  );
}

function Header({ live: { title, meter } }: { live: Live }) {
  const tier = meter?.tier && (meter.tier === 'free' ? l10n.t('Free tier') : l10n.t('Paid tier'));
  return (
    <div class="page-head">
      <h1>{l10n.t('Token dashboard')}</h1>
      <p class="muted">
        <button type="button" class="link chat-name" title={title} onClick={() => post({ kind: 'goTo' })}>
          <span class="clip">{l10n.t('Chat: {0}', title)}</span>
        </button>
        <span>{[meter?.model, tier].filter(Boolean).join(' · ')}</span>
      </p>
    </div>
  );
}

/** Stands between what is about the current chat and what is about all of them. */
function Period({ days }: { days: FilterChoice['days'] }) {
  return (
    <div class="period">
      <span class="muted">{l10n.t('All chats and workspaces')}</span>
      <Choice
        label={l10n.t('Period')}
        value={days}
        options={[
          [1, l10n.t('Today')],
          [7, l10n.t('Last 7 days')],
          [30, l10n.t('Last 30 days')],
          [90, l10n.t('Last 90 days')],
          [365, l10n.t('Last 365 days')],
        ]}
        onChange={(value) => post({ kind: 'filter', change: { days: value } })}
      />
    </div>
  );
}

startPage(<Dashboard />);
