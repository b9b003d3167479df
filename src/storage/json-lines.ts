import { randomUUID } from 'node:crypto';
import { constants, open as openInPool } from 'node:fs/promises';
import { dirname } from 'node:path';
import * as z from 'zod';
import type { Parser } from '../core/types/compiled-by-kind';
import { LeewayError, phrase, WordedError } from '../core/util';
import { yieldToEventLoop } from '../core/util/yield';
import type { Opener, OpenFile } from './blocking-file';
import { hashedName, makeFolder, onDisk, PRIVATE_FILE, syncFolder, unlessMissing } from './disk';
import { CHUNK_BYTES, lineOf, linesOf, valueOf } from './lines';

export const FORMAT_VERSION = 2;

const HEADER_CHUNK_BYTES = 1024;
const APPEND = constants.O_RDWR | constants.O_APPEND;

const headerSchema = z.object({
  format: z.string(),
  version: z.number(),
  id: z.string().optional().catch(undefined),
});

export const cursorSchema = z.object({
  /** A hash of the first line, which tells a file from a later one of the same name. */
  file: z.string().optional(),
  offset: z.number().int().nonnegative(),
  /** The number of the line at `offset`. */
  line: z.number(),
});

export type Cursor = z.infer<typeof cursorSchema>;

export const START: Cursor = { offset: 0, line: 1 };

export interface Batch<T> {
  values: T[];
  cursor: Cursor;
  /** The numbers of the lines that were passed over. */
  damaged: number[];
  /** The file ends in part of a line. The cursor stays before it, since its writer may yet finish it. */
  isTorn: boolean;
}

interface Reading<T extends { kind: string }> {
  /** Lines of this kind are passed over unparsed. */
  skip?: T['kind'];
  onValue?: (value: T) => void;
}

/**
 * An append-only file of JSON lines, which any number of processes may share without a lock. Each append is
 * one write at the end of the file, and starts with a newline: so lines never mix, and an append that was
 * cut short cannot spoil the next.
 */
export class JsonLines<T extends { kind: string }> {
  constructor(
    readonly path: string,
    private readonly parser: Parser<T>,
    private readonly header: { format: string; id?: string },
    private readonly open: Opener = openInPool,
  ) {}

  /**
   * What follows the cursor, or `undefined` if the file is missing or is no longer the one that the cursor was
   * in.
   */
  read(from: Cursor, options: Reading<T> = {}): Promise<Batch<T> | undefined> {
    return this.reading(async (file) => {
      const { identity, size } = await this.inspect(file);
      if (size < from.offset || (from.file !== undefined && from.file !== identity)) return undefined;
      const cursor = { ...from, file: identity };
      const batch: Batch<T> = { values: [], cursor, damaged: [], isTorn: false };
      await this.readLines(file, size, batch, options);
      return batch;
    });
  }

  /** The id in the header, unless that is damaged. */
  readId(): Promise<string | undefined> {
    return this.reading(async (file) => (await stateOf(file)).header?.id);
  }

  /** What tells this file from any other, unless it has no whole line yet. */
  readIdentity(): Promise<string | undefined> {
    return this.reading(async (file) => (await stateOf(file)).identity);
  }

  /**
   * Resolves once the values are on the disk, to a cursor that has passed them if nothing unread lies before
   * them. It writes nothing and gives `undefined` if the file that the cursor was in has been deleted.
   * Without `flush`, they survive the end of the process but not a power cut.
   */
  append(values: readonly T[], from: Cursor, { flush = true } = {}): Promise<Cursor | undefined> {
    return onDisk('write', this.path, async () => {
      const chunks = await this.encode(values);
      let file = await this.open(this.path, APPEND).catch(unlessMissing);
      if (!file && from.file !== undefined) return undefined;
      if (!file) await makeFolder(dirname(this.path));
      file ??= await this.open(this.path, APPEND | constants.O_CREAT, PRIVATE_FILE);
      try {
        return await this.write(file, chunks, values.length, from, flush);
      } finally {
        await file.close();
      }
    });
  }

