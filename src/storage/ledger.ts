import { join } from 'node:path';
import type { Ledger } from '../core/ports';
import type { LedgerRecord } from '../core/types';
import { ledgerRecordSchema } from '../core/types/records';
import { Queue } from '../core/util';
import { namesIn, onDisk } from './disk';
import { JsonLines, START, type Cursor } from './json-lines';

const MONTH_FILE = /^\d{4}-\d\d\.jsonl$/;

/** One file for each month in UTC, so that asking about today does not read the whole year. */
function fileOf(time: number): string {
  return `${new Date(Math.max(time, 0)).toISOString().slice(0, 7)}.jsonl`;
}

export class FileLedger implements Ledger {
  private readonly queue = new Queue();
  private readonly months = new Map<string, { cursor: Cursor; records: LedgerRecord[] }>();

  constructor(private readonly folder: string) {}

  append(record: LedgerRecord): Promise<void> {
    return this.onTurn('write', async () => {
      await this.month(fileOf(record.at)).append([record], START);
    });
  }

  read(since: number): Promise<readonly LedgerRecord[]> {
    return this.onTurn('read', async () => {
      const first = fileOf(since);
      const names = (await namesIn(this.folder)).filter((name) => MONTH_FILE.test(name) && name >= first);
      const months: LedgerRecord[][] = [];
      for (const name of names.sort()) {
        const records = await this.readMonth(name);
        months.push(name === first ? records.filter(({ at }) => at >= since) : records);
      }
      return ([] as LedgerRecord[]).concat(...months);
    });
  }

  private async readMonth(name: string): Promise<LedgerRecord[]> {
    const known = this.months.get(name);
    const batch = await this.month(name).read(known?.cursor ?? START);
    // A file that was removed or replaced is forgotten, and read afresh.
    if (!batch) return this.months.delete(name) ? this.readMonth(name) : [];
    let records = known?.records ?? [];
    if (batch.values.length > 0) records = records.concat(batch.values).sort((a, b) => a.at - b.at);
    this.months.set(name, { cursor: batch.cursor, records });
    return records;
  }

  private month(name: string): JsonLines<LedgerRecord> {
    return new JsonLines(join(this.folder, name), ledgerRecordSchema, { format: 'leeway-ledger' });
  }

  private onTurn<T>(access: 'read' | 'write', work: () => Promise<T>): Promise<T> {
    return this.queue.run(() => onDisk(access, this.folder, work));
  }
}
