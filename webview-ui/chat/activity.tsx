import * as l10n from '@vscode/l10n';
import { useEffect, useState } from 'preact/hooks';
import type { Activity } from '../../src/core/common';
import { Icon } from '../shared/icon';
import { post } from './host';

function useNow(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 250);
    return () => clearInterval(timer);
  }, []);
  return now;
}

/** It counts by the page's own clock, which need not agree with the extension host's. */
function Elapsed() {
  const [start] = useState(Date.now);
  const seconds = Math.floor((useNow() - start) / 1000);
  return (
    <span role="timer" aria-live="off">
      {seconds > 0 && l10n.t('{0} s', seconds)}
    </span>
  );
}

function Countdown({ until }: { until: number }) {
  const now = useNow();
  // A timer is not read out at every tick, as the status around it would be.
  return (
    <span role="timer" aria-live="off">
      {l10n.t('{0} s', Math.max(0, Math.ceil((until - now) / 1000)))}
    </span>
  );
}

export function ActivityLine({ activity }: { activity: Activity }) {
  if (activity.kind === 'idle') return null;
  if (activity.kind === 'streaming')
    return (
      <div class="activity">
        <Icon name="loading" spin />
        <span class="label">
          {activity.silentSince
            ? l10n.t('Waiting for {0}', activity.model)
            : l10n.t('{0} is answering', activity.model)}
        </span>
        {activity.silentSince && <Elapsed key={activity.silentSince} />}
      </div>
    );
  const { progress } = activity;
  return (
    <div class="activity">
      {activity.kind === 'waiting' ? <Icon name="watch" /> : <Icon name="loading" spin />}
      <span class="label">{activity.label}</span>
      {activity.kind === 'waiting' && <Countdown until={activity.until} />}
      <button class="link" onClick={() => post({ kind: 'stop' })}>
        {l10n.t('Cancel')}
      </button>
      {progress && <progress aria-label={activity.label} value={progress.done} max={progress.total} />}
    </div>
  );
}

export function WaitingLine() {
  return (
    <div class="activity">
      <Icon name="history" />
      <span class="label">{l10n.t('Your message goes after this reply')}</span>
      <button class="link" onClick={() => post({ kind: 'holdDraft' })}>
        {l10n.t('Hold')}
      </button>
    </div>
  );
}
