import { appendFile, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { titleOf } from '../core/transcript/title';
import { textOf, type Entry } from '../core/types';
import { yieldToEventLoop } from '../core/util/yield';
import { chatLines } from './chat-lines';
import { PRIVATE_FILE, readCache, writeCache } from './disk';
import { cursorSchema, FORMAT_VERSION, START } from './json-lines';
import { CHUNK_BYTES } from './lines';

/** Stands between messages, so that no match runs from one into the next. */
const SEPARATOR = '\0';

const summarySchema = z.object({
  version: z.literal(FORMAT_VERSION),
  cursor: cursorSchema,
  /** How much of the search file this summary vouches for. */
  searchBytes: z.number(),
  title: z.string().optional(),
  opening: z.string().optional(),
  updatedAt: z.number().optional(),
});

type Summary = z.infer<typeof summarySchema>;

const EMPTY: Summary = { version: FORMAT_VERSION, cursor: START, searchBytes: 0 };

export interface ChatIndex {
  title: string;
  updatedAt: number;
  contains(query: string): Promise<boolean>;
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
  let batch = (searchFile?.size ?? 0) >= known.searchBytes && (await log.read(known.cursor, 'reading'));
  if (!batch) {
    known = EMPTY;
    batch = await log.read(START, 'reading');
  }
  if (!batch) return undefined;

  const added = await searchTextOf(batch.values);
  const summary = { ...known, cursor: batch.cursor, searchBytes: known.searchBytes + added.length };
  for (const entry of batch.values) summarise(summary, entry);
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
    async contains(query) {
      const folded = foldCase(query);
      if (foldCase(title).includes(folded) || added.includes(folded)) return true;
      return known.searchBytes > 0 && (await readFile(searchPath)).includes(folded);
    },
  };
}

function summarise(summary: Summary, entry: Entry): void {
  summary.updatedAt = Math.max(summary.updatedAt ?? entry.at, entry.at);
  if (entry.kind === 'title') summary.title = entry.title;
  if (entry.kind === 'message') summary.opening ||= titleOf(textOf(entry.parts));
}

async function searchTextOf(entries: readonly Entry[]): Promise<Buffer> {
  const pieces: Buffer[] = [];
  let sincePause = 0;
  for (const entry of entries) {
    if (entry.kind !== 'message') continue;
    const piece = Buffer.from(foldCase(textOf(entry.parts)) + SEPARATOR);
    pieces.push(piece);
    sincePause += piece.length;
    if (sincePause > CHUNK_BYTES) {
      sincePause = 0;
      await yieldToEventLoop();
    }
  }
  return Buffer.concat(pieces);
}

/** Upper case, unlike lower, does not depend on a letter's place in its word, and equates ß with ss. */
function foldCase(text: string): string {
  return text.normalize().toUpperCase();
}
