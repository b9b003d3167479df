import { watch } from 'node:fs';
import { rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import type { AgentStatus } from '../core/types';
import { agentStatusSchema } from '../core/types/agent';
import { Queue } from '../core/util';
import { newId } from '../core/util/hash';
import { makeFolder, namesIn, readCache, writeCache } from './disk';

/** Each running proxy keeps one file of its agents' status, by which any editor window can show them. */

const fileSchema = z.array(agentStatusSchema);

const WRITE_DELAY_MS = 200;
/** A proxy touches its file this often, so one left alone for three times as long belongs to one that was killed. */
const TOUCH_MS = 10_000;
const STALE_MS = 3 * TOUCH_MS;
const ABANDONED_MS = 24 * 3_600_000;

function folderIn(home: string): string {
  return join(home, 'agents');
}

/** The display is optional, so a file that cannot be written is no error. */
export class AgentFile {
  private readonly path: string;
  private readonly writes = new Queue();
  private writeTimer?: NodeJS.Timeout;
  private touchTimer?: NodeJS.Timeout;

  constructor(
    private readonly home: string,
    private readonly agents: () => AgentStatus[],
  ) {
    this.path = join(folderIn(home), `${newId()}.json`);
  }

  update(): void {
    this.touchTimer ??= setInterval(() => this.touch(), TOUCH_MS).unref();
    this.writeTimer ??= setTimeout(() => {
      this.writeTimer = undefined;
      this.write().catch(() => undefined);
    }, WRITE_DELAY_MS).unref();
  }

  async remove(): Promise<void> {
    clearTimeout(this.writeTimer);
    clearInterval(this.touchTimer);
    await this.writes.run(() => rm(this.path, { force: true })).catch(() => undefined);
  }

  private write(): Promise<void> {
    return this.writes.run(async () => {
      await makeFolder(folderIn(this.home));
      await writeCache(this.path, this.agents());
    });
  }

  private touch(): void {
    utimes(this.path, new Date(), new Date()).catch(() => this.update());
  }
}

/** The agents of every running proxy, in an order that does not change as they send. */
export async function readAgents(home: string): Promise<AgentStatus[]> {
  const folder = folderIn(home);
  const names = (await namesIn(folder).catch(() => [])).filter((name) => name.endsWith('.json'));
  const files = await Promise.all(
    names.map(async (name) => {
      const path = join(folder, name);
      const ageMs = await stat(path).then(
        ({ mtimeMs }) => Date.now() - mtimeMs,
        () => Infinity,
      );
      if (ageMs > ABANDONED_MS) await rm(path, { force: true }).catch(() => undefined);
      return ageMs > STALE_MS ? [] : ((await readCache(path, fileSchema)) ?? []);
    }),
  );
  return files.flat().sort((a, b) => a.id.localeCompare(b.id));
}

/** Calls `onChange` when `readAgents` may give something new, until the returned function is called. */
export function watchAgents(home: string, onChange: () => void): () => void {
  const stop = new AbortController();
  // A file goes stale with no event, and some file systems give no events at all.
  const poll = setInterval(onChange, TOUCH_MS);
  makeFolder(folderIn(home))
    .then(() => watch(folderIn(home), { signal: stop.signal }, onChange).on('error', () => undefined))
    .catch(() => undefined);
  return () => {
    clearInterval(poll);
    stop.abort();
  };
}
