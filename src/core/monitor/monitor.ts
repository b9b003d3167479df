import type { LedgerRecord, Level, Meter, RawNotice, Thresholds } from '../types';
import { paragraph, percentOf, type Wording } from '../util';
import { adviseOn, type Advice } from './advice';
import { describeAlert, describeForecast } from './describe';

export type Moment = 'draft' | 'send' | 'stream' | 'reply';

export interface Alert extends Advice {
  level: 'info' | 'warning' | 'critical';
  tokens: number;
  stable: number;
  budget: number;
  percent: number;
  message: Wording;
  turnsLeft?: number;
  /** The user was alerted to this level already: for the draft that is now sent, or at an earlier send. */
  repeated: boolean;
}

const RANK: Record<Level, number> = { ok: 0, info: 1, warning: 2, critical: 3 };
const BELOW = { info: 'ok', warning: 'info', critical: 'warning' } as const;

/** Usage must fall below this share of a threshold before crossing it raises another alert. */
const REARM_SHARE = 0.93;
const FORECAST_TURNS = 5;

/**
 * Decides when one chat's usage is worth an alert.
 *
 *   usage rises to a level      alert once
 *   a send while critical       alert again
 *   usage falls well below it   re-arm, in silence
 *   a reply is streaming        wait for the server's figures
 *
 * A draft can be deleted again, so its alert does not use up the one that the send gives.
 */
export class ProactiveTokenMonitor {
  /** The highest level alerted to for any reason. Unset at first, so that opening a chat raises no alert. */
  private seen: Level | undefined;
  /** The highest level alerted to at a send or a reply. */
  private told: Level = 'ok';
  private lastReply: number | undefined;
  private growth: number[] = [];

  constructor(private readonly thresholds: () => Thresholds) {}

  /** Restores a reopened chat's growth rate and last alert level, so that no alert is repeated. */
  resume(records: readonly LedgerRecord[]): void {
    for (const record of records) {
      if (record.kind === 'alert') this.told = record.level;
      if (record.kind === 'turn') this.noteReply(record.stable);
    }
  }

  observe(meter: Meter, moment: Moment): Alert | undefined {
    if (moment === 'stream') return undefined;
    if (moment === 'reply') this.noteReply(meter.stable);
    const { level } = meter;
    const told = this.rearm(this.told, meter);
    const seen = this.rearm(this.seen ?? (moment === 'draft' ? level : told), meter);
    const risen = RANK[level] > RANK[moment === 'draft' ? seen : told];
    this.seen = RANK[level] > RANK[seen] ? level : seen;
    this.told = risen && moment !== 'draft' ? level : told;

    if (level === 'ok' || !(risen || (level === 'critical' && moment === 'send'))) return undefined;
    return {
      level,
      tokens: meter.tokens,
      stable: meter.stable,
      budget: meter.budget.tokens,
      percent: percentOf(meter.tokens, meter.budget.tokens),
      message: describeAlert(meter),
      ...adviseOn(meter),
      turnsLeft: this.turnsLeft(meter),
      repeated: RANK[level] <= RANK[seen],
    };
  }

  /** How many more typical turns the budget holds. The median keeps one large paste from setting the rate. */
  turnsLeft(meter: Meter): number | undefined {
    if (this.growth.length < 2) return undefined;
    const rate = this.growth.toSorted((a, b) => a - b)[(this.growth.length - 1) >> 1]!;
    return Math.max(0, Math.floor((meter.budget.tokens - meter.stable) / rate));
  }

  private noteReply(stable: number): void {
    // A fall is a compression or an edit, and says nothing of how fast the chat grows.
    if (this.lastReply !== undefined && stable > this.lastReply)
      this.growth = [...this.growth, stable - this.lastReply].slice(-FORECAST_TURNS);
    this.lastReply = stable;
  }

  private rearm(level: Level, meter: Meter): Level {
    if (level === 'ok') return level;
    const floor = (meter.budget.tokens * this.thresholds()[level] * REARM_SHARE) / 100;
    return meter.stable < floor ? this.rearm(BELOW[level], meter) : level;
  }
}

/** An alert as a chat or a terminal shows it. */
export function noticeOf(alert: Alert): RawNotice {
  return {
    level: alert.level === 'info' ? 'info' : 'warning',
    text: alert.message,
    detail: paragraph(alert.turnsLeft !== undefined && describeForecast(alert.turnsLeft), alert.advice),
    actions: [alert.action],
  };
}
