import picomatch from 'picomatch';
import { isLeftOut } from '../core/util';

/** What `--include`, `--exclude` and the dashboard's ticks keep of a folder. Paths are within it, with forward slashes. */
export interface PathFilter {
  keepsFile(path: string): boolean;
  entersFolder(path: string): boolean;
}

export function pathFilter(
  folder: string,
  {
    include = [],
    exclude = [],
    leftOut = [],
  }: { include?: string[]; exclude?: string[]; leftOut?: string[] },
): PathFilter {
  const [isIncluded, matchesExclude] = [matcherOf(folder, include), matcherOf(folder, exclude)];
  const isExcluded = (path: string) => matchesExclude(path) || isLeftOut(path, leftOut);
  return {
    keepsFile: (path) => !isExcluded(path) && (include.length === 0 || isIncluded(path)),
    entersFolder: (path) => !isExcluded(path),
  };
}

/**
 * As in a .gitignore file, a glob with no slash inside it matches at any depth, and one that matches a folder
 * takes all that is in it. A glob with a slash starts at the folder, or at one above it, such as the working folder.
 */
function matcherOf(folder: string, globs: string[]): (path: string) => boolean {
  const names = folder.split(/[\\/]/).filter(Boolean);
  const starts = ['', ...names.map((_, at) => `${names.slice(at).join('/')}/`)];
  const matchers = globs.map((written) => {
    const glob = written.replace(/^\.?\//, '').replace(/\/$/, '');
    const isAnywhere = !written.replace(/\/$/, '').includes('/');
    const full = isAnywhere ? `**/${glob}` : glob;
    const matches = picomatch([full, `${full}/**`], { dot: true, nonegate: true });
    // Only a name that is spelt out may stand above the folder, or `**/test/**` would match all that lies below one.
    const above = starts.filter((start) => start === '' || (!isAnywhere && glob.startsWith(start)));
    return (path: string) => above.some((start) => matches(start + path));
  });
  return (path) => matchers.some((matches) => matches(path));
}
