import { counted, tokensOf } from '../../core/util';
import { showName } from '../../core/retrieval/excerpts';
import { filesAt, filesInFolder, noSuchPath, normalise, type VisibleFile } from './files';
import { pageOf, type Page } from './page';

/** What a folder holds directly, or every file of a glob, with sizes. */
export function list(all: VisibleFile[], path = '', offset = 0): Page {
  const inFolder = filesInFolder(all, path);
  const files = inFolder.length > 0 ? inFolder : filesAt(all, path);
  if (files.length === 0) throw noSuchPath(path);
  const folder = inFolder.length > 0 ? folderHolding(files, normalise(path)) : undefined;

  const entries = new Map<string, VisibleFile[]>();
  for (const file of files) {
    const name =
      folder === undefined ? file.path : normalise(file.path).slice(folder.length).replace(/\/.*/s, '/');
    const members = entries.get(name) ?? [];
    members.push(file);
    entries.set(name, members);
  }
  const heading = `${folder ? `Folder ${showName(folder)}: ` : ''}${sizeOf(files)}`;
  return pageOf(heading, [...entries], offset, ([name, members]) => {
    if (name.endsWith('/')) return { text: `${showName(name)} (${sizeOf(members)})\n` };
    return { text: `${showName(name)} (${counted(tokensOf(members), 'token')})\n`, file: members[0] };
  });
}

function sizeOf(files: VisibleFile[]): string {
  return `${counted(files.length, 'file')}, ${counted(tokensOf(files), 'token')}`;
}

/** The shown path, with its last slash, of the one folder that was meant. Undefined if several have the name. */
function folderHolding(files: VisibleFile[], wanted: string): string | undefined {
  const folders = new Set(
    files.map(({ path, location }) => {
      const shown = normalise(path);
      if (wanted === '') return shown.slice(0, shown.indexOf('/') + 1);
      const named = [shown, normalise(location ?? '')].find((whole) => `/${whole}`.includes(`/${wanted}/`))!;
      const inside = named.slice(`/${named}`.indexOf(`/${wanted}/`) + wanted.length + 1);
      return shown.endsWith(inside) ? shown.slice(0, -inside.length) : '';
    }),
  );
  if (folders.size === 1) return [...folders][0];
  return wanted === '' ? '' : undefined;
}
