import type { LedgerRecord } from '../types';

export type TimelineEvent =
  | { kind: 'compression'; before: number; after: number }
  | { kind: 'undo' }
  | { kind: 'error'; outcome: string }
  | { kind: 'model'; model: string };

export interface TimelineTurn {
  /** From 1. */
  number: number;
  at: number;
  /** The question's id. */
  message: string;
  context: number;
  budget: number;
  /** What happened since the turn before. */
  events: TimelineEvent[];
}

export interface Timeline {
  /** The newest turns, oldest first. */
  turns: TimelineTurn[];
  /** What has happened since the last of them. */
  pending: TimelineEvent[];
}

/** With more turns, the chart's columns would be too narrow to click. */
const MOST_TURNS = 300;

const NOT_ERRORS = new Set(['complete', 'truncated', 'stopped']);

export function timelineOf(records: readonly LedgerRecord[], chat: string): Timeline {
  const turns: TimelineTurn[] = [];
  let events: TimelineEvent[] = [];
  const compressions = new Map<string, TimelineEvent>();
  let model: string | undefined;
  for (const record of records) {
    if (record.chat !== chat) continue;
    if (record.kind === 'compression') {
      const { before, after } = record.report;
      const event = { kind: 'compression', before: before.tokens, after: after.tokens } as const;
      compressions.set(record.checkpoint, event);
      events.push(event);
    } else if (record.kind === 'undo') {
      events.push({ kind: 'undo' });
    } else if (record.kind === 'redo') {
      const event = compressions.get(record.checkpoint);
      if (event) events.push(event);
    } else if (record.kind === 'request' && !NOT_ERRORS.has(record.outcome)) {
      const { outcome } = record;
      // The retries of one failure are one mark.
      if (!events.some((event) => event.kind === 'error' && event.outcome === outcome))
        events.push({ kind: 'error', outcome });
    } else if (record.kind === 'turn') {
      if (model !== undefined && model !== record.model) events.push({ kind: 'model', model: record.model });
      const { at, message, context, budget } = record;
      turns.push({ number: turns.length + 1, at, message, context, budget, events });
      model = record.model;
      events = [];
    }
  }
  return { turns: turns.slice(-MOST_TURNS), pending: events };
}
