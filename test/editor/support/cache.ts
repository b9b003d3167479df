import { execFile } from 'node:child_process';
import { constants, existsSync } from 'node:fs';
import { access, mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import envPaths from 'env-paths';
import { lock } from 'proper-lockfile';

export const root = path.resolve(__dirname, '../../..');

/** Editors and browsers are large, so all of a user's checkouts share one copy. */
export const cacheFolder = process.env.LEEWAY_CACHE ?? envPaths('leeway-dev', { suffix: '' }).cache;

/** Runs a program to its end. A failure's message holds what the program wrote on stderr. */
export async function run(
  program: string,
  args: string[],
  options: { cwd?: string; env?: NodeJS.ProcessEnv } = {},
): Promise<void> {
  await promisify(execFile)(program, args, { ...options, maxBuffer: 2 ** 28 });
}

export async function findOnPath(...names: string[]): Promise<string | undefined> {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  for (const file of names.flatMap((name) => folders.map((folder) => path.resolve(folder, name)))) {
    try {
      await access(file, constants.X_OK);
      return file;
    } catch {
      // It is not in this folder.
    }
  }
  return undefined;
}

/**
 * The cache's folder `name`, which `install` fills the first time. Conda environments cannot be moved, so
 * a marker, and not a rename, tells a finished installation from an interrupted one.
 */
export async function cached(name: string, install: (folder: string) => Promise<void>): Promise<string> {
  const folder = path.join(cacheFolder, name);
  const marker = path.join(folder, '.installed');
  if (existsSync(marker)) return folder;

  await mkdir(cacheFolder, { recursive: true });
  const release = await lock(folder, {
    realpath: false,
    stale: 60_000,
    retries: { retries: 900, factor: 1, minTimeout: 1000 },
  });
  try {
    if (!existsSync(marker)) {
      console.error(`Installing ${name} in ${cacheFolder}. This happens once.`);
      await rm(folder, { recursive: true, force: true });
      await install(folder);
      await writeFile(marker, '');
    }
  } finally {
    await release();
  }
  return folder;
}
