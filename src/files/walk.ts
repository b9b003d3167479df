import { readdirSync, realpathSync, statSync, type Dirent, type Stats } from 'node:fs';
import { resolve } from 'node:path';
import type { ReadOptions } from '../core/ports';
import type { Skipped } from '../core/types';
import { formatCount, LeewayError, phrase, type Wording } from '../core/util';
import { MEGABYTE } from '../readers/limits';
import { Unreadable } from '../readers/reader';
import { reasonToHide, scopeInside, scopeOfNamed, type Scope } from './hidden';
import { LIMITS, type FolderLimits } from './limits';
import { isBinaryName, isImageName } from './names';
import type { PathFilter } from './path-filter';
import { pathInside, pathWithin } from './path-within';
import type { Pause } from './pause';
import { isSecretPath } from './secret-names';
import { reasonFor } from './unreadable';

/** An entry takes microseconds, so a pause at each would be much of the work. */
const ENTRIES_BETWEEN_PAUSES = 16;

export interface FoundFile {
  /** Within the folder, with forward slashes. */
  path: string;
  location: string;
  size: number | undefined;
  /** Changes when the file does. Undefined for a file so new that it could change again unseen. */
  stamp: string | undefined;
}

/**
 * Lists a folder's files, depth first and by name, opening none but ignore files, so that a folder past the
 * limits is refused quickly. The calls are synchronous because they are several times faster that way, and
 * this runs in the worker.
 */
export async function walk(
  folder: string,
  exclude: ReadOptions['exclude'],
  pause: Pause,
  limits: FolderLimits = LIMITS,
  filter?: PathFilter,
  onFound?: (file: FoundFile, bytesSoFar: number) => Promise<void> | undefined,
): Promise<{ files: FoundFile[]; skipped: Skipped[]; bytes: number }> {
  const root = resolve(folder);
  const realRoot = realpathSync(root);
  const files: FoundFile[] = [];
  const skipped: Skipped[] = [];
  let bytes = 0;
  let seen = 0;

  function reasonToSkip(entry: Dirent, location: string): Wording | undefined {
    if (entry.isDirectory()) return undefined;
    if (entry.isSymbolicLink()) return describeLink(location, realRoot);
    if (isImageName(entry.name)) return phrase('an image; attach it by name to send it');
    return isBinaryName(entry.name) ? phrase('a binary file') : undefined;
  }

  async function visit(
    directory: string,
    entries: Dirent[],
    scopeOf: (names: string[]) => Scope,
  ): Promise<void> {
    const scope = scopeOf(entries.map((entry) => entry.name));
    for (const entry of entries) {
      if (seen++ % ENTRIES_BETWEEN_PAUSES === 0) await pause();
      const path = scope.prefix + entry.name;
      const location = pathInside(directory, entry.name);
      if (filter && !(entry.isDirectory() ? filter.entersFolder(path) : filter.keepsFile(path))) continue;
      try {
        // A folder is listed at most once, and not at all if its name is enough to hide it.
        let listed: Dirent[] | undefined;
        const inside = () => (listed ??= entriesOf(location));
        const holds = (name: string) => inside().some((each) => each.name === name);
        const hidden = reasonToHide(scope, entry.name, entry.isDirectory(), holds);
        const reason = !hidden && reasonToSkip(entry, location);
        if (hidden) skipped.push({ path, ...hidden });
        else if (reason) skipped.push({ path, reason, mention: !entry.isSymbolicLink() });
        else if (entry.isDirectory())
          await visit(location, inside(), (names) => scopeInside(scope, entry.name, names));
        else await add(path, location);
      } catch (error) {
        skipped.push({ path, reason: reasonFor(error), mention: true });
      }
    }
  }

  function add(path: string, location: string): Promise<void> | undefined {
    const stats = statSync(location);
    checkFile(stats, limits.fileBytes);
    const file = { path, location, size: stats.size, stamp: stampOf(stats) };
    files.push(file);
    bytes += stats.size;
    if (files.length > limits.files)
      throw new LeewayError(
        phrase(
          '{0} holds more than {1} files, the limit for one folder. Choose a folder inside it, or list what to leave out in a .geminiignore file.',
          folder,
          formatCount(limits.files),
        ),
      );
    if (bytes > limits.totalBytes)
      throw new LeewayError(
        phrase(
          '{0} holds more than {1} MB, the limit for one folder. Choose a folder inside it, or list what to leave out in a .geminiignore file.',
          folder,
          formatCount(limits.totalBytes / MEGABYTE),
        ),
      );
    return onFound?.(file, bytes);
  }

  await visit(root, entriesOf(root), () => scopeOfNamed(root, exclude));
  return { files, skipped, bytes };
}

function entriesOf(folder: string): Dirent[] {
  return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
}

/**
 * No link is followed. What one leads to inside the folder is read, or skipped, under its own name, so a link
 * can neither send a file twice nor carry one past the rules.
 */
function describeLink(location: string, realRoot: string): Wording {
  if (!statSync(location, { throwIfNoEntry: false })) return phrase('a link that leads nowhere');
  const target = realpathSync(location);
  const within = pathWithin(realRoot, target);
  if (within === undefined) return phrase('a link that leads outside the folder');
  if (isSecretPath(target)) return phrase('a link to {0}, which may hold secrets', within);
  const linkFolder = realpathSync(resolve(location, '..'));
  return pathWithin(target, linkFolder) === undefined
    ? phrase('a link to {0}, in the same folder', within)
    : phrase('a link loop');
}

/** Opening a pipe would wait for ever, and a device may have no end. */
export function checkFile(stats: Stats, maxBytes: number): void {
  if (!stats.isFile()) throw new Unreadable(phrase('a device, pipe or socket, not a file'));
  if (stats.size > maxBytes) {
    throw new Unreadable(phrase('larger than {0} MB, the limit for one file', maxBytes / MEGABYTE));
  }
}

/** A second write within one tick of the file system's clock, two seconds on FAT, leaves the times alone. */
export function stampOf(stats: Stats): string | undefined {
  const tickMs = stats.mtimeMs % 1000 === 0 ? 2000 : 20;
  if (Math.abs(Date.now() - stats.mtimeMs) < tickMs) return undefined;
  return `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
}
