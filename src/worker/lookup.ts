import type { Library } from '../core/ports';
import { showName } from '../core/retrieval/excerpts';
import { readFile } from '../core/retrieval/reading';
import { abridge, type Count } from '../core/retrieval/text';
import { formatCount } from '../core/util';
import type { Snapshot } from '../files/snapshot';

// Paths from the model are only ever compared with those of a snapshot, and never opened. That is what keeps
// its tools inside what is attached, and behind the same rules and masking.

/** Whatever `normalise` might change. Nearly all of a large folder's paths have none of it. */
const IRREGULAR = /[^ -~]|\\|(?:^|\/)\.?(?:\/|$)/;

/** Models write paths with either slash, and macOS stores names decomposed. */
function normalise(path: string): string {
  if (!IRREGULAR.test(path)) return path;
  const names = path.normalize().split(/[\\/]/);
  return names.filter((name) => name !== '' && name !== '.').join('/');
}

/** The items that go by this path, or else those whose paths end with it. */
function itemsAt<T>(items: T[], wanted: string, pathsOf: (item: T) => (string | undefined)[]): T[] {
  const having = (matches: (path: string) => boolean) =>
    items.filter((item) => pathsOf(item).some((path) => path && matches(normalise(path))));
  const exact = having((path) => path === wanted);
  return exact.length > 0 ? exact : having((path) => path.endsWith(`/${wanted}`));
}

function filesOf(snapshots: Snapshot[]) {
  return snapshots.flatMap(({ files, media, locations }) =>
    [...files, ...media].map((file) => ({ file, location: locations.get(file.path) })),
  );
}

/** A file that is attached twice, by itself and in its folder, is still one file. */
function findFile(snapshots: Snapshot[], path: string) {
  const wanted = normalise(path);
  const all = filesOf(snapshots);
  const shown = all.find(({ file }) => file.path === path);
  const namesOf = ({ file, location }: (typeof all)[number]) => [file.path, location?.replace(/^\//, '')];
  const found = shown ? [shown] : itemsAt(all, wanted, namesOf);
  const distinct = new Set(found.map(({ file, location }) => location ?? file.path));
  return distinct.size === 1 ? found[0] : undefined;
}

export function locate(snapshots: Snapshot[], path: string): string | undefined {
  return findFile(snapshots, path)?.location;
}

export function read(
  snapshots: Snapshot[],
  target: Parameters<Library['read']>[1],
  room: number,
  count: Count,
): string | undefined {
  const file = findFile(snapshots, target.path)?.file;
  if (file && !('form' in file)) return readFile(file, target, room, count);
  const text = file
    ? `${showName(file.path)} is an image or a PDF, which this tool cannot return.\n`
    : listFolder(snapshots, normalise(target.path));
  return text && abridge(text, room, count).text;
}

/** What a folder holds directly, with the size of each item. The empty path lists the attachments. */
function listFolder(snapshots: Snapshot[], wanted: string): string | undefined {
  const files = filesOf(snapshots).map(({ file }) => ({ path: normalise(file.path), tokens: file.tokens }));
  const folders = new Set<string>();
  for (const { path } of files) {
    for (let above = parentOf(path); above && !folders.has(above); above = parentOf(above))
      folders.add(above);
  }
  const [folder, rival] = wanted ? itemsAt([...folders], wanted, (path) => [path]) : [''];
  if (folder === undefined || rival !== undefined) return undefined;

  const prefix = folder && `${folder}/`;
  const sizes = new Map<string, number>();
  for (const { path, tokens } of files) {
    if (!path.startsWith(prefix)) continue;
    const name = path.slice(prefix.length).replace(/\/.*/s, '/');
    sizes.set(name, (sizes.get(name) ?? 0) + tokens);
  }
  const lines = [...sizes].map(([name, tokens]) => `${showName(name)} (${formatCount(tokens)} tokens)\n`);
  return `${folder ? `Folder ${showName(prefix)}` : 'Attached:'}\n${lines.join('')}`;
}

function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}
