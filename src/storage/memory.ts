import { join } from 'node:path';
import pLimit from 'p-limit';
import * as z from 'zod';
import type { Memory } from '../core/ports/storage';
import { hashedName, makeFolder, onDisk, readCache, writeCache } from './disk';
import { FORMAT_VERSION } from './journal';

const fileSchema = z.object({ version: z.literal(FORMAT_VERSION), value: z.unknown().optional() });

/** One file for each key, so that two processes cannot undo each other's changes to different keys. */
export class FileMemory implements Memory {
  private readonly inTurn = pLimit(1);

  constructor(private readonly folder: string) {}

  get(key: string): Promise<unknown> {
    return this.inTurn(async () => (await readCache(this.pathOf(key), fileSchema))?.value);
  }

  set(key: string, value: unknown): Promise<void> {
    return this.inTurn(onDisk<void>, 'write', this.folder, async () => {
      await makeFolder(this.folder);
      await writeCache(this.pathOf(key), { version: FORMAT_VERSION, value });
    });
  }

  private pathOf(key: string): string {
    return join(this.folder, `${hashedName(key)}.json`);
  }
}
