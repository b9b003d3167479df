import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expandHome, isTrue, readGitConfig, readGitFile, userGitFolder } from './git-config';
import { readTrackedPaths } from './git-index';

/** What decides, besides its `.gitignore` files, which paths git ignores in one working tree. */
export interface GitRepository {
  /** `info/exclude` and the user's global file, the stronger first. */
  excludeFiles: [local: string, global: string];
  ignoreCase: boolean;
  /** For a path from the top of the working tree. A folder's path ends with a slash. */
  tracks(path: string): boolean;
}

/** The repository whose working tree begins at this folder: a clone, a linked worktree or a submodule. */
export function repositoryAt(folder: string): GitRepository | undefined {
  const gitDir = gitDirOf(folder);
  if (!gitDir) return undefined;
  const commonDir = resolve(gitDir, readGitFile(join(gitDir, 'commondir')).trim());
  const config = readGitConfig(gitDir, commonDir);
  const globalFile = config.get('core.excludesfile') ?? join(userGitFolder(), 'ignore');
  const hashBytes = config.get('extensions.objectformat') === 'sha256' ? 32 : 20;
  let tracked: Set<string> | undefined;
  return {
    excludeFiles: [join(commonDir, 'info/exclude'), resolve(folder, expandHome(globalFile))],
    ignoreCase: isTrue(config.get('core.ignorecase')),
    tracks(path) {
      tracked ??= readTrackedPaths(gitDir, hashBytes);
      // A submodule is a folder on disk, and is listed like a file.
      return tracked.has(path) || (path.endsWith('/') && isSubmodule(path.slice(0, -1), tracked));
    },
  };

  function isSubmodule(path: string, paths: Set<string>): boolean {
    return paths.has(path) && gitDirOf(join(folder, path)) !== undefined;
  }
}

/** The top of the working tree that a folder lies in. */
export function workingTreeOf(folder: string): string | undefined {
  if (gitDirOf(folder)) return folder;
  return dirname(folder) === folder ? undefined : workingTreeOf(dirname(folder));
}

function gitDirOf(folder: string): string | undefined {
  const entry = join(folder, '.git');
  if (!existsSync(entry)) return undefined;
  if (!statSync(entry).isFile())
    return ['HEAD', 'info'].some((name) => existsSync(join(entry, name))) ? entry : undefined;
  const link = /^gitdir: (.+)/.exec(readGitFile(entry))?.[1];
  return link && resolve(folder, link);
}
