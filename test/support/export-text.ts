import { toJson, toMarkdown } from '../../src/core/transfer/export';

export const exportText = (entries) => [...toJson(entries)].join('');

export const markdownOf = (title, entries) =>
  toMarkdown({ title, lineage: () => entries, entries: () => entries });
