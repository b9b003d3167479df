import { join } from 'node:path';
import { entrySchema, type Entry } from '../core/chat/entries';
import { Journal } from './journal';

/** The log in a chat's folder. Only a writer needs the id, which goes into the header. */
export function chatJournal(folder: string, id?: string): Journal<Entry> {
  return new Journal(join(folder, 'log.jsonl'), entrySchema, { format: 'leeway-chat', id });
}
