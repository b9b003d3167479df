import * as l10n from '@vscode/l10n';
import {
  describeBasis,
  describeBudget,
  describeSnapshot,
  describeUsage,
  formatShort,
  percentOf,
  type Meter,
  type MeterSnapshot,
} from '../../../src/core/common';
import type { Panel } from '../../../src/protocol/chat';
import { Icon } from '../../shared/icon';
import { post } from '../host';
import { Price } from '../price';

export function Pickers({ panel: { model: chosen, thinking, meter } }: { panel: Panel }) {
  // A meter that was measured before the model was changed says nothing about the new one.
  const standIn = meter?.insteadOf === chosen ? meter.model : undefined;
  const level = {
    default: l10n.t('Default'),
    minimal: l10n.t('Minimal'),
    low: l10n.t('Low'),
    medium: l10n.t('Medium'),
    high: l10n.t('High'),
    xhigh: l10n.t('Extra high'),
  }[thinking];
  const modelLabel = standIn
    ? l10n.t('Model: {0}, while {1} cannot answer', standIn, chosen)
    : l10n.t('Model: {0}', chosen);
  const thinkingLabel = l10n.t('Thinking level: {0}', level);
  return (
    <div class="pickers">
      <button
        class="icon-button picker"
        title={modelLabel}
        aria-label={modelLabel}
        onClick={() => post({ kind: 'action', action: { kind: 'selectModel' } })}
      >
        {standIn && <Icon name="arrow-swap" />}
        <span class="clipped">{standIn ?? chosen}</span>
        <Icon name="chevron-down" />
      </button>
      <button
        class="icon-button picker level"
        title={thinkingLabel}
        aria-label={thinkingLabel}
        onClick={() => post({ kind: 'command', command: 'thinking' })}
      >
        <Icon name="lightbulb" />
        {thinking !== 'default' && level}
      </button>
    </div>
  );
}

export function ReadingLine({ reading }: { reading: MeterSnapshot | undefined }) {
  return reading ? (
    <p class="reading-line muted">
      {describeSnapshot(reading)}{' '}
      {l10n.t('A search for exact text is free, and misses nothing: ask for it in Focus.')}
    </p>
  ) : null;
}

/** `priced`: there is something to send, so its price is worth showing. */
export function MeterLine({ meter, priced }: { meter: Meter | undefined; priced: boolean }) {
  if (!meter) return <div class="meter-line" />;
  const { tokens, budget } = meter;
  const percent = percentOf(tokens, budget.tokens);
  const usage = describeUsage(tokens, budget.tokens);
  return (
    <div class="meter-line muted">
      <span
        class={`meter ${meter.level}`}
        role="meter"
        aria-label={l10n.t('Context')}
        aria-valuemin={0}
        aria-valuemax={budget.tokens}
        aria-valuenow={Math.min(tokens, budget.tokens)}
        aria-valuetext={usage}
      >
        <span style={{ width: `${Math.min(100, percent)}%` }} />
      </span>
      <button
        class="link"
        title={l10n.t(
          '{0}, {1}. Limit: {2}. Click for the dashboard.',
          usage,
          describeBasis(meter),
          describeBudget(budget),
        )}
        onClick={() => post({ kind: 'action', action: { kind: 'openDashboard' } })}
      >
        {formatShort(tokens)} / {formatShort(budget.tokens)} ({percent}%)
      </button>
      {priced && (
        <button
          class="link price clipped"
          title={
            meter.assumesPrice
              ? l10n.t('This model has no known price, so the dearest is assumed. Click for the dashboard.')
              : l10n.t(
                  'The estimated cost of sending this, with a reply of usual length. Click for the dashboard, where you can say whether you are billed.',
                )
          }
          onClick={() => post({ kind: 'action', action: { kind: 'openDashboard' } })}
        >
          {meter.assumesPrice ? l10n.t('price unknown') : <Price usd={meter.costUsd} />}
        </button>
      )}
    </div>
  );
}
