import { realpathSync, statSync } from 'node:fs';
import type { ReadOptions } from '../core/ports';
import type { Skipped, Source } from '../core/types';
import { phrase } from '../core/util';
import { readBody } from '../readers';
import { bytesOfFile } from '../readers/bytes';
import { checkEncoding, encodingOf, isUtf8Encoding, withLineFeeds } from '../readers/decode';
import { MAX_STREAMED_BYTES, MEGABYTE } from '../readers/limits';
import { Unreadable, type Body, type Bytes, type Decoded } from '../readers/reader';
import { bodyOfText } from '../readers/text';
import { hashOf } from './hash';
import { LIMITS } from './limits';
import { maskSecrets } from './mask';
import { isBinaryName } from './names';
import { pathFilter } from './path-filter';
import { createPause, type Pause } from './pause';
import { isSecretPath } from './secret-names';
import { checkFile, stampOf, walk, type FoundFile } from './walk';

/** A file that has been found but not yet read. */
export interface Readable {
  /** Within its folder; empty for a source that is one file. */
  path: string;
  /** Its absolute path, if it has one. */
  location: string | undefined;
  /** While this is defined and stays the same, so does the body. */
  stamp: string | undefined;
  /** Rejects with what `reasonFor` puts into words. */
  read(): Promise<Body>;
}

export type Listing =
  | { kind: 'folder'; files: Readable[]; skipped: Skipped[]; bytes: number }
  | { kind: 'file'; file: Readable; looksSecret: boolean };

/** So much of a folder is handed over while it is still being listed. More would delay the refusal of a huge one. */
const HEAD_START_BYTES = 64 * MEGABYTE;

/**
 * Finds what a source holds. Whatever is named outright is listed, whichever rules would skip it in a folder.
 * `startOn` is given a folder's first files as they are found, so that another thread need not wait for the list.
 */
export async function listSource(
  source: Source,
  options: ReadOptions,
  pause: Pause,
  startOn?: (file: Readable) => Promise<void>,
): Promise<Listing> {
  await checkEncoding(options.encoding);
  switch (source.kind) {
    case 'path':
      return listPath(source, options, pause, startOn);
    case 'text': {
      const { name, path, text, firstLine } = source;
      // A selection is sent as it was selected.
      const read = async (): Promise<Body> =>
        firstLine === undefined
          ? bodyOfText(withLineFeeds(text), name, true)
          : { kind: 'text', text: withLineFeeds(text) };
      return single({ path: '', location: path, stamp: hashOf(text), read }, [path ?? name]);
    }
    case 'bytes': {
      const read = () =>
        bodyOfBytes({ head: Buffer.from(source.data, 'base64') }, source.name, true, options.encoding, pause);
      const stamp = `${options.encoding} ${hashOf(source.data)}`;
      return single({ path: '', location: undefined, stamp, read }, [source.name]);
    }
  }
}

async function listPath(
  source: Source & { kind: 'path' },
  options: ReadOptions,
  pause: Pause,
  startOn: ((file: Readable) => Promise<void>) | undefined,
): Promise<Listing> {
  const location = source.path;
  const unsaved = options.unsaved?.[location];
  const stats = statSync(location, { throwIfNoEntry: unsaved === undefined });
  if (stats?.isDirectory()) {
    const { files, skipped, bytes } = await walk(
      location,
      options.exclude,
      pause,
      LIMITS,
      pathFilter(location, source),
      (file, bytesSoFar) =>
        bytesSoFar <= HEAD_START_BYTES ? startOn?.(fromDisk(file, options, pause)) : undefined,
    );
    return { kind: 'folder', files: files.map((file) => fromDisk(file, options, pause)), skipped, bytes };
  }
  if (stats) checkFile(stats, MAX_STREAMED_BYTES);
  const found = { path: '', location, size: stats?.size, stamp: stats && stampOf(stats) };
  const file = fromDisk(found, options, pause);
  return single(file, stats ? [location, realpathSync(location)] : [location]);
}

function single(file: Readable, names: string[]): Listing {
  return { kind: 'file', file, looksSecret: names.some(isSecretPath) };
}

function fromDisk({ path, location, size, stamp }: FoundFile, options: ReadOptions, pause: Pause): Readable {
  const isNamed = path === '';
  const unsaved = options.unsaved?.[location];
  if (unsaved !== undefined) {
    const read = async () =>
      /\.ipynb$/i.test(location)
        ? bodyOfBytes({ head: Buffer.from(unsaved) }, location, isNamed, undefined, pause)
        : bodyOfText(withLineFeeds(unsaved), location, isNamed);
    return { path, location, stamp: hashOf(unsaved), read };
  }
  const { encoding } = options;
  const read = async () => {
    const body = await bodyOfFile(location, isNamed, encoding, pause, size);
    if (body.kind === 'media' || !body.source || body.facts?.streamed) return body;
    return { ...body, source: sourceOnDisk(location, isNamed, encoding) };
  };
  return { path, location, stamp: stamp && `${encoding ?? 'utf-8'} ${stamp}`, read };
}

/** Reads the file again when its full text is wanted, so that a folder's bundles and lockfiles take no memory. */
export function sourceOnDisk(location: string, isNamed: boolean, encoding: string | undefined) {
  return async function* (): AsyncGenerator<Decoded> {
    const body = await bodyOfFile(location, isNamed, encoding, createPause());
    if (body.kind === 'text') yield* body.source?.() ?? [{ text: body.text, unreadable: 0 }];
  };
}

async function bodyOfFile(
  location: string,
  isNamed: boolean,
  encoding: string | undefined,
  pause: Pause,
  listedSize?: number,
): Promise<Body> {
  const bytes = bytesOfFile(location, listedSize);
  const body = await bodyOfBytes(bytes, location, isNamed, encoding, pause);
  if (body.kind === 'text' && !body.source && !bytes.large) {
    // Whatever changes a text leaves facts, so most files need not be decoded a second time.
    const isUnchanged = !body.facts && isUtf8Encoding(encodingOf(bytes.head, encoding));
    body.isPlain = isUnchanged || body.text === plainText(bytes.head);
  }
  return body;
}

export function plainText(bytes: Buffer): string {
  return withLineFeeds(bytes.toString().replace(/^\uFEFF/, ''));
}

async function bodyOfBytes(
  { head, large }: Bytes,
  name: string,
  isNamed: boolean,
  encoding: string | undefined,
  pause: Pause,
): Promise<Body> {
  const mask = (text: string) => maskSecrets(text, name, pause);
  try {
    return await readBody({ head, large, name, isNamed, encoding, mask, pause });
  } catch (error) {
    if (!(error instanceof Unreadable && isBinaryName(name))) throw error;
    throw new Unreadable(
      phrase('a binary file; only text, PNG, JPEG, WebP, HEIC, PDF, .docx, .pptx, .xlsx and .gz can be sent'),
    );
  }
}
