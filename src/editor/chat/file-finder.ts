import * as vscode from 'vscode';
import type { Suggestion } from '../../protocol/chat';
import { matchPaths, onlyPath } from './match-paths';

const MOST_SUGGESTIONS = 20;
const MOST_FILES = 100_000;
/** One listing serves the keystrokes of one mention. */
const LISTING_LIFE_MS = 10_000;
/** A name that is not found lists the files again, but not at every keystroke. */
const MISSING_LIFE_MS = 1000;

interface Entry {
  uri: vscode.Uri;
  path: string;
  isFolder: boolean;
}

function fileEntry(uri: vscode.Uri): Entry {
  return { uri, path: vscode.workspace.asRelativePath(uri), isFolder: false };
}

/** What the user hides from the Explorer or from search, which by default includes `node_modules`. */
function hiddenPattern(folder: vscode.Uri): string {
  const globs = ['files', 'search'].flatMap((section) =>
    Object.entries(vscode.workspace.getConfiguration(section, folder).get<object>('exclude', {}))
      // A pattern cannot nest braces.
      .filter(([glob, hidden]) => hidden === true && !glob.includes('{'))
      .map(([glob]) => glob),
  );
  return `{${globs.join(',')}}`;
}

async function listFolder(root: vscode.WorkspaceFolder, isOnlyRoot: boolean): Promise<Entry[]> {
  const files = await vscode.workspace.findFiles(
    new vscode.RelativePattern(root, '**/*'),
    hiddenPattern(root.uri),
    MOST_FILES,
  );
  const prefix = isOnlyRoot ? '' : `${root.name}/`;
  const folders = new Set<string>();
  const entries: Entry[] = [{ uri: root.uri, path: root.name, isFolder: true }];
  for (const uri of files) {
    const path = uri.path.slice(root.uri.path.length).replace(/^\//, '');
    entries.push({ uri, path: prefix + path, isFolder: false });
    for (let end = path.indexOf('/'); end > 0; end = path.indexOf('/', end + 1))
      folders.add(path.slice(0, end));
  }
  for (const path of folders)
    entries.push({ uri: vscode.Uri.joinPath(root.uri, path), path: prefix + path, isFolder: true });
  return entries;
}

function openFiles(): Entry[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .sort((a, b) => Number(b.isActive) - Number(a.isActive))
    .flatMap(({ input }) => (input instanceof vscode.TabInputText ? fileEntry(input.uri) : []));
}

/** The files and folders that `@` offers. */
export class FileFinder {
  private listing: { entries: Promise<Entry[]>; at: number } | undefined;

  /** With no query yet, the open files lead. */
  async suggest(query: string): Promise<Suggestion[]> {
    let matches = matchPaths(await this.entries(), query, MOST_SUGGESTIONS);
    // The file may have been made since the listing.
    if (matches.length === 0)
      matches = matchPaths(await this.entries(MISSING_LIFE_MS), query, MOST_SUGGESTIONS);
    const found = query ? matches : [...openFiles(), ...matches];
    const unique = new Map(found.map((entry) => [entry.uri.toString(), entry]));
    return [...unique].map(([uri, { path, isFolder }]) => ({ uri, path, isFolder }));
  }

  async named(names: string[]): Promise<vscode.Uri[]> {
    const entries = await this.entries();
    return names.flatMap((name) => onlyPath(entries, name)?.uri ?? []);
  }

  private entries(life = LISTING_LIFE_MS): Promise<Entry[]> {
    if (!this.listing || Date.now() - this.listing.at > life) {
      const roots = vscode.workspace.workspaceFolders ?? [];
      const lists = Promise.all(roots.map((root) => listFolder(root, roots.length === 1)));
      this.listing = { entries: lists.then((entries) => entries.flat()), at: Date.now() };
    }
    return this.listing.entries;
  }
}
