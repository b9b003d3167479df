import * as l10n from '@vscode/l10n';
import {
  adviseOn,
  describeBudget,
  describeForecast,
  describeSnapshot,
  describeUsage,
  formatCount,
  formatShort,
  formatUsd,
  translate,
  type Level,
  type Meter,
} from '../../src/core/common';
import type { Live } from '../../src/protocol/dashboard';
import { Icon } from '../shared/icon';
import { TierQuestion } from './first-limit';
import { Gauge } from './gauge';
import { openSetting, post } from './host';
import { Empty, keepPlace, Key, LevelLabel, Section } from './parts';
import { formatTime, labelOf } from './words';

/** `otherLevel` is that of a quota or the cap, when one of them is nearer than the context's limit. */
export function Usage({ live, otherLevel }: { live: Live; otherLevel?: Level }) {
  const { meter, thresholds } = live;
  const isStopped = otherLevel === 'warning' || otherLevel === 'critical';
  if (!meter)
    return (
      <Section id="usage" title={l10n.t('Usage')}>
        <Empty icon="loading">{l10n.t('Counting…')}</Empty>
      </Section>
    );
  return (
    <Section
      id="usage"
      title={l10n.t('Usage')}
      tools={<LevelLabel level={isStopped ? otherLevel : meter.level} />}
    >
      <div class="reading">
        <Gauge meter={meter} thresholds={thresholds} />
        <Facts live={live} meter={meter} />
      </div>
      {!(isStopped && meter.level === 'ok') && <Outlook live={live} meter={meter} />}
      <button type="button" class="link thresholds" onClick={() => openSetting('thresholds')}>
        {l10n.t(
          'Info at {0}%, warning at {1}%, compress at {2}%, critical at {3}%',
          thresholds.info,
          thresholds.warning,
          thresholds.compress,
          thresholds.critical,
        )}
      </button>
    </Section>
  );
}

function isEmpty({ reading }: Live, { tokens, breakdown }: Meter): boolean {
  return !reading && tokens === breakdown.instructions;
}

function Facts({ live, meter }: { live: Live; meter: Meter }) {
  const { tokens, measured, budget } = meter;
  return (
    <div class="facts">
      <p class="headline">{describeUsage(tokens, budget.tokens)}</p>
      <p class="muted">
        {budget.expiresAt === undefined
          ? l10n.t('Limit: {0}.', describeBudget(budget))
          : l10n.t(
              'Limit: {0}. It is kept until {1}, or until you run Leeway: Forget Learned Limits.',
              describeBudget(budget),
              formatTime(budget.expiresAt),
            )}
      </p>
      <dl class={meter.level}>
        <dt>
          <Key tone="measured">{l10n.t('Server-measured')}</Key>
        </dt>
        <dd>{formatCount(measured)}</dd>
        <dt>
          <Key tone="counted">{l10n.t('Counted locally')}</Key>
        </dt>
        <dd>{formatCount(tokens - measured)}</dd>
        <dt>
          <Key tone="unused">{tokens > budget.tokens ? l10n.t('Over the limit') : l10n.t('Room left')}</Key>
        </dt>
        <dd>{formatCount(Math.abs(budget.tokens - tokens))}</dd>
      </dl>
      <dl>
        <dt>{l10n.t('Next send, uncached')}</dt>
        <dd>{isEmpty(live, meter) ? '–' : describePrice(meter.costUsd, meter)}</dd>
        <dt>{l10n.t('This chat so far')}</dt>
        <dd>{describePrice(meter.spentUsd, meter)}</dd>
      </dl>
      {meter.assumesPrice && (
        <p class="footnote muted">{l10n.t('This model has no known price, so the dearest is assumed.')}</p>
      )}
      {!meter.tier && <TierQuestion />}
    </div>
  );
}

function describePrice(usd: number, { tier }: Meter): string {
  return tier === 'free' && usd === 0 ? l10n.t('Free') : formatUsd(usd);
}

function Outlook({ live, meter }: { live: Live; meter: Meter }) {
  if (isEmpty(live, meter) && meter.level === 'ok')
    return (
      <div class="outlook">
        <Icon name="comment-discussion" />
        <p>{l10n.t('This chat is empty. The gauge follows as you type and attach.')}</p>
        <button type="button" onClick={() => post({ kind: 'goTo' })}>
          {l10n.t('Open Chat')}
        </button>
      </div>
    );

  const { advice, action } = adviseOn(meter);
  const calm = meter.level === 'ok';
  // These are of attachments in Focus, or recalled from compressed messages.
  const chosen = meter.tokens - meter.stable;
  const sentences = [
    live.reading && describeSnapshot(live.reading),
    calm && chosen === 0 && !live.reading && l10n.t('There is plenty of room.'),
    chosen > 0 &&
      l10n.t(
        '{0} tokens are passages chosen for the question, which give way as needed.',
        formatShort(chosen),
      ),
    live.turnsLeft !== undefined && translate(describeForecast(live.turnsLeft)),
    !calm && translate(advice),
  ];
  return (
    <div class={`outlook ${meter.level}`}>
      <Icon name={calm ? 'check' : 'lightbulb'} />
      <p>{sentences.filter(Boolean).join(' ')}</p>
      {!calm && action.kind !== 'openDashboard' && (
        <button
          type="button"
          class={meter.level === 'info' ? 'secondary' : undefined}
          disabled={live.busy}
          onClick={() => {
            keepPlace();
            post({ kind: 'act', action });
          }}
        >
          {labelOf(action)}
        </button>
      )}
    </div>
  );
}
