import { readdirSync, statSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { ledgerRecordParser, type LedgerRecord } from '../core/types/records';
import { openBlocking } from './blocking-file';
import { hashedName, makeFolder, namesIn, onDisk, PRIVATE_FILE, unlessMissing } from './disk';
import { JsonLines, START, type Cursor } from './json-lines';

/** A UTC day, or a month of format 1: the CLI's under its own name, and an editor's as it was copied here. */
const LEDGER_FILE = /^(\d{4}-\d\d(?:-\d\d)?)(?:\.editor-[0-9a-f]+)?\.jsonl$/;
const MONTH_FILE = /^(\d{4}-\d\d)\.jsonl$/;

function dayOf(time: number): string {
  return new Date(Math.max(time, 0)).toISOString().slice(0, 10);
}

/** One file for each day, so that checking the daily cap reads little. */
export function fileNameAt(time: number): string {
  return `${dayOf(time)}.jsonl`;
}

/** The files that may hold records from a time on, oldest first. */
export function fileNamesSince(folder: string, since: number): string[] {
  const first = dayOf(since);
  const covers = (period?: string) => period !== undefined && period >= first.slice(0, period.length);
  // Every request waits on this, for the same reason as on `openBlocking`.
  const names = statSync(folder, { throwIfNoEntry: false }) ? readdirSync(folder) : [];
  return names.filter((name) => covers(LEDGER_FILE.exec(name)?.[1])).sort();
}

/** One file of the ledger, and how far it has been read. */
export class LedgerFile {
  private readonly lines: JsonLines<LedgerRecord>;
  private cursor: Cursor = START;
  private lastSeen?: string;

  constructor(
    folder: string,
    private readonly name: string,
  ) {
    this.lines = new JsonLines(
      join(folder, name),
      ledgerRecordParser,
      { format: 'leeway-ledger' },
      openBlocking,
    );
  }

  async append(record: LedgerRecord): Promise<void> {
    // A request waits for its reservation, which need only survive the process. Its settlement is flushed.
    await this.lines.append([record], START, { flush: record.kind !== 'reservation' });
  }

  /** What was added since the last call, or `undefined` if the file has been removed or replaced. */
  async readNew(): Promise<LedgerRecord[] | undefined> {
    const file = statSync(this.lines.path, { throwIfNoEntry: false });
    const seen = file && `${file.ino} ${file.size} ${file.ctimeMs}`;
    if (seen === this.lastSeen) return [];
    const batch = await this.lines.read(this.cursor);
    if (!batch) return undefined;
    this.cursor = batch.cursor;
    this.lastSeen = seen;
    // Format 1 did not say where a request came from, but each program had a ledger of its own.
    const source = this.name.includes('.editor-') ? 'editor' : 'cli';
    for (const record of batch.values) if (record.kind === 'request') record.source ??= source;
    return batch.values;
  }
}

/**
 * Copies the months that an editor recorded in format 1 into the shared ledger, and leaves the originals.
 * A copy is named after the original's header, which is unique, and written in one step. So any number of
 * windows may do this at once, or be killed doing it, and no record is lost or doubled.
 */
export async function copyEditorLedger(from: string, to: string): Promise<void> {
  for (const name of await onDisk('read', from, () => namesIn(from))) {
    const month = MONTH_FILE.exec(name)?.[1];
    if (!month) continue;
    const original = join(from, name);
    const identity = await new JsonLines(original, ledgerRecordParser, { format: '' }).readIdentity();
    const copy = join(to, `${month}.editor-${identity ?? hashedName(original)}.jsonl`);
    await onDisk('write', copy, async () => {
      const [whole, copied] = await Promise.all([stat(original), stat(copy).catch(unlessMissing)]);
      // A window that has not been reloaded since the update goes on adding to the original.
      if (whole.size <= (copied?.size ?? 0)) return;
      const { default: writeFileAtomic } = await import('write-file-atomic');
      await makeFolder(to);
      await writeFileAtomic(copy, await readFile(original), { mode: PRIVATE_FILE });
    });
  }
}
