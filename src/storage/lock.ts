import * as fs from 'node:fs';
import { rmdir, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { codeOf, makeFolder, onDisk, PRIVATE_FOLDER } from './disk';

const POLL_MS = 50;

const OPTIONS = {
  realpath: false,
  // A holder touches its lock every second, so one left alone for three belongs to a process that is gone.
  update: 1000,
  stale: 3000,
  // A holder that was suspended may find its lock taken. Appends are safe without it, so at worst the two
  // turns become two branches, which is better than throwing away a reply.
  onCompromised: () => {},
  fs: { ...fs, mkdir: (path: string, done: fs.NoParamCallback) => fs.mkdir(path, PRIVATE_FOLDER, done) },
};

/** Waits until no one else holds `path`.lock, and resolves to the function that gives it up. */
export async function acquireLock(
  path: string,
  signal?: AbortSignal,
  onWait?: () => void,
): Promise<() => Promise<void>> {
  let unchanged: { touchedAt?: number; since: number } | undefined;
  for (;;) {
    signal?.throwIfAborted();
    const release = await onDisk('write', path, () => tryLock(path));
    // A lock that cannot be removed goes stale by itself.
    if (release) return () => release().catch(() => {});
    if (!unchanged) onWait?.();

    // The library goes by the lock's date, which after the clock was put back may lie hours ahead. So a lock is
    // also watched, on a clock that cannot be set.
    const touchedAt = (await stat(`${path}.lock`).catch(() => undefined))?.mtimeMs;
    if (!unchanged || unchanged.touchedAt !== touchedAt) unchanged = { touchedAt, since: performance.now() };
    else if (performance.now() - unchanged.since > OPTIONS.stale) await rmdir(`${path}.lock`).catch(() => {});
    await setTimeout(POLL_MS);
  }
}

async function tryLock(path: string): Promise<(() => Promise<void>) | undefined> {
  await makeFolder(dirname(path));
  const { default: lockfile } = await import('proper-lockfile');
  try {
    return await lockfile.lock(path, OPTIONS);
  } catch (error) {
    if (codeOf(error) === 'ELOCKED') return undefined;
    throw error;
  }
}
