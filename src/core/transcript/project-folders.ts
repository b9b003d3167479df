import type { Attachment, Project } from '../types';
import { attachmentOf, locationOf } from './attachment-names';
import type { History } from './history';

function asFolder(path: string): string {
  return path.replaceAll('\\', '/').replace(/\/?$/, '/');
}

function leftOutPaths({ attachments, detached, marks }: History): string[] {
  const attached = [...attachments.values()].flatMap(({ attachment: { id, source } }) =>
    source.kind === 'bytes' || !source.path
      ? []
      : { id, path: source.path, leftOut: source.kind === 'path' ? source.leftOut : [] },
  );
  return [...attached, ...detached.values()].flatMap(({ id, path, leftOut = [] }) => {
    const folder = asFolder(path);
    return marks.get(id) === 'leftOut' ? folder : leftOut.map((part) => asFolder(folder + part));
  });
}

/** The workspace's folders as attachments. What the user has left out of a chat cannot come back through them. */
export function projectFolders(project: Project | undefined, history: History): Attachment[] {
  const leftOut = leftOutPaths(history);
  const folders: Attachment[] = [];
  for (const { path, name } of project?.folders ?? []) {
    const root = asFolder(path);
    if (leftOut.includes(root)) continue;
    const exclude = leftOut
      .filter((other) => other.startsWith(root))
      .map((other) => other.slice(root.length - 1, -1).replace(/[*?()[\]{}!+@|]/g, '\\$&'));
    folders.push(attachmentOf({ kind: 'path', path, name, ...(exclude.length > 0 && { exclude }) }, folders));
  }
  return folders;
}

/** The shown paths of those files of the workspace's folders that lie in something left out. */
export function leftOutAmong(
  files: { attachment: string; path: string }[],
  folders: Attachment[],
  history: History,
): string[] {
  const leftOut = leftOutPaths(history);
  return files.flatMap(({ attachment, path }) => {
    const folder = leftOut.length > 0 ? folders.find(({ id }) => id === attachment) : undefined;
    const location = folder && !history.attachments.has(folder.id) && locationOf(folder, path);
    return location && leftOut.some((other) => asFolder(location).startsWith(other)) ? path : [];
  });
}
