import type { Entry } from '../../../src/core/types/entries';

/** Gives entries their ids, from "1", and makes each the child of the one before. */
export function chain(...entries: object[]): Entry[] {
  return entries.map((entry, index) => ({
    id: String(index + 1),
    at: 1000 + index,
    parent: index === 0 ? null : String(index),
    ...entry,
  })) as Entry[];
}

export function message(role: string, text: string, rest = {}) {
  return { kind: 'message', role, parts: [{ text }], tokens: 3, ...rest };
}

export function turn(role: string, text: string) {
  return { role, parts: [{ text }] };
}

export const checkpoint = {
  kind: 'checkpoint',
  automatic: true,
  selection: { through: '2', kept: [], focused: [], summary: { text: 'They met.', tokens: 3, through: '2' } },
  report: {
    strategy: 'auto',
    before: { messages: 412, tokens: 840_000 },
    after: { messages: 38, tokens: 96_000 },
    ratio: 0.11,
    durationMs: 5,
  },
};

export const SESSION = { sessionId: 's', projectHash: 'p' };

export function jsonLines(...records: unknown[]): string {
  return records.map((record) => `${JSON.stringify(record)}\n`).join('');
}
