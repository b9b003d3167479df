import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { KeyValueStore } from '../core/ports';
import { Queue } from '../core/util';
import { hashedName, makeFolder, onDisk, writeCache } from './disk';
import { FORMAT_VERSION } from './json-lines';

const fileSchema = z.object({ version: z.number().max(FORMAT_VERSION), value: z.unknown().optional() });

/** Every request reads several of these tiny files, and an asynchronous read would take ten times as long. */
function readValue(path: string): unknown {
  try {
    return existsSync(path) ? fileSchema.parse(JSON.parse(readFileSync(path, 'utf8'))).value : undefined;
  } catch {
    // A damaged value can be learned again.
    return undefined;
  }
}

/** One file for each key, so that two processes cannot undo each other's changes to different keys. */
export class FileMemory implements KeyValueStore {
  private readonly queue = new Queue();

  constructor(private readonly folder: string) {}

  get(key: string): Promise<unknown> {
    return this.queue.run(async () => readValue(this.pathOf(key)));
  }

  set(key: string, value: unknown): Promise<void> {
    const write = async () => {
      await makeFolder(this.folder);
      await writeCache(this.pathOf(key), { version: FORMAT_VERSION, value });
    };
    return this.queue.run(() => onDisk('write', this.folder, write));
  }

  private pathOf(key: string): string {
    return join(this.folder, `${hashedName(key)}.json`);
  }
}
