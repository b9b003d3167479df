import { existsSync, lstatSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { EditedFile, EditOptions } from '../../core/ports';
import { phrase } from '../../core/util';
import { decode, encodingOf, markedEncoding } from '../../readers/decode';
import { MEGABYTE } from '../../readers/limits';
import { Unreadable } from '../../readers/reader';
import { hiddenReason, withoutAdvice } from '../hidden';
import { pathWithin } from '../path-within';
import { checkFile } from '../walk';
import { decodeAsSaved, encode } from './encoding';

/** Each edit goes through the whole file, and the editor shows no diff of one that is much larger. */
const MAX_EDITED_BYTES = 20 * MEGABYTE;
/** The model is shown these as other text than they hold. */
const CONVERTED = /\.(?:ipynb|pdf|gz|(?:doc|ppt|xls)[xm])$/i;

/** Where a path leads once its links are followed, though its last names may not exist yet. */
function realLocation(location: string): string {
  if (existsSync(location)) return realpathSync.native(location);
  if (lstatSync(location, { throwIfNoEntry: false }))
    throw new Unreadable(phrase('a link that leads nowhere'));
  return join(realLocation(dirname(location)), basename(location));
}

/** A file is edited in the encoding that it was read in, which is that of the innermost attachment. */
function encodingFor(location: string, { attached = [], encoding }: EditOptions): string | undefined {
  const around = attached.filter(({ path }) => pathWithin(path, location) !== undefined);
  return around.sort((a, b) => a.path.length - b.path.length).at(-1)?.encoding ?? encoding;
}

/** Reads a file that may be edited, or finds that it is new. Throws what `reasonFor` puts into words. */
export async function openFile(
  location: string,
  options: EditOptions,
): Promise<Pick<EditedFile, 'path' | 'before' | 'encoding'>> {
  const { roots, exclude, unsaved } = options;
  if (/\p{Cc}/u.test(location)) throw new Unreadable(phrase('a name with control characters'));
  const root = roots.find((each) => pathWithin(each, location));
  const within = root && pathWithin(realLocation(root), realLocation(location));
  if (!root || !within) throw new Unreadable(phrase('outside the workspace'));
  const hidden = [location, join(root, within)]
    .map((path) => hiddenReason(path, exclude, root))
    .find(Boolean);
  if (hidden) throw new Unreadable(withoutAdvice(hidden));
  if (CONVERTED.test(location)) throw new Unreadable(phrase('not plain text'));

  const path = roots.length > 1 ? `${basename(root)}/${within}` : within;
  const chosen = encodingFor(location, options);
  if (!existsSync(location)) return { path, encoding: { name: chosen ?? 'utf-8', hasMark: false } };
  if (statSync(location).isDirectory()) throw new Unreadable(phrase('a folder'));
  checkFile(statSync(location), MAX_EDITED_BYTES);
  const bytes = readFileSync(location);
  const encoding = { name: encodingOf(bytes, chosen), hasMark: markedEncoding(bytes) !== undefined };
  const { unreadable } = await decode(bytes, chosen);
  const saved = await decodeAsSaved(bytes, encoding);
  if (unreadable > 0 || !bytes.equals(await encode(saved, encoding)))
    throw new Unreadable(phrase('saving it as {0} would change some of its bytes', encoding.name));
  return { path, before: unsaved?.[location] ?? saved, encoding };
}
