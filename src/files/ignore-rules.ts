import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as l10n from '@vscode/l10n';
import ignore from 'ignore';
import picomatch from 'picomatch';
import type { ReadOptions } from '../core/ports';
import { markedEncoding } from './decode';
import { pathWithin } from './path-within';
import { Unreadable } from './unreadable';

/** In order of precedence: no `!` line in a nested .gitignore brings back what .geminiignore keeps out. */
const IGNORE_FILES = ['.geminiignore', '.gitignore'];

/** As git sets `core.ignoreCase` on each platform's usual file system. */
const ignorecase = process.platform === 'win32' || process.platform === 'darwin';
const createMatcher = () => ignore({ ignorecase, allowRelativePaths: true });

/** One ignore file. `base` is its folder within the attached one: empty, or ending with a slash. */
export interface Layer {
  file: string;
  base: string;
  matcher: ignore.Ignore;
}

/** The layers that hold inside a folder whose entries are `names`, the strongest first. */
export function layersInside(outer: Layer[], folder: string, base: string, names: string[]): Layer[] {
  const inherited = base ? outer.map((layer) => admitting(layer, base)) : outer;
  return IGNORE_FILES.flatMap((file) => {
    const others = inherited.filter((layer) => layer.file === file);
    const path = join(folder, file);
    if (!names.includes(file) || !statSync(path, { throwIfNoEntry: false })?.isFile()) return others;
    return [{ file, base, matcher: createMatcher().add(readRules(folder, file)) }, ...others];
  });
}

/** Without its rules a folder is not read at all, since they may be what keeps something private. */
function readRules(folder: string, file: string): string {
  try {
    const bytes = readFileSync(join(folder, file));
    // A stray byte in a comment must not void the rules around it, so this decoding is lenient.
    return new TextDecoder(markedEncoding(bytes)).decode(bytes);
  } catch {
    throw new Unreadable(l10n.t('its {0} cannot be read', file));
  }
}

/** A stronger layer let this folder in, so a weaker one must stop ignoring its contents on its account. */
function admitting(layer: Layer, folder: string): Layer {
  const path = folder.slice(layer.base.length);
  if (!layer.matcher.ignores(path)) return layer;
  const exception = `!/${path.replace(/[\\*?[\]]/g, '\\$&')}`;
  return { ...layer, matcher: createMatcher().add(layer.matcher).add({ pattern: exception }) };
}

/** The name of the file that ignores a path, if any does. A folder's path ends with a slash. */
export function ignoredBy(layers: Layer[], path: string): string | undefined {
  for (const layer of layers) {
    const { ignored, unignored } = layer.matcher.test(path.slice(layer.base.length));
    if (ignored) return layer.file;
    if (unignored) return undefined;
  }
  return undefined;
}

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
