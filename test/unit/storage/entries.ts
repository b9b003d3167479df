import type { Entry } from '../../../src/core/types/entries';

export const WORKSPACE = '/projects/demo';

export function message(id: string, text = `Text of ${id}`, at = 1): Entry {
  return { kind: 'message', id, at, parent: null, role: 'user', parts: [{ text }], tokens: 3 };
}

export function reading(id: string, text: string): Entry {
  const excerpts = [{ attachment: 'a', path: 'a.txt', hash: 'h', form: 'whole' as const, text, tokens: 1 }];
  return {
    id,
    at: 1,
    parent: null,
    kind: 'reading',
    question: 'q',
    mode: 'whole',
    attachments: ['a'],
    fresh: true,
    excerpts,
  };
}

export function title(id: string, text: string, at = 1): Entry {
  return { kind: 'title', id, at, title: text };
}

export const idsOf = (items: readonly { id: string }[]) => items.map(({ id }) => id);
