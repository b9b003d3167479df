import { appendFile, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import type { ChatMatch } from '../core/ports';
import { titleOf } from '../core/transcript/title';
import { textOf, type Entry } from '../core/types';
import { yieldToEventLoop } from '../core/util/yield';
import { chatLines } from './chat-lines';
import { findMessage, searchRecordOf } from './chat-search';
import { PRIVATE_FILE, readCache, writeCache } from './disk';
import { cursorSchema, FORMAT_VERSION, START } from './json-lines';
import { CHUNK_BYTES } from './lines';

const summarySchema = z.object({
  version: z.literal(FORMAT_VERSION),
  cursor: cursorSchema,
  /** How much of the search file this summary vouches for. */
  searchBytes: z.number(),
  title: z.string().optional(),
  /** The start of the first message of the current branch. */
  opening: z.string().optional(),
  /** The entries that no message comes before. A message that follows one of them is a first message. */
  beforeOpening: z.array(z.string()),
  /** How many versions the first message has. */
  openings: z.number(),
  updatedAt: z.number().optional(),
});

type Summary = z.infer<typeof summarySchema>;

const EMPTY: Summary = {
  version: FORMAT_VERSION,
  cursor: START,
  searchBytes: 0,
  beforeOpening: [],
  openings: 0,
};

export interface ChatIndex {
  title: string;
  updatedAt: number;
  find(query: string): Promise<ChatMatch | undefined>;
}

/**
 * What listing and searching need of a chat, or `undefined` if it has no entries. It is kept in two small
 * files beside the log, and brought up to date from the lines added since, so that no line is read twice.
 */
export async function indexChat(folder: string): Promise<ChatIndex | undefined> {
  const summaryPath = join(folder, 'summary.json');
  const searchPath = join(folder, 'search.txt');
  const log = chatLines(folder);

  let known = (await readCache(summaryPath, summarySchema)) ?? EMPTY;
  const searchFile = await stat(searchPath).catch(() => undefined);
  let batch =
    (searchFile?.size ?? 0) >= known.searchBytes && (await log.read(known.cursor, { skip: 'reading' }));
  // Only the whole log tells which version of the first message a switch of branches leads to.
  if (!batch || (known !== EMPTY && mayChangeOpening(known, batch.values))) {
    known = EMPTY;
    batch = await log.read(START, { skip: 'reading' });
  }
  if (!batch) return undefined;

  const added = await searchTextOf(batch.values);
  const summary = { ...known, cursor: batch.cursor, searchBytes: known.searchBytes + added.length };
  summarise(summary, batch.values);
  if (summary.cursor.offset > known.cursor.offset) {
    // Text that two processes both add does no harm to a search. Nor does a failure: on a full or read-only
    // disk, the same lines are read again next time.
    await appendFile(searchPath, added, { mode: PRIVATE_FILE, flag: known === EMPTY ? 'w' : 'a' })
      .then(() => writeCache(summaryPath, summary))
      .catch(() => {});
  }

  if (summary.updatedAt === undefined) return undefined;
  const title = summary.title ?? summary.opening ?? '';
  return {
    title,
    updatedAt: summary.updatedAt,
    async find(query) {
      const stored = known.searchBytes > 0 ? await readFile(searchPath) : undefined;
      // The new text is in the file too, unless it could not be written.
      const records =
        stored && added.length === 0 ? stored : Buffer.concat(stored ? [stored, added] : [added]);
      return findMessage(records, query);
    },
  };
}

function mayChangeOpening(known: Summary, entries: readonly Entry[]): boolean {
  if (!entries.some(({ kind }) => kind === 'switch')) return false;
  const after = { ...known };
  summarise(after, entries);
  return after.openings > 1;
}

function summarise(summary: Summary, entries: readonly Entry[]): void {
  const beforeOpening = new Set(summary.beforeOpening);
  const openingOf = new Map<string, string | undefined>();
  for (const entry of entries) {
    summary.updatedAt = Math.max(summary.updatedAt ?? entry.at, entry.at);
    if (entry.kind === 'title') summary.title = entry.title;
    if (!('parent' in entry)) continue;
    if (entry.parent !== null && !beforeOpening.has(entry.parent))
      summary.opening = openingOf.get(entry.parent) ?? summary.opening;
    else if (entry.kind === 'message') {
      summary.opening = '';
      summary.openings++;
    } else beforeOpening.add(entry.id);
    if (entry.kind === 'message') summary.opening ||= titleOf(textOf(entry.parts));
    openingOf.set(entry.id, summary.opening);
  }
  summary.beforeOpening = [...beforeOpening];
}

async function searchTextOf(entries: readonly Entry[]): Promise<Buffer> {
  const pieces: Buffer[] = [];
  let sincePause = 0;
  for (const entry of entries) {
    if (entry.kind !== 'message') continue;
    const piece = searchRecordOf(entry.id, textOf(entry.parts));
    pieces.push(piece);
    sincePause += piece.length;
    if (sincePause > CHUNK_BYTES) {
      sincePause = 0;
      await yieldToEventLoop();
    }
  }
  return Buffer.concat(pieces);
}
