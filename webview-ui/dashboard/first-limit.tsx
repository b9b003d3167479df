import * as l10n from '@vscode/l10n';
import type { FirstLimit, Tier } from '../../src/core/common';
import { Icon } from '../shared/icon';
import { openSetting, post } from './host';
import { keepPlace } from './parts';
import { formatTime } from './words';

/** Leads the page when something other than the context is what will stop the user first. */
export function FirstLimitBanner({ first: { text, level, limit } }: { first: FirstLimit }) {
  const isDaily = !limit.kind.endsWith('Minute');
  return (
    <div class={`outlook first-limit ${level}`} role="status">
      <Icon name={level === 'critical' ? 'error' : level === 'warning' ? 'warning' : 'history'} />
      <p>
        {text} {isDaily && <span class="muted">({formatTime(limit.resetsAt)})</span>}
      </p>
      {level !== 'ok' && isDaily && (
        <button
          type="button"
          class="secondary"
          onClick={() =>
            limit.kind === 'dailyCap'
              ? openSetting('dailyCapUsd')
              : post({ kind: 'act', action: { kind: 'selectModel' } })
          }
        >
          {limit.kind === 'dailyCap' ? l10n.t('Change the Cap') : l10n.t('Select Model')}
        </button>
      )}
    </div>
  );
}

export function TierQuestion() {
  const answer = (tier: Tier) => {
    keepPlace();
    post({ kind: 'declareTier', tier });
  };
  return (
    <p class="footnote muted">
      {l10n.t('Costs assume that you pay for Gemini.')}{' '}
      <span class="tier-answers">
        <button type="button" class="link" onClick={() => answer('free')}>
          {l10n.t('I am on the free tier')}
        </button>
        {' · '}
        <button type="button" class="link" onClick={() => answer('paid')}>
          {l10n.t('I pay')}
        </button>
      </span>
    </p>
  );
}