  private async write(
    file: OpenFile,
    chunks: Buffer[],
    count: number,
    from: Cursor,
    flush: boolean,
  ): Promise<Cursor | undefined> {
    const { identity, size } = await this.inspect(file);
    if (from.file !== undefined && from.file !== identity) return undefined;
    const { format, id } = this.header;
    const header = JSON.stringify({ format, version: FORMAT_VERSION, id, nonce: randomUUID() });
    const buffers =
      size > 0 ? chunks : [Buffer.concat([Buffer.from(header), ...chunks.slice(0, 1)]), ...chunks.slice(1)];
    const length = buffers.reduce((sum, buffer) => sum + buffer.length, 0);
    if ((await file.writev(buffers)).bytesWritten < length) {
      // The rest could land after another process's lines. One more byte is written only to learn the cause.
      await file.writev([Buffer.from('\n')]);
      throw new WordedError(phrase('only part of it was written.'));
    }
    if (flush) await file.datasync();
    if (size === 0) await syncFolder(dirname(this.path));

    const after = await stateOf(file);
    const cursor = { ...from, file: after.identity };
    const offset = from.offset + length;
    const isCaughtUp = size === from.offset && after.size === offset;
    return isCaughtUp ? { ...cursor, offset, line: from.line + chunks.length + count } : cursor;
  }

  /** Each chunk is whole lines after a newline, so it is safe even where the system writes them one by one. */
  private async encode(values: readonly T[]): Promise<Buffer[]> {
    const chunks: Buffer[] = [];
    let text = '';
    for (const value of values) {
      // What could not be read back is refused now, while the user still has it.
      const { error } = this.parser.safeParse(value);
      if (error) throw new TypeError(z.prettifyError(error));
      // The kind goes first, so that a reader can skip the line by its start.
      text += `\n${lineOf(Object.assign({ kind: value.kind }, value))}`;
      if (text.length < CHUNK_BYTES) continue;
      await yieldToEventLoop();
      chunks.push(Buffer.from(`${text}\n`));
      text = '';
    }
    if (text) chunks.push(Buffer.from(`${text}\n`));
    return chunks;
  }

  private async readLines(
    file: OpenFile,
    size: number,
    batch: Batch<T>,
    { skip, onValue }: Reading<T>,
  ): Promise<void> {
    const { cursor } = batch;
    const skipped = skip === undefined ? undefined : Buffer.from(`{"kind":"${skip}"`);
    for await (const lines of linesOf(file, cursor.offset, size)) {
      for (const line of lines) {
        const [start] = line.pieces;
        if (start && !skipped?.equals(start.subarray(0, skipped.length))) {
          const value = await valueOf(line);
          // No part of a JSON object is valid JSON, so a line that parses is whole even without its newline.
          batch.isTorn = value === undefined && !line.isEnded;
          if (batch.isTorn) return;
          this.take(value, batch, onValue);
        } else if (!line.isEnded) return;
        cursor.offset = line.end;
        if (line.isEnded) cursor.line++;
      }
    }
  }

  private take(value: unknown, batch: Batch<T>, onValue: Reading<T>['onValue']): void {
    const parsed = this.parser.safeParse(value);
    if (parsed.success) {
      batch.values.push(parsed.data);
      onValue?.(parsed.data);
      return;
    }
    // Two processes that create a file at the same moment each write a header, so one may come later.
    const header = headerSchema.safeParse(value);
    if (header.success) this.refuseNewer(header.data.version);
    else batch.damaged.push(batch.cursor.line);
  }

  private async inspect(file: OpenFile): Promise<FileState> {
    const state = await stateOf(file);
    if (state.header) this.refuseNewer(state.header.version);
    return state;
  }

  private refuseNewer(version: number): void {
    if (version <= FORMAT_VERSION) return;
    throw new LeewayError(
      phrase(
        '{0} was saved by a newer version of Leeway, in format {1}, and has been left untouched. Update Leeway to open it.',
        this.path,
        version,
      ),
    );
  }

  private reading<R>(work: (file: OpenFile) => Promise<R>): Promise<R | undefined> {
    return onDisk('read', this.path, async () => {
      const file = await this.open(this.path).catch(unlessMissing);
      try {
        return file && (await work(file));
      } finally {
        await file?.close();
      }
    });
  }
}

interface FileState {
  size: number;
  header?: z.infer<typeof headerSchema>;
  /** Missing until the first line has its newline. */
  identity?: string;
}

async function stateOf(file: OpenFile): Promise<FileState> {
  const { size } = await file.stat();
  for await (const [line] of linesOf(file, 0, size, HEADER_CHUNK_BYTES)) {
    if (!line) continue;
    return {
      size,
      header: headerSchema.safeParse(await valueOf(line)).data,
      identity: line.isEnded ? hashedName(Buffer.concat(line.pieces).toString()) : undefined,
    };
  }
  return { size };
}
