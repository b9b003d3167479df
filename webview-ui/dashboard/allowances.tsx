import * as l10n from '@vscode/l10n';
import type { ComponentChildren } from 'preact';
import { formatShort, formatUsd, type KnownQuota } from '../../src/core/common';
import type { Limits } from '../../src/protocol/dashboard';
import { openSetting } from './host';

function nameOf({ metric, per }: KnownQuota): string {
  if (metric === 'tokens') return per === 'minute' ? l10n.t('Tokens this minute') : l10n.t('Tokens today');
  return per === 'minute' ? l10n.t('Requests this minute') : l10n.t('Requests today');
}

/** The day's spend against its cap, and each quota that the server has reported against its use. */
export function Allowances({ limits: { dailyCapUsd, todayUsd, quotas } }: { limits: Limits }) {
  return (
    <ul class="allowances">
      <Allowance
        name={l10n.t('Counted today')}
        figures={formatUsd(todayUsd)}
        share={todayUsd && todayUsd / dailyCapUsd}
      >
        <button type="button" class="link" onClick={() => openSetting('dailyCapUsd')}>
          {l10n.t('Daily cap: {0}', formatUsd(dailyCapUsd))}
        </button>
      </Allowance>
      {quotas.map((quota) => (
        <Allowance
          name={nameOf(quota)}
          figures={l10n.t('{0} of {1}', formatShort(quota.used), formatShort(quota.limit))}
          share={quota.limit ? quota.used / quota.limit : 1}
        >
          {quota.model}
        </Allowance>
      ))}
      {quotas.length === 0 && (
        <li class="muted unknown">{l10n.t('Quotas show here once the server has reported one.')}</li>
      )}
    </ul>
  );
}

function Allowance(props: { name: string; figures: string; share: number; children: ComponentChildren }) {
  const { name, figures, share, children } = props;
  return (
    <li class={share >= 1 ? 'critical' : share >= 0.8 ? 'warning' : 'ok'}>
      <span>{name}</span>
      <strong>{figures}</strong>
      <span class="bar" aria-hidden="true">
        <span style={{ width: `${Math.min(1, share) * 100}%` }} />
      </span>
      <span class="note muted">{children}</span>
    </li>
  );
}
