import { setTimeout } from 'node:timers/promises';
import type { ChatLog, LogContents } from '../core/ports';
import type { Entry } from '../core/types';
import { LeewayError, phrase, Queue, type Wording } from '../core/util';
import { indexChat } from './chat-index';
import { chatLines } from './chat-lines';
import { START, type Batch, type JsonLines } from './json-lines';
import { acquireLock } from './lock';

/** Long enough for another process to finish the write that it is in the middle of. */
const SETTLE_MS = 100;

export class FileChatLog implements ChatLog {
  private readonly file: JsonLines<Entry>;
  private readonly queue = new Queue();
  private cursor = START;
  /** The ids read or appended so far. An append that failed halfway and was tried again repeats some. */
  private readonly known = new Set<string>();
  private readonly reportedLines = new Set<number>();
  private hasUnindexedReading = false;

  constructor(
    private readonly folder: string,
    id: string,
  ) {
    this.file = chatLines(folder, id);
  }

  read(onEntry?: (entry: Entry) => void): Promise<LogContents> {
    return this.queue.run(async () => {
      const contents: LogContents = { entries: [], problems: [] };
      let batch = await this.readOn(onEntry);
      if (batch?.isTorn && !this.reportedLines.has(batch.cursor.line)) {
        await setTimeout(SETTLE_MS);
        const rest = await this.file.read(batch.cursor);
        if (rest) batch = joined(batch, rest);
      }
      if (!batch) return contents;
      this.cursor = batch.cursor;
      for (const entry of batch.values) if (addNew(this.known, entry.id)) contents.entries.push(entry);
      for (const line of batch.isTorn ? batch.damaged.concat(batch.cursor.line) : batch.damaged) {
        if (addNew(this.reportedLines, line)) contents.problems.push(this.describeDamage(line));
      }
      return contents;
    });
  }

  append(entries: Entry[]): Promise<void> {
    return this.queue.run(async () => {
      if (entries.length === 0) return;
      const cursor = await this.file.append(entries, this.cursor);
      // Work that finishes after a Delete must not bring part of the chat back.
      if (!cursor) throw new LeewayError(phrase('This chat has been deleted. Start a new chat to go on.'));
      this.cursor = cursor;
      for (const { id } of entries) this.known.add(id);
      this.hasUnindexedReading ||= entries.some(({ kind }) => kind === 'reading');
    });
  }

  async lock(signal?: AbortSignal, onWait?: () => void): Promise<() => Promise<void>> {
    const release = await acquireLock(this.folder, signal, onWait);
    return async () => {
      await release();
      if (!this.hasUnindexedReading) return;
      this.hasUnindexedReading = false;
      // Passing a reading now, while the system has it cached, spares the list from passing hundreds at once.
      await indexChat(this.folder).catch(() => {});
    };
  }

  /** A log that was cut shorter, as by restoring a backup, is read again from its start. */
  private async readOn(onValue?: (entry: Entry) => void): Promise<Batch<Entry> | undefined> {
    return (
      (await this.file.read(this.cursor, { onValue })) ?? this.file.read({ ...START, file: this.cursor.file })
    );
  }

  /** A torn line gets the same words before and after the log grows past it, so it is one cause throughout. */
  private describeDamage(line: number): Wording {
    return phrase('Line {0} of {1} is damaged or incomplete, and was passed over.', line, this.file.path);
  }
}

function joined(first: Batch<Entry>, rest: Batch<Entry>): Batch<Entry> {
  return { ...rest, values: first.values.concat(rest.values), damaged: first.damaged.concat(rest.damaged) };
}

function addNew<T>(set: Set<T>, item: T): boolean {
  return set.size < set.add(item).size;
}
