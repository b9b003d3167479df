import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import ignore from 'ignore';
import { phrase } from '../core/util';
import { markedEncoding } from '../readers/decode';
import { repositoryAt, type GitRepository } from './git-repository';
import { isFile } from './is-file';
import { pathInside } from './path-within';
import { Unreadable } from '../readers/reader';

/** Outside a repository, as git would set `core.ignoreCase` on the platform's usual file system. */
const PLATFORM_IGNORES_CASE = process.platform === 'win32' || process.platform === 'darwin';

/** A name that only a rule for everything in a folder matches. */
const ANY_NAME = '\u0001';

/** One file of rules, as it applies inside one folder. */
interface RuleFile {
  /** For the user, such as `.gitignore`. */
  name: string;
  lines: string[];
  ignoreCase: boolean;
  matcher: ignore.Ignore;
  /** From the rules' own folder to this one: empty, or ending with a slash. */
  prefix: string;
}

/** The ignore rules that hold inside one folder. Each list has the strongest file first. */
export interface IgnoreRules {
  folder: string;
  gemini: RuleFile[];
  git: RuleFile[];
  repository?: { git: GitRepository; prefix: string };
  /** Git ignores the folder, by this file, and it is entered only for the tracked files in it. */
  ignoredBy?: string;
}

/** Which file ignores an entry; `false` if `.geminiignore` brings it back, whatever else would skip it. */
export function ignoredBy(rules: IgnoreRules, entry: string): string | false | undefined {
  const own = lastWord(rules.gemini, entry);
  if (own !== undefined) return own;
  const file = rules.ignoredBy ?? lastWord(rules.git, entry);
  // Git's rules do not apply to what it tracks.
  return file && !rules.repository?.git.tracks(rules.repository.prefix + entry) ? file : undefined;
}

/** A folder's entry ends with a slash. */
function lastWord(files: RuleFile[], entry: string): string | false | undefined {
  for (const { name, matcher, prefix } of files) {
    const { ignored, unignored } = matcher.test(prefix + entry);
    if (ignored || unignored) return ignored && name;
  }
  return undefined;
}

/** The rules inside a subfolder. `entries` lists it, which saves looking for files that it lacks. */
export function rulesInside(outer: IgnoreRules, name: string, entries?: string[]): IgnoreRules {
  const isBroughtBack = lastWord(outer.gemini, `${name}/`) === false;
  const ignored = isBroughtBack ? undefined : (outer.ignoredBy ?? lastWord(outer.git, `${name}/`));
  return withOwnFiles(descend(outer, name, ignored || undefined), entries);
}

/**
 * The rules inside a folder that the user named, from every level above it. Those that ignore the folder itself
 * are lifted, and all others hold.
 */
export function rulesInNamed(folder: string): IgnoreRules {
  if (dirname(folder) === folder) return withOwnFiles({ folder, gemini: [], git: [] });
  const outer = rulesInNamed(dirname(folder));
  const entry = `${basename(folder)}/`;
  const lift = (files: RuleFile[]) =>
    lastWord(files, entry) ? files.map((file) => lifted(file, entry)) : files;
  const named = { ...outer, gemini: lift(outer.gemini), git: lift(outer.git) };
  return withOwnFiles(descend(named, basename(folder)));
}

/** Drops the rules, such as `*`, that ignore a folder and would also ignore each entry in it. */
function lifted(file: RuleFile, entry: string): RuleFile {
  const path = file.prefix + entry;
  if (!file.matcher.ignores(path)) return file;
  const lines = file.lines.filter((line) => {
    const alone = matcherOf([line], file.ignoreCase);
    return !(alone.ignores(path) && alone.add(exceptionsFor(path)).ignores(path + ANY_NAME));
  });
  return { ...file, lines, matcher: matcherOf(lines, file.ignoreCase) };
}

function descend(
  { folder, gemini, git, repository }: IgnoreRules,
  name: string,
  ignoredBy?: string,
): IgnoreRules {
  const enter = (file: RuleFile): RuleFile => {
    const prefix = `${file.prefix}${name}/`;
    if (!file.matcher.ignores(prefix)) return { ...file, prefix };
    // The matcher takes all that is in an ignored folder for ignored, but this folder has been let in.
    const lines = [...file.lines, ...exceptionsFor(prefix)];
    return { ...file, prefix, lines, matcher: matcherOf(lines, file.ignoreCase) };
  };
  return {
    folder: pathInside(folder, name),
    gemini: gemini.map(enter),
    git: git.map(enter),
    repository: repository && { git: repository.git, prefix: `${repository.prefix}${name}/` },
    ignoredBy,
  };
}

/** Rules that bring back a folder and those above it. */
function exceptionsFor(folder: string): string[] {
  const escaped = folder.replace(/[\\*?[\]]/g, '\\$&');
  return [...escaped.matchAll(/\//g)].map(({ index }) => `!/${escaped.slice(0, index + 1)}`);
}

/** A repository starts afresh, whatever git would ignore around it. `.geminiignore` reaches into it. */
function withOwnFiles(inherited: IgnoreRules, entries?: string[]): IgnoreRules {
  const { folder, gemini } = inherited;
  const has = (name: string) => entries?.includes(name) ?? true;
  if (!['.git', '.gitignore', '.geminiignore'].some(has)) return inherited;
  const git = has('.git') ? repositoryAt(folder) : undefined;
  const rules: IgnoreRules = git
    ? {
        folder,
        gemini,
        git: [
          ...readRules(git.excludeFiles[0], '.git/info/exclude', git.ignoreCase),
          ...readRules(git.excludeFiles[1], 'core.excludesFile', git.ignoreCase),
        ],
        repository: { git, prefix: '' },
      }
    : inherited;
  const ignoreCase = rules.repository?.git.ignoreCase ?? PLATFORM_IGNORES_CASE;
  const own = (name: string) => (has(name) ? readRules(join(folder, name), name, ignoreCase) : []);
  return {
    ...rules,
    gemini: [...own('.geminiignore'), ...gemini],
    git: [...own('.gitignore'), ...rules.git],
  };
}

/** Without its rules a folder is not read at all, since they may be what keeps something private. */
function readRules(path: string, name: string, ignoreCase: boolean): RuleFile[] {
  if (!isFile(path)) return [];
  try {
    const bytes = readFileSync(path);
    // A stray byte in a comment must not void the rules around it, so this decoding is lenient.
    const lines = new TextDecoder(markedEncoding(bytes)).decode(bytes).split(/\r\n?|\n/);
    return [{ name, lines, ignoreCase, matcher: matcherOf(lines, ignoreCase), prefix: '' }];
  } catch {
    throw new Unreadable(phrase('its {0} cannot be read', name));
  }
}

function matcherOf(lines: string[], ignorecase: boolean): ignore.Ignore {
  return ignore({ ignorecase, allowRelativePaths: true }).add(lines);
}
