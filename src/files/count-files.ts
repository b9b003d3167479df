import { realpathSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import type { ReadOptions } from '../core/ports';
import type { FileCount, Skipped } from '../core/types';
import { tokensOf } from '../core/util';
import { countLong } from './count';
import type { Pause } from './pause';
import { pathInside } from './path-within';
import { listSource, type Readable } from './read';
import { helperFor, type FileServices } from './services';
import { SharedWork } from './shared-work';
import { inWholeLines } from './streamed-file';
import { readingNamed, reasonFor } from './unreadable';

/**
 * In characters. Each thread that counts must compile the counter and merge every rare word for itself, so this one
 * only reads, unless it gets far ahead.
 */
const MAX_BACKLOG = 24_000_000;

/** Counts each file under the paths once, however they overlap. Results are named as the paths were given. */
export async function countFiles(
  paths: string[],
  options: ReadOptions,
  services: FileServices,
  pause: Pause,
): Promise<{ tokens: number; files: FileCount[]; skipped: Skipped[] }> {
  // All are keyed by real path.
  const named = new Set<string>();
  const counted = new Map<string, FileCount>();
  const skipped = new Map<string, Skipped>();

  async function countPath(given: string, work: SharedWork<string, number>): Promise<void> {
    const real = realpathSync(given);
    named.add(real);
    // Joining each of thousands of paths would normalise it again.
    const folder = join(given, '_').slice(0, -1);
    const add = async (file: Readable) => {
      const key = pathInside(real, file.path);
      if (counted.has(key)) return;
      const body = await file.read();
      const result: FileCount = {
        path: file.path ? folder + file.path.replaceAll('/', sep) : join(given),
        tokens: 0,
      };
      counted.set(key, result);
      if (body.kind === 'media') result.tokens = await services.media.tokens(body.media, pause);
      else {
        const { text, source, facts } = body;
        const { encoding = '', count: known = 0 } = facts?.unreadable ?? {};
        let unreadable = known;
        const count = (piece: string) => work.add(piece, piece.length, (tokens) => (result.tokens += tokens));
        if (facts?.streamed && source)
          for await (const piece of inWholeLines(source(), (more) => (unreadable += more)))
            await count(piece);
        else await count(text);
        if (unreadable > 0) result.unreadable = { count: unreadable, encoding };
      }
    };
    const unread: Skipped[] = [];
    let taken = 0;
    const take = (file: Readable) => {
      taken++;
      return add(file).catch(
        (error: unknown) => void unread.push({ path: file.path, reason: reasonFor(error) }),
      );
    };
    const listing = await listSource({ kind: 'path', path: resolve(given) }, options, pause, take);
    if (listing.kind === 'file') return add(listing.file);
    for (const file of listing.files.slice(taken)) {
      await take(file);
      await pause();
    }
    for (const { path, reason } of [...listing.skipped, ...unread])
      skipped.set(pathInside(real, path), { path: join(given, path), reason });
  }

  const workers = {
    here: (text: string) => countLong(text, services.count, pause),
    startHelper: helperFor(services, 'count'),
    maxBacklog: MAX_BACKLOG,
  };
  await SharedWork.run(workers, async (work) => {
    for (const given of paths) await readingNamed(given, () => countPath(given, work));
  });
  const files = [...counted.values()];
  return {
    tokens: tokensOf(files),
    files,
    skipped: [...skipped].filter(([key]) => !counted.has(key) && !named.has(key)).map(([, item]) => item),
  };
}
