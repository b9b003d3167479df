import * as l10n from '@vscode/l10n';
import { useEffect, useState } from 'preact/hooks';
import type { Activity } from '../../src/core/common';
import { Icon } from '../shared/icon';
import { post } from './host';

function Countdown({ until }: { until: number }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 250);
    return () => clearInterval(timer);
  }, []);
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
        <span class="label">{l10n.t('{0} is answering', activity.model)}</span>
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
