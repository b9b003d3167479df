import { createHash } from 'node:crypto';
import { mkdir, open, readdir, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type * as z from 'zod';
import { LeewayError, phrase, wordingOf, type Wording } from '../core/util';

export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;

// Node ignores this signal, so that a write past the file size limit fails like one to a full disk. The exit
// hooks of write-file-atomic and proper-lockfile would end the process on it, unless someone else listens.
process.on('SIGXFSZ', () => {});

/** A name that is safe and distinct on every file system, whatever the text. */
export function hashedName(text: string): string {
  return createHash('sha256').update(text, 'utf16le').digest('hex').slice(0, 32);
}

export function codeOf(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined;
}

/** For `catch`: a missing file becomes `undefined`. */
export function unlessMissing(error: unknown): undefined {
  if (codeOf(error) !== 'ENOENT') throw error;
  return undefined;
}

export async function namesIn(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(unlessMissing)) ?? [];
}

/** Creates a folder and its parents, for their owner alone, so that they survive a power cut. */
export async function makeFolder(folder: string): Promise<void> {
  const first = await mkdir(folder, { recursive: true, mode: PRIVATE_FOLDER });
  if (first === undefined) return;
  for (let made = folder; made.length >= first.length; made = dirname(made)) await syncFolder(dirname(made));
}

/** Makes new names in a folder durable where the system can: Windows and some network drives cannot. */
export async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder).catch(() => undefined);
  await handle?.sync().catch(() => {});
  await handle?.close();
}

/** Reads a file whose content can be worked out again, so one that is missing or damaged is no error. */
export async function readCache<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
  try {
    return schema.parse(JSON.parse(await readFile(path, 'utf8')));
  } catch {
    return undefined;
  }
}

export async function writeCache(path: string, value: object): Promise<void> {
  const { default: writeFileAtomic } = await import('write-file-atomic');
  await writeFileAtomic(path, JSON.stringify(value), { mode: PRIVATE_FILE, fsync: false });
}

/** Runs work on `path`, and puts any failure of the disk into words for the user. */
export async function onDisk<T>(access: 'read' | 'write', path: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof LeewayError) throw error;
    const message =
      access === 'read'
        ? phrase('Leeway could not read {0}: {1}', path, causeOf(error))
        : phrase('Leeway could not write to {0}: {1}', path, causeOf(error));
    throw new LeewayError(message, { cause: error });
  }
}

function causeOf(error: unknown): Wording {
  switch (codeOf(error)) {
    case 'ENOSPC':
    case 'EDQUOT':
      return phrase('the disk is full. Free some space and try again.');
    case 'EFBIG':
      return phrase('the file has reached the largest size that the system allows.');
    case 'EROFS':
      return phrase('the disk is read-only.');
    case 'EACCES':
    case 'EPERM':
      return phrase('permission is denied. The folder may be read-only, or belong to another user.');
    case 'ENOTDIR':
    case 'EEXIST':
      return phrase('a file stands where a folder should be.');
    default:
      return wordingOf(error);
  }
}
