import * as l10n from '@vscode/l10n';
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { formatShort, formatUsd } from '../../src/core/common';
import { Icon } from '../shared/icon';
import { Key } from './parts';

export interface Column {
  /** Under the axis, if there is room. */
  label: string;
  /** One for each tone of the chart, from the bottom up. */
  values: number[];
  limit?: number;
  /** Codicons to show above it. */
  marks?: string[];
  /** All that the column shows, in words. */
  description: string;
  onOpen?: () => void;
}

interface ChartProps {
  label: string;
  tones: string[];
  columns: Column[];
  unit: keyof typeof UNITS;
  legend?: ComponentChildren;
}

/** `least` is the lowest top of the scale at which the grid's labels still differ. */
const UNITS = {
  tokens: { format: formatShort, least: 5 },
  usd: { format: formatUsd, least: 0.04 },
};

/** A few columns keep the width that they would have among this many. */
const LEAST_SLOTS = 7;
const AXIS_LABELS = 7;
const LANE_PIXELS = 15;

/** A limit far above the data would flatten it, and is left off the chart. */
const LIMIT_WITHIN = 4;

/** Round values from zero up to `top`, at most five. */
function gridOf(top: number): number[] {
  const magnitude = 10 ** Math.floor(Math.log10(top / 4));
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude * 5 > top) ?? 10);
  return Array.from({ length: Math.floor(top / step) + 1 }, (_, index) => index * step);
}

/**
 * Stacked columns. To the keyboard and to a screen reader it is a slider that moves along them and reads each
 * one out. It is drawn in units of columns and shares, so it fits any width without being measured.
 */
export function Chart({ label, tones, columns, unit, legend }: ChartProps) {
  const { format, least } = UNITS[unit];
  const [chosen, choose] = useState<number>();
  const last = columns.length - 1;
  const index = Math.min(chosen ?? last, last);
  const slots = Math.max(columns.length, LEAST_SLOTS);
  const highest = Math.max(least, ...columns.map(({ values }) => values.reduce((a, b) => a + b)));
  const limits = columns.map(({ limit = 0 }) => (limit <= highest * LIMIT_WITHIN ? limit : 0));
  const top = Math.max(highest, ...limits) * 1.04;
  const left = (at: number) => `${(at / slots) * 100}%`;
  // Each kind of mark has a row of its own, so that none hides another kind.
  const lanes = [...new Set(columns.flatMap(({ marks = [] }) => marks))];
  const labelEvery = Math.ceil(slots / AXIS_LABELS);

  function onKeyDown(event: KeyboardEvent): void {
    const target = {
      ArrowLeft: index - 1,
      ArrowDown: index - 1,
      ArrowRight: index + 1,
      ArrowUp: index + 1,
      PageDown: index - 10,
      PageUp: index + 10,
      Home: 0,
      End: last,
    }[event.key];
    if (event.key === 'Enter') columns[index]!.onOpen?.();
    if (target === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    choose(Math.max(0, Math.min(last, target)));
  }

  return (
    <div class="chart" style={{ paddingTop: `${lanes.length * LANE_PIXELS}px` }}>
      <div
        class={columns[index]!.onOpen ? 'plot opens' : 'plot'}
        role="slider"
        tabIndex={0}
        aria-label={label}
        aria-valuemin={1}
        aria-valuemax={columns.length}
        aria-valuenow={index + 1}
        aria-valuetext={columns[index]!.description}
        onKeyDown={onKeyDown}
        onPointerMove={({ currentTarget, clientX }) => {
          const box = currentTarget.getBoundingClientRect();
          choose(Math.max(0, Math.floor(((clientX - box.left) / box.width) * slots)));
        }}
        onPointerLeave={() => choose(undefined)}
        onClick={columns[index]!.onOpen}
      >
        {gridOf(top).map((value) => (
          <div class="grid" style={{ bottom: `${(value / top) * 100}%` }}>
            <span>{format(value)}</span>
          </div>
        ))}
        <div
          class={chosen === undefined ? 'cursor idle' : 'cursor'}
          style={{ left: left(index), width: left(1) }}
        />
        <svg viewBox={`0 0 ${slots} 1`} preserveAspectRatio="none">
          {tones.map((tone, layer) => (
            <path class={tone} d={layerPath(columns, layer, top, slots)} />
          ))}
          <path
            class="limit"
            d={limits.map((limit, x) => limitStep(limit, limits[x - 1], x, top)).join('')}
          />
        </svg>
        {columns.map(({ marks = [] }, x) =>
          marks.map((name) => (
            <span
              class="mark"
              style={{ left: left(x + 0.5), marginBottom: `${lanes.indexOf(name) * LANE_PIXELS}px` }}
            >
              <Icon name={name} />
            </span>
          )),
        )}
        {columns.map(
          (column, x) =>
            (last - x) % labelEvery === 0 && (
              <span
                class={(last - x) % (labelEvery * 2) === 0 ? 'axis' : 'axis minor'}
                style={{ left: `min(${left(x + 0.5)}, 100% - ${column.label.length / 4}em)` }}
              >
                {column.label}
              </span>
            ),
        )}
      </div>
      <div class="caption">
        <p class="readout">{columns[index]!.description}</p>
        <p class="legend muted">
          {limits.some(Boolean) && <Key tone="limit">{l10n.t('Limit')}</Key>}
          {legend}
        </p>
      </div>
    </div>
  );
}

/** One path for a whole layer, so that columns thinner than a pixel show no seams. */
function layerPath(columns: Column[], layer: number, top: number, slots: number): string {
  const gap = slots > 100 ? 0 : Math.max(0.1, 0.5 - slots / 40);
  const boxes = columns.map(({ values }, x) => {
    const base = values.slice(0, layer).reduce((a, b) => a + b, 0);
    const height = values[layer]! / top;
    return height > 0 ? `M${x + gap} ${1 - base / top}v${-height}h${1 - 2 * gap}v${height}z` : '';
  });
  return boxes.join('');
}

function limitStep(limit: number, previous: number | undefined, x: number, top: number): string {
  if (!limit) return '';
  return `${previous ? 'L' : 'M'}${x} ${1 - limit / top}h1`;
}
