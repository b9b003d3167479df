import { readFileSync, realpathSync, statSync } from 'node:fs';
import * as l10n from '@vscode/l10n';
import type { ReadOptions } from '../core/ports';
import type { Media, Skipped, Source } from '../core/types';
import { checkEncoding, decode, withLineFeeds } from './decode';
import { hashOf } from './hash';
import { LIMITS } from './limits';
import { mediaTypeOf } from './media';
import { isBinaryName, isMediaName } from './names';
import type { Pause } from './pause';
import { isSecretPath } from './secret-names';
import { Unreadable } from './unreadable';
import { checkFile, stampOf, walk, type FoundFile } from './walk';

export type Body = { kind: 'text'; text: string } | { kind: 'media'; media: Media };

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
  | { kind: 'folder'; files: Readable[]; skipped: Skipped[] }
  | { kind: 'file'; file: Readable; looksSecret: boolean };

/** Finds what a source holds. Whatever is named outright is listed, whichever rules would skip it in a folder. */
export async function listSource(source: Source, options: ReadOptions, pause: Pause): Promise<Listing> {
  await checkEncoding(options.encoding);
  switch (source.kind) {
    case 'path':
      return listPath(source.path, options, pause);
    case 'text':
      return single(fromText('', source.path, source.text), [source.path ?? source.name]);
    case 'bytes': {
      const read = () => namedBody(Buffer.from(source.data, 'base64'), source.name, options);
      const stamp = `${options.encoding} ${hashOf(source.data)}`;
      return single({ path: '', location: undefined, stamp, read }, [source.name]);
    }
  }
}

async function listPath(location: string, options: ReadOptions, pause: Pause): Promise<Listing> {
  const unsaved = options.unsaved?.[location];
  const stats = statSync(location, { throwIfNoEntry: unsaved === undefined });
  if (stats?.isDirectory()) {
    const { files, skipped } = await walk(location, options.exclude, pause);
    const textBody = async (bytes: Buffer) => asText(await decode(bytes, options.encoding));
    return { kind: 'folder', files: files.map((file) => fromDisk(file, options, textBody)), skipped };
  }
  if (stats) checkFile(stats, LIMITS.fileBytes);
  const found = { path: '', location, stamp: stats && stampOf(stats) };
  const file = fromDisk(found, options, (bytes) => namedBody(bytes, location, options));
  return single(file, stats ? [location, realpathSync(location)] : [location]);
}

function single(file: Readable, names: string[]): Listing {
  return { kind: 'file', file, looksSecret: names.some(isSecretPath) };
}

function fromDisk(
  { path, location, stamp }: FoundFile,
  options: ReadOptions,
  toBody: (bytes: Buffer) => Promise<Body>,
): Readable {
  const unsaved = options.unsaved?.[location];
  if (unsaved !== undefined) return fromText(path, location, unsaved);
  const read = async () => toBody(readFileSync(location));
  return { path, location, stamp: stamp && `${options.encoding} ${stamp}`, read };
}

function fromText(path: string, location: string | undefined, text: string): Readable {
  return { path, location, stamp: hashOf(text), read: async () => asText(withLineFeeds(text)) };
}

async function namedBody(bytes: Buffer, name: string, options: ReadOptions): Promise<Body> {
  const mimeType = mediaTypeOf(bytes);
  if (mimeType) return { kind: 'media', media: { mimeType, data: bytes.toString('base64') } };
  if (isMediaName(name)) throw new Unreadable(l10n.t('damaged, or not the image or PDF that its name says'));
  try {
    return asText(await decode(bytes, options.encoding));
  } catch (error) {
    if (!isBinaryName(name)) throw error;
    throw new Unreadable(l10n.t('a binary file; only text, PNG, JPEG, WebP, HEIC and PDF can be sent'));
  }
}

function asText(text: string): Body {
  return { kind: 'text', text };
}
