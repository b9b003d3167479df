import { existsSync, realpathSync, statSync } from 'node:fs';
import { join, parse } from 'node:path';
import type { ReadOptions } from '../core/ports';
import type { Skipped } from '../core/types';
import { phrase, type Wording } from '../core/util';
import { isDependencyFolder } from './dependency-folders';
import { excludedIn } from './exclude';
import { ignoredBy, rulesInNamed, rulesInside, type IgnoreRules } from './ignore-rules';
import { pathInside, pathWithin } from './path-within';
import { isSecretPath } from './secret-names';
import { reasonFor } from './unreadable';

const SECRET = phrase('may hold secrets; attach it by name to send it');
const DEPENDENCY = phrase('a dependency folder; attach it by name to send it');

const VERSION_CONTROL = new Set(['.git', '.hg', '.svn', '.jj']);

/** All that can hide an entry of one folder, which is or lies in a folder that the user named. */
export interface Scope {
  folder: string;
  /** From the named folder to this one: empty, or ending with a slash. */
  prefix: string;
  /** A folder that is reached through a link has the rules of both places. */
  rules: IgnoreRules[];
  isExcluded: (path: string) => boolean;
  allowSecrets?: boolean;
}

export function scopeOfNamed(folder: string, exclude: ReadOptions['exclude']): Scope {
  const rules = [...new Set([folder, realPathOf(folder)])].map(rulesInNamed);
  return { folder, prefix: '', rules, isExcluded: excludedIn(folder, exclude) };
}

export function scopeInside(outer: Scope, name: string, entries?: string[]): Scope {
  const rules = outer.rules.map((each) => rulesInside(each, name, entries));
  return { ...outer, folder: pathInside(outer.folder, name), prefix: `${outer.prefix}${name}/`, rules };
}

/** Why an entry must not be sent unless it is named. Every way of finding files asks here. */
export function reasonToHide(
  scope: Scope,
  name: string,
  isFolder: boolean,
  holds?: (entry: string) => boolean,
): Omit<Skipped, 'path'> | undefined {
  if (VERSION_CONTROL.has(name)) return { reason: phrase('version control data') };
  const verdicts = scope.rules.map((rules) => ignoredBy(rules, isFolder ? `${name}/` : name));
  const ignoreFile = verdicts.find(Boolean);
  if (ignoreFile) return { reason: phrase('ignored by {0}', ignoreFile) };
  if (scope.isExcluded(scope.prefix + name)) return { reason: phrase('excluded by files.exclude') };
  const location = `${scope.folder}/${name}`;
  if (!isFolder) return !scope.allowSecrets && isSecretPath(location) ? { reason: SECRET } : undefined;
  return !verdicts.includes(false) && isDependencyFolder(location, holds)
    ? { reason: DEPENDENCY, mention: true }
    : undefined;
}

/**
 * Tells why a walk of `root` would pass over a path in it, which need not exist. The rules are read once, so
 * make a new check for each moment. `walked` says that a walk found the paths, so none is a link, and a
 * folder's ends with a slash.
 */
export function hiddenCheck(
  root: string,
  exclude?: ReadOptions['exclude'],
  { allowSecrets, walked }: { allowSecrets?: boolean; walked?: boolean } = {},
): (path: string) => Wording | undefined {
  const scopes = new Map<string, Scope>();
  const remembered = (prefix: string, make: () => Scope) =>
    scopes.get(prefix) ?? scopes.set(prefix, make()).get(prefix)!;

  function check(path: string): Wording | undefined {
    const within = walked ? path.slice(root.length) : pathWithin(root, path);
    const names = within?.split('/').filter(Boolean) ?? [];
    let scope = remembered('', () => ({ ...scopeOfNamed(root, exclude), allowSecrets }));
    for (const [depth, name] of names.entries()) {
      const isLast = depth === names.length - 1;
      const hidden = reasonToHide(
        scope,
        name,
        !isLast || (walked ? path.endsWith('/') : existsSync(path) && statSync(path).isDirectory()),
      );
      if (hidden || isLast) return hidden?.reason;
      scope = remembered(`${scope.prefix}${name}/`, () => scopeInside(scope, name));
    }
    return undefined;
  }

  return (path) => {
    try {
      if (walked) return check(path);
      // A link must not carry its target past the rules.
      const target = pathWithin(realPathOf(root), realPathOf(path));
      return check(path) ?? (target && join(root, target) !== path ? check(join(root, target)) : undefined);
    } catch (error) {
      return reasonFor(error);
    }
  };
}

/** Why one path is hidden. The rules that would hide `root` itself are lifted. */
export function hiddenReason(
  path: string,
  exclude?: ReadOptions['exclude'],
  root = rootOf(path, exclude),
): Wording | undefined {
  return hiddenCheck(root, exclude)(path);
}

/** The workspace folder that holds a path, or else the top of its disk. */
function rootOf(path: string, exclude: ReadOptions['exclude']): string {
  return exclude?.find(({ root }) => pathWithin(root, path) !== undefined)?.root ?? parse(path).root;
}

function realPathOf(path: string): string {
  return existsSync(path) ? realpathSync(path) : path;
}

/** The advice that follows some reasons is about sending the file, and is no help with an edit. */
export function withoutAdvice(reason: Wording): Wording {
  if (reason === SECRET) return phrase('may hold secrets');
  return reason === DEPENDENCY ? phrase('a dependency folder') : reason;
}
