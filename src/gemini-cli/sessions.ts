import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, type Dirent } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import writeFileAtomic from 'write-file-atomic';
import type { LoggedSession, LoggedSessions } from '../core/types';
import { projectsFolder } from './projects-folder';
import { readSessionUsage, type SessionUsage } from './session-usage';

/** Raised whenever `readSessionUsage` would give another result for the same file. */
const CACHE_VERSION = 2;
/** A line that has been unfinished for this long is not being written. */
const WRITING_MS = 5000;

type Cache = Map<string, SessionUsage & { size: number; changedAt: number }>;

export interface SessionFolders {
  /** Gemini CLI's folder of projects. It is only read. */
  projects: string;
  /** Where the usage of files that have been read is kept. */
  cacheFile: string;
}

export function sessionFolders(sharedHome: string): SessionFolders {
  return {
    projects: projectsFolder(),
    cacheFile: join(sharedHome, 'cache', 'gemini-cli-usage.bin'),
  };
}

/** The usage in all of Gemini CLI's session files. Only files that changed since the last call are read. */
export function readLoggedSessions({ projects, cacheFile }: SessionFolders): LoggedSessions {
  const known = readCache(cacheFile);
  const current: Cache = new Map();
  const logged: LoggedSessions = { sessions: [], problems: [] };
  let hasChanged = false;

  const entriesIn = (path: string): Dirent[] => {
    try {
      return readdirSync(path, { withFileTypes: true });
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code !== 'ENOENT' && code !== 'ENOTDIR') logged.problems.push({ path, kind: 'unreadable' });
      return [];
    }
  };
  const add = (path: string, project: string, parent?: string): void => {
    const file = statSync(path);
    if (!file.isFile() || file.size === 0) return;
    let usage = known.get(path);
    if (usage?.size !== file.size || usage.changedAt !== file.ctimeMs) {
      usage = { ...readSessionUsage(path), size: file.size, changedAt: file.ctimeMs };
      hasChanged = true;
    }
    current.set(path, usage);
    const { sessionId, isDamaged, isTorn } = usage;
    if (isDamaged || (isTorn && Date.now() - file.mtimeMs > WRITING_MS))
      logged.problems.push({ path, kind: 'damaged' });
    else if (sessionId === undefined && !isTorn) logged.problems.push({ path, kind: 'foreign' });
    logged.sessions.push(...sessionOf(usage, path, project, parent));
  };
  const addAll = (folder: string, project: string, parent?: string): void => {
    for (const entry of entriesIn(folder)) {
      const path = folder + sep + entry.name;
      try {
        if (entry.isDirectory() && parent === undefined) addAll(path, project, entry.name);
        else if (/\.jsonl?$/.test(entry.name)) add(path, project, parent);
      } catch {
        logged.problems.push({ path, kind: 'unreadable' });
      }
    }
  };

  // Gemini CLI copied folders named by a hash to folders that know their project. Those come first, so that a
  // request which is in both counts for the project.
  const folders = entriesIn(projects).map(({ name }) => ({
    name,
    root: projectRootOf(join(projects, name)),
  }));
  for (const { name, root } of folders.sort((a, b) => Number(!a.root) - Number(!b.root)))
    addAll(join(projects, name, 'chats'), root ?? name.replace(/^([0-9a-f]{8})[0-9a-f]{56}$/, '$1'));
  if (hasChanged || current.size !== known.size) writeCache(cacheFile, current);
  return logged;
}

/** The usage in just these session files, read without the cache. A missing file is skipped. */
export function readSessionFiles(paths: string[]): LoggedSessions {
  const sessions = paths
    .filter(existsSync)
    .flatMap((path) => sessionOf(readSessionUsage(path), path, projectRootOf(dirname(dirname(path)))));
  return { sessions, problems: [] };
}

/** None for a file in which nothing was asked. `parent` is the session that started a subagent's. */
function sessionOf(usage: SessionUsage, path: string, project?: string, parent?: string): LoggedSession[] {
  const { sessionId, models, rows, limitHit } = usage;
  if (sessionId === undefined || (rows.length === 0 && !limitHit)) return [];
  return [
    { id: parent ?? sessionId, path, isSubagent: parent !== undefined, project, models, rows, limitHit },
  ];
}

function projectRootOf(folder: string): string | undefined {
  try {
    return readFileSync(join(folder, '.project_root'), 'utf8').trim() || undefined;
  } catch {
    return undefined;
  }
}

/** A cache that is missing, damaged or of another version is made again. */
function readCache(path: string): Cache {
  try {
    const { version, files } = deserialize(readFileSync(path)) as { version: unknown; files: unknown };
    if (version === CACHE_VERSION && files instanceof Map) return files as Cache;
  } catch {}
  return new Map();
}

/** Without a cache, the next call is only slower. */
function writeCache(path: string, files: Cache): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(path, serialize({ version: CACHE_VERSION, files }), { mode: 0o600, fsync: false });
  } catch {}
}
