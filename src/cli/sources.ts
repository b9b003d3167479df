import { basename, dirname, resolve } from 'node:path';
import type { Source } from '../core/common';
import { isFile } from '../files/is-file';
import { pathFilter } from '../files/path-filter';
import { pathWithin } from '../files/path-within';

export interface Globs {
  include?: string[];
  exclude?: string[];
}

/** Each path once. A file that is named needs no `--include`, but `--exclude` still leaves it out. */
export function sourcesOf(paths: string[], { include, exclude }: Globs): Source[] {
  return [...new Set(paths.map((path) => resolve(path)))].flatMap((path): Source[] => {
    // A file or folder goes by its path from the working folder.
    const name = pathWithin(process.cwd(), path) || undefined;
    if (!isFile(path))
      return [{ kind: 'path', path, name, ...(include && { include }), ...(exclude && { exclude }) }];
    const filter = pathFilter(name ? process.cwd() : dirname(path), { exclude });
    return filter.keepsFile(name ?? basename(path)) ? [{ kind: 'path', path, name }] : [];
  });
}
