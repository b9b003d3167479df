import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve, sep } from 'node:path';
import picomatch from 'picomatch';

/** Git gives up on includes at this depth, which also ends a cycle. */
const MAX_INCLUDE_DEPTH = 10;

/** A section's heading or a variable, whose value may go on after a backslash at the end of a line. */
const ITEM =
  /[#;].*|\[([\w.-]+)(?:\s+"((?:[^"\\\n]|\\.)*)")?\]|([a-z][\w-]*)[ \t]*(?:=[ \t]*((?:"(?:[^"\\]|\\[^])*"|\\[^]|[^"\\#;\n])*))?/gi;

/** The text of one of git's own files, all of which are optional. */
export function readGitFile(path: string): string {
  try {
    return readFileSync(path, 'utf8').replaceAll('\r\n', '\n');
  } catch {
    return '';
  }
}

export function userGitFolder(): string {
  return join(process.env['XDG_CONFIG_HOME'] || join(homedir(), '.config'), 'git');
}

export function expandHome(path: string): string {
  return path.replace(/^~(?=\/)/, () => homedir());
}

/**
 * A repository's settings by lower-case name, such as `core.excludesfile`, from the files that git reads and
 * in its order. Git itself is not run: it may be missing, and a repository's settings can make it run programs.
 */
export function readGitConfig(gitDir: string, commonDir: string): Map<string, string> {
  const { GIT_CONFIG_NOSYSTEM, GIT_CONFIG_SYSTEM, GIT_CONFIG_GLOBAL, ProgramFiles } = process.env;
  const systemFile = ProgramFiles ? join(ProgramFiles, 'Git/etc/gitconfig') : '/etc/gitconfig';
  const files = [
    ...(isTrue(GIT_CONFIG_NOSYSTEM) ? [] : [GIT_CONFIG_SYSTEM ?? systemFile]),
    ...(GIT_CONFIG_GLOBAL
      ? [GIT_CONFIG_GLOBAL]
      : [join(userGitFolder(), 'config'), join(homedir(), '.gitconfig')]),
    join(commonDir, 'config'),
    join(gitDir, 'config.worktree'),
  ];
  const settings = new Map<string, string>();

  function read(file: string, depth: number): void {
    for (const [name, value] of variablesIn(readGitFile(file))) {
      const include = /^include(?:if\.(.+))?\.path$/.exec(name);
      if (!include) settings.set(name, value);
      else if (depth < MAX_INCLUDE_DEPTH && (!include[1] || holds(include[1], file, gitDir, commonDir)))
        read(resolve(dirname(file), expandHome(value)), depth + 1);
    }
  }

  for (const file of files) read(file, 0);
  return settings;
}

export function isTrue(value = ''): boolean {
  return /^(?:true|yes|on|1)$/i.test(value);
}

function* variablesIn(text: string): Generator<[name: string, value: string]> {
  let section = '';
  for (const [, heading, subsection, name, value = 'true'] of text.matchAll(ITEM)) {
    if (heading) section = heading.toLowerCase() + (subsection ? `.${unquote(subsection)}` : '');
    else if (name) yield [`${section}.${name.toLowerCase()}`, unquote(value.trimEnd())];
  }
}

function unquote(value: string): string {
  return value.replace(/\\\n|"|\\(.)/g, '$1');
}

/** Whether the condition of an `includeIf` holds. */
function holds(condition: string, file: string, gitDir: string, commonDir: string): boolean {
  const [, kind, pattern] =
    /^(gitdir|gitdir\/i|onbranch|hasconfig:remote\.\*\.url):(.+)/.exec(condition) ?? [];
  if (!pattern) return false;
  const matches = (text: string, glob: string) =>
    picomatch.isMatch(text, glob.replace(/\/$/, '/**'), { dot: true, nocase: kind === 'gitdir/i' });
  if (kind === 'onbranch')
    return matches(readGitFile(join(gitDir, 'HEAD')).trim(), `ref: refs/heads/${pattern}`);
  if (kind?.startsWith('hasconfig')) {
    const variables = [...variablesIn(readGitFile(join(commonDir, 'config')))];
    return variables.some(([name, url]) => /^remote\..+\.url$/.test(name) && matches(url, pattern));
  }
  const glob = expandHome(pattern.replace(/^\.(?=\/)/, () => dirname(file))).replaceAll(sep, '/');
  return matches(gitDir.replaceAll(sep, '/'), /^(?:\/|\w:)/.test(glob) ? glob : `**/${glob}`);
}
