import picomatch from 'picomatch';
import type { ReadOptions } from '../core/ports';
import { pathWithin } from './path-within';

/** Tests paths within `folder` against `files.exclude`, less the globs that the user overruled by naming it. */
export function excludedIn(folder: string, exclude: ReadOptions['exclude'] = []): (path: string) => boolean {
  const tests = exclude.flatMap(({ root, globs }) => {
    const matchers = globs
      .map((glob) => glob.replace(/\/$/, ''))
      .filter(Boolean)
      .map((glob) => picomatch(glob, { dot: true, nonegate: true }));
    const above = pathWithin(root, folder);
    if (above) {
      const binding = matchers.filter((matches) => !matches(above));
      return binding.map((matches) => (path: string) => matches(`${above}/${path}`));
    }
    const below = pathWithin(folder, root);
    if (below === undefined) return [];
    const prefix = below && `${below}/`;
    return matchers.map(
      (matches) => (path: string) => path.startsWith(prefix) && matches(path.slice(prefix.length)),
    );
  });
  return (path) => tests.some((test) => test(path));
}
