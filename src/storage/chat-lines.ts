import { join } from 'node:path';
import type { Entry } from '../core/types';
import { entryParser } from '../core/types/entries';
import { JsonLines } from './json-lines';

/** The log in a chat's folder. Only a writer needs the id, which goes into the header. */
export function chatLines(folder: string, id?: string): JsonLines<Entry> {
  return new JsonLines(join(folder, 'log.jsonl'), entryParser, { format: 'leeway-chat', id });
}
