import type { Ledger, LedgerNews } from '../core/ports';
import type { LedgerRecord, RecordOf } from '../core/types';
import { Queue } from '../core/util';
import { codeOf, onDisk } from './disk';
import { copyEditorLedger, fileNameAt, fileNamesSince, LedgerFile } from './ledger-files';

export interface LedgerOptions {
  /** What this process's requests are booked under, unless they say otherwise. */
  origin?: Pick<RecordOf<'request'>, 'source' | 'project'>;
  /** Where this editor kept a ledger of its own, in format 1. */
  editorFolder?: string;
}

export class FileLedger implements Ledger {
  private readonly reads = new Queue();
  private readonly cache = new Map<string, { file: LedgerFile; records: LedgerRecord[] }>();
  private editorFolder?: string;
  private readonly copies = new Queue();

  constructor(
    private readonly folder: string,
    private readonly options: LedgerOptions = {},
  ) {
    if (options.editorFolder !== folder) this.editorFolder = options.editorFolder;
  }

  append(record: LedgerRecord): Promise<void> {
    const file = new LedgerFile(this.folder, fileNameAt(record.at));
    if (record.kind !== 'request' && record.kind !== 'reservation') return file.append(record);
    const { source, project } = this.options.origin ?? {};
    const booked = { ...record, source: record.source ?? source, project: record.project ?? project };
    return file.append(booked.kind === 'reservation' ? { ...booked, pid: process.pid } : booked);
  }

  read(since: number): Promise<readonly LedgerRecord[]> {
    return this.reading(this.reads, since, async (names) => {
      const files: LedgerRecord[][] = [];
      let [latest, overlaps] = [-Infinity, false];
      for (const name of names) {
        const all = await this.recordsIn(name);
        const records = (all[0]?.at ?? since) < since ? all.filter(({ at }) => at >= since) : all;
        if (records.length === 0) continue;
        overlaps ||= records[0]!.at < latest;
        latest = records.at(-1)!.at;
        files.push(records);
      }
      // Each file is in order, and only those of format 1 overlap.
      const records = ([] as LedgerRecord[]).concat(...files);
      return overlaps ? records.sort((a, b) => a.at - b.at) : records;
    });
  }

  follow(since: number): () => Promise<LedgerNews> {
    const turns = new Queue();
    const files = new Map<string, LedgerFile>();
    const readNew = async (names: string[]): Promise<LedgerNews> => {
      const isRestart = files.size === 0;
      // If a read fails halfway, nothing is remembered, and the next call starts again.
      const known = new Map(files);
      files.clear();
      if ([...known.keys()].some((name) => !names.includes(name))) return readNew(names);
      const batches: LedgerRecord[][] = [];
      for (const name of names) {
        const file = known.get(name) ?? new LedgerFile(this.folder, name);
        const added = await file.readNew();
        if (!added && !isRestart) return readNew(names);
        known.set(name, file);
        batches.push(added ?? []);
      }
      for (const [name, file] of known) files.set(name, file);
      return { records: batches.flat().filter(({ at }) => at >= since), isRestart };
    };
    return () => this.reading(turns, since, readNew);
  }

  isRunning({ pid }: RecordOf<'reservation'>): boolean {
    try {
      // Signal 0 only asks whether the process exists.
      return pid !== undefined && process.kill(pid, 0);
    } catch (error) {
      return codeOf(error) === 'EPERM';
    }
  }

  private async recordsIn(name: string): Promise<LedgerRecord[]> {
    const known = this.cache.get(name) ?? { file: new LedgerFile(this.folder, name), records: [] };
    const added = await known.file.readNew();
    // A file that was removed or replaced is forgotten, and read afresh.
    if (!added) return this.cache.delete(name) ? this.recordsIn(name) : [];
    if (added.length > 0) known.records = known.records.concat(added).sort((a, b) => a.at - b.at);
    this.cache.set(name, known);
    return known.records;
  }

  private reading<T>(turns: Queue, since: number, work: (names: string[]) => Promise<T>): Promise<T> {
    return turns.run(async () => {
      await this.copies.run(async () => {
        if (this.editorFolder) await copyEditorLedger(this.editorFolder, this.folder);
        this.editorFolder = undefined;
      });
      return onDisk('read', this.folder, async () => work(fileNamesSince(this.folder, since)));
    });
  }
}
