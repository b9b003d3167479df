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
export function sourcesOf(
  paths: string[],
  { include, exclude, encoding }: Globs & { encoding?: string },
): Source[] {
  return [...new Set(paths.map((path) => resolve(path)))].flatMap((path): Source[] => {
    // A file or folder goes by its path from the working folder.
    const name = pathWithin(process.cwd(), path) || undefined;
    const source = { kind: 'path', path, name, ...(encoding && { encoding }) } as const;
    if (!isFile(path)) return [{ ...source, ...(include && { include }), ...(exclude && { exclude }) }];
    const filter = pathFilter(name ? process.cwd() : dirname(path), { exclude });
    return filter.keepsFile(name ?? basename(path)) ? [source] : [];
  });
}
