import * as l10n from '@vscode/l10n';
import { useId } from 'preact/hooks';
import {
  describeLevel,
  describeUsage,
  formatShort,
  percentOf,
  type Meter,
  type Thresholds,
} from '../../src/core/common';

const RADIUS = 80;

/** The dial leaves a gap at the bottom. Angles run clockwise from the top. */
const SWEEP = (240 * Math.PI) / 180;

function pointAt(share: number, radius: number): { x: number; y: number } {
  const angle = (share - 0.5) * SWEEP;
  return { x: radius * Math.sin(angle), y: -radius * Math.cos(angle) };
}

const [START, END] = [pointAt(0, RADIUS), pointAt(1, RADIUS)];
const DIAL = `M${START.x} ${START.y}A${RADIUS} ${RADIUS} 0 1 1 ${END.x} ${END.y}`;

function Arc({ name, share }: { name: string; share: number }) {
  return <path class={name} d={DIAL} pathLength={1} style={{ strokeDasharray: `${Math.min(1, share)} 2` }} />;
}

function Tick({ percent }: { percent: number }) {
  const at = (offset: number) => pointAt(percent / 100, RADIUS + offset);
  const [inner, outer, label] = [at(-7), at(11), at(21)];
  return (
    <g class="tick">
      <line x1={inner.x} y1={inner.y} x2={outer.x} y2={outer.y} />
      <text {...label}>{percent}</text>
    </g>
  );
}

interface GaugeProps {
  meter: Pick<Meter, 'tokens' | 'measured' | 'level' | 'budget'>;
  thresholds: Thresholds;
}

/** What the server measured is solid, and what was counted here is hatched. */
export function Gauge({ meter, thresholds }: GaugeProps) {
  // A page may hold several gauges, each hatched in its own colour.
  const hatch = useId();
  const { tokens, level } = meter;
  const budget = meter.budget.tokens;
  return (
    <div
      class={`gauge ${level}`}
      style={{ '--hatch': `url(#${hatch})` }}
      role="meter"
      aria-label={l10n.t('Context usage')}
      aria-valuemin={0}
      // A value outside its range is invalid, and the input may be several budgets.
      aria-valuemax={Math.max(budget, tokens)}
      aria-valuenow={tokens}
      aria-valuetext={`${describeUsage(tokens, budget)}, ${describeLevel(level)}`}
    >
      <svg viewBox="-112 -110 224 164" aria-hidden="true">
        <pattern id={hatch} width="4" height="4" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
          <rect width="4" height="4" opacity="0.35" />
          <rect width="2" height="4" />
        </pattern>
        <path class="track" d={DIAL} />
        <Arc name="counted" share={tokens / budget} />
        <Arc name="measured" share={meter.measured / budget} />
        {[thresholds.info, thresholds.warning, thresholds.compress, thresholds.critical].map((percent) => (
          <Tick percent={percent} />
        ))}
        <text class="percent" y="-6">
          {percentOf(tokens, budget)}%
        </text>
        <text class="amount" y="24">
          {l10n.t('{0} of {1}', formatShort(tokens), formatShort(budget))}
        </text>
      </svg>
    </div>
  );
}
