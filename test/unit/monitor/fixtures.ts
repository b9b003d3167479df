import type { Meter } from '../../../src/core/types/meter';
import { priceOf } from '../../../src/core/models/prices';
import type { RecordOf } from '../../../src/core/types/records';
import { DEFAULT_SETTINGS } from '../../../src/core/types/settings';

export const NOW = new Date(2026, 5, 15, 12).getTime();
export const MINUTE = 60_000;
export const DAY = 24 * 60 * MINUTE;
export const MODEL = DEFAULT_SETTINGS.model;

export const prices = (model: string, tokens: number) => priceOf(model, tokens, {});

export const usage = (input: number, cached = 0, output = 100, thinking = 0) => ({
  input,
  cached,
  output,
  thinking,
});

/** A meter of a budget of 100,000 with the default thresholds. */
export function meter(tokens: number, rest: Partial<Meter> = {}): Meter {
  const stable = rest.stable ?? tokens;
  const empty = { instructions: 0, summary: 0, pins: 0, attachments: 0, toolResults: 0, draft: 0 };
  return {
    model: MODEL,
    budget: { tokens: 100_000, bound: 'window', window: 100_000, reserve: 0 },
    tokens,
    stable,
    level: stable >= 90_000 ? 'critical' : stable >= 70_000 ? 'warning' : stable >= 50_000 ? 'info' : 'ok',
    breakdown: { ...empty, messages: tokens },
    measured: 0,
    focusedTokens: 0,
    largest: [],
    compressible: Math.max(0, stable - 40_000),
    spentUsd: 0,
    ...rest,
  };
}

function maker<Record>(defaults: Record) {
  return (rest: Partial<Record> = {}): Record => ({ ...defaults, ...rest });
}

const stamp = { at: NOW, chat: 'a' };

export const request = maker<RecordOf<'request'>>({
  ...stamp,
  kind: 'request',
  account: 'account',
  model: MODEL,
  purpose: 'chat',
  outcome: 'complete',
  tokens: 1000,
  budget: 100_000,
  usage: usage(1000),
  costUsd: 0.01,
});

export const rejected = (outcome: string, rest: Partial<RecordOf<'request'>> = {}) =>
  request({ outcome, usage: undefined, costUsd: undefined, ...rest });

export const turn = maker<RecordOf<'turn'>>({
  ...stamp,
  kind: 'turn',
  message: 'question',
  model: MODEL,
  context: 30_000,
  stable: 30_000,
  budget: 100_000,
  questionTokens: 200,
  usage: usage(30_000, 28_000),
  costUsd: 0.01,
  topic: [],
  attachments: [],
});

export const alert = maker<RecordOf<'alert'>>({
  ...stamp,
  kind: 'alert',
  level: 'warning',
  tokens: 72_000,
  budget: 100_000,
  message: 'The context is at 72%.',
});

export const undo = maker<RecordOf<'undo'>>({ ...stamp, kind: 'undo', checkpoint: 'checkpoint' });

export const redo = maker<RecordOf<'redo'>>({ ...stamp, kind: 'redo', checkpoint: 'checkpoint' });

export const overflow = maker<RecordOf<'overflow'>>({
  ...stamp,
  kind: 'overflow',
  how: 'prevented',
  tokens: 200_000,
  limit: 100_000,
});

export function compression(
  before: number,
  after: number,
  rest: Partial<RecordOf<'compression'>> = {},
  report: Partial<RecordOf<'compression'>['report']> = {},
): RecordOf<'compression'> {
  return {
    ...stamp,
    kind: 'compression',
    checkpoint: 'checkpoint',
    automatic: true,
    report: {
      strategy: 'auto',
      before: { messages: 40, tokens: before },
      after: { messages: 8, tokens: after },
      ratio: after / before,
      durationMs: 1000,
      costUsd: 0.01,
      ...report,
    },
    ...rest,
  };
}
