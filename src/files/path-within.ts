import { realpathSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';

/** The path from a folder to something in it, with forward slashes; undefined for what lies outside. */
export function pathWithin(folder: string, path: string): string | undefined {
  const within = relative(folder, path);
  const outside = within === '..' || within.startsWith(`..${sep}`) || isAbsolute(within);
  return outside ? undefined : within.replaceAll(sep, '/');
}

/** As `join`, for a folder and a path with forward slashes that need no normalising. It is several times as fast. */
export function pathInside(folder: string, path: string): string {
  const own = sep === '/' ? path : path.replaceAll('/', sep);
  return path === '' || folder.endsWith(sep) ? folder + own : folder + sep + own;
}

/** The same once links are followed, so that none leads out of the folder. Throws if either does not exist. */
export function realPathWithin(folder: string, path: string): string | undefined {
  return pathWithin(realpathSync.native(folder), realpathSync.native(path));
}
