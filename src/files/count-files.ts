import { realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { ReadOptions } from '../core/ports';
import type { FileCount, Skipped } from '../core/types';
import { tokensOf } from '../core/util';
import type { Counters } from './count';
import type { Pause } from './pause';
import { listSource, type Readable } from './read';
import { Tally } from './tally';
import { readingNamed, reasonFor } from './unreadable';

/** A folder that takes this long to list is large, so the second thread loads its vocabulary meanwhile. */
const LONG_WALK_MS = 15;

/** Counts each file under the paths once, however they overlap. Results are named as the paths were given. */
export async function countFiles(
  paths: string[],
  options: ReadOptions,
  counters: Counters,
  pause: Pause,
): Promise<{ tokens: number; files: FileCount[]; skipped: Skipped[] }> {
  // Both are keyed by real path.
  const counted = new Map<string, FileCount>();
  const skipped = new Map<string, Skipped>();

  async function countPath(given: string, tally: Tally): Promise<void> {
    const warming = setTimeout(() => tally.warmUp(), LONG_WALK_MS);
    const listing = await listSource({ kind: 'path', path: resolve(given) }, options, pause).finally(() =>
      clearTimeout(warming),
    );
    const real = realpathSync(given);
    const skip = (path: string, reason: string) =>
      skipped.set(join(real, path), { path: join(given, path), reason });
    const add = async (file: Readable) => {
      const key = join(real, file.path);
      if (counted.has(key)) return;
      const body = await file.read();
      const result = { path: join(given, file.path), tokens: 0 };
      counted.set(key, result);
      if (body.kind === 'media') result.tokens = await counters.media.tokens(body.media, pause);
      else await tally.add(body.text, (tokens) => (result.tokens = tokens));
    };
    if (listing.kind === 'file') return add(listing.file);
    for (const { path, reason } of listing.skipped) skip(path, reason);
    for (const file of listing.files) {
      await add(file).catch((error: unknown) => skip(file.path, reasonFor(error)));
      await pause();
    }
  }

  await Tally.run(counters, pause, async (tally) => {
    for (const given of paths) await readingNamed(given, () => countPath(given, tally));
  });
  const files = [...counted.values()];
  return {
    tokens: tokensOf(files),
    files,
    skipped: [...skipped].filter(([key]) => !counted.has(key)).map(([, item]) => item),
  };
}
