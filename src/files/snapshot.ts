import type { ReadOptions } from '../core/ports';
import { isGenerated, type TextFile } from '../core/retrieval/corpus';
import { showName, wholeExcerpt } from '../core/retrieval/excerpts';
import type { Attachment, Excerpt, Media, Scan, Skipped } from '../core/types';
import { Unreadable } from '../readers/reader';
import type { Counters } from './count';
import { hashOf } from './hash';
import { maskSecrets } from './mask';
import type { Pause } from './pause';
import { listSource, type Readable } from './read';
import { Tally } from './tally';
import { readingNamed, reasonFor } from './unreadable';

const LISTED_SKIPS = 1000;

/** An attachment as it stood when it was last read: all that may be sent of it, already masked. */
export interface Snapshot {
  attachment: string;
  scan: Scan;
  files: TextFile[];
  media: Excerpt[];
  /** Absolute paths, by the paths that the model is shown. */
  locations: Map<string, string>;
}

type Reading =
  | { kind: 'text'; file: TextFile; wholeTokens: number; generated: boolean; masked: number }
  | { kind: 'media'; excerpt: Excerpt }
  | { kind: 'skipped'; reason: string };

/** What is known of an attachment's files, by their paths within it. It outlasts an aborted scan. */
export type Cache = Map<string, { stamp: string | undefined; reading: Reading }>;

/** Reads an attachment, opening only the files that are not in the cache as they now stand. */
export async function takeSnapshot(
  attachment: Attachment,
  options: ReadOptions,
  cache: Cache,
  counters: Counters,
  pause: Pause,
): Promise<Snapshot> {
  const { id, source, label, allowSecret } = attachment;
  const name = source.kind === 'path' ? source.path : source.name;
  const listing = await readingNamed(name, () => listSource(source, options, pause));
  const isFolder = listing.kind === 'folder';
  const readables = isFolder ? listing.files : [listing.file];
  const shown = (path: string) => (path ? `${label}/${path}` : label);
  const readings = new Map<string, Reading>();

  function keep({ path, stamp }: Readable, reading: Reading): void {
    readings.set(path, reading);
    cache.set(path, { stamp, reading });
  }

  async function read(readable: Readable, tally: Tally): Promise<void> {
    const path = shown(readable.path);
    const body = await readable.read();
    if (body.kind === 'media')
      return keep(readable, await mediaReading(id, path, body.media, counters, pause));
    // Leave to send a secret is given for one file, never for a folder.
    const { text, count: masked } =
      allowSecret && !isFolder
        ? { text: body.text, count: 0 }
        : await maskSecrets(body.text, readable.location ?? path, pause);
    await tally.add(text, (tokens) => {
      const file: TextFile = { attachment: id, path, hash: hashOf(text), text, tokens };
      if (source.kind === 'text' && source.firstLine !== undefined) file.firstLine = source.firstLine;
      const wholeTokens = wholeExcerpt(file, counters.count).tokens;
      keep(readable, { kind: 'text', file, wholeTokens, generated: isGenerated(file), masked });
    });
  }

  function passOver(readable: Readable, error: unknown): void {
    // What is wrong with a file's bytes stays wrong, while the system's refusals may pass.
    const stamp = error instanceof Unreadable ? readable.stamp : undefined;
    keep({ ...readable, stamp }, { kind: 'skipped', reason: reasonFor(error) });
  }

  await Tally.run(counters, pause, async (tally) => {
    for (const readable of readables) {
      const known = cache.get(readable.path);
      if (known?.stamp && known.stamp === readable.stamp) readings.set(readable.path, known.reading);
      else if (isFolder) await read(readable, tally).catch((error: unknown) => passOver(readable, error));
      else await readingNamed(name, () => read(readable, tally));
      await pause();
    }
  });
  for (const path of cache.keys()) if (!readings.has(path)) cache.delete(path);

  const snapshot = emptySnapshot(id, isFolder, !isFolder && listing.looksSecret);
  for (const item of isFolder ? listing.skipped : []) skip(snapshot, { ...item, path: shown(item.path) });
  for (const { path, location } of readables) add(snapshot, shown(path), location, readings.get(path)!);
  const versions = [...snapshot.files, ...snapshot.media].map(({ path, hash }) => `${path}\0${hash}`);
  snapshot.scan.hash = hashOf(versions.join('\0'));
  return snapshot;
}

async function mediaReading(
  attachment: string,
  path: string,
  media: Media,
  counters: Counters,
  pause: Pause,
): Promise<Reading> {
  const text = `File ${showName(path)} (${media.mimeType})\n`;
  const tokens = counters.count(text) + (await counters.media.tokens(media, pause));
  const hash = hashOf(media.data);
  return { kind: 'media', excerpt: { attachment, path, hash, form: 'media', text, media, tokens } };
}

function emptySnapshot(attachment: string, isFolder: boolean, looksSecret: boolean): Snapshot {
  const totals = { files: 0, tokens: 0, wholeTokens: 0, mediaBytes: 0, generatedTokens: 0, skippedCount: 0 };
  const scan = { hash: '', isFolder, looksSecret, skipped: [], masked: [], ...totals };
  return { attachment, scan, files: [], media: [], locations: new Map() };
}

function skip({ scan }: Snapshot, item: Skipped): void {
  if (scan.skippedCount++ < LISTED_SKIPS) scan.skipped.push(item);
}

function add(snapshot: Snapshot, path: string, location: string | undefined, reading: Reading): void {
  if (reading.kind === 'skipped') return skip(snapshot, { path, reason: reading.reason });
  const { scan } = snapshot;
  scan.files++;
  if (location) snapshot.locations.set(path, location);
  if (reading.kind === 'media') {
    const { excerpt } = reading;
    snapshot.media.push(excerpt);
    scan.tokens += excerpt.tokens;
    scan.wholeTokens += excerpt.tokens;
    scan.mediaBytes += mediaBytesOf(excerpt);
    return;
  }
  snapshot.files.push(reading.file);
  scan.tokens += reading.file.tokens;
  scan.wholeTokens += reading.wholeTokens;
  if (reading.generated) scan.generatedTokens += reading.file.tokens;
  if (reading.masked > 0) scan.masked.push({ path, count: reading.masked });
}

export function mediaBytesOf(excerpt: Excerpt): number {
  return excerpt.media?.data.length ?? 0;
}
