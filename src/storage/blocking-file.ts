import * as fs from 'node:fs';
import { promisify } from 'node:util';

/** What `JsonLines` uses of a `FileHandle`. */
export interface OpenFile {
  stat(): Promise<{ size: number }>;
  read(buffer: Buffer, offset: number, length: number, position: number): Promise<{ bytesRead: number }>;
  writev(buffers: Buffer[]): Promise<{ bytesWritten: number }>;
  datasync(): Promise<void>;
  close(): Promise<void>;
}

export type Opener = (path: string, flags?: number, mode?: number) => Promise<OpenFile>;

const MOST_BLOCKING_BYTES = 32_768;

/**
 * For the ledger, which every request waits on. Its small operations take microseconds, and a trip through the
 * thread pool for each would take many times as long. A large read and a flush still give the thread back.
 */
export const openBlocking: Opener = async (path, flags = fs.constants.O_RDONLY, mode) => {
  const file = fs.openSync(path, flags, mode);
  return {
    stat: async () => fs.fstatSync(file),
    read: async (buffer, offset, length, position) =>
      length > MOST_BLOCKING_BYTES
        ? promisify(fs.read)(file, buffer, offset, length, position)
        : { bytesRead: fs.readSync(file, buffer, offset, length, position) },
    writev: async (buffers) => ({ bytesWritten: fs.writevSync(file, buffers) }),
    datasync: () => promisify(fs.fdatasync)(file),
    close: async () => fs.closeSync(file),
  };
};
