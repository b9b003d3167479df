import picomatch from 'picomatch';
import type { Snapshot } from '../../files/snapshot';
import type { SnapshotFile } from '../../files/snapshot-file';
import type { StreamedFile } from '../../files/streamed-file';
import { LookupError } from './lookup-error';
import { runWithin } from './time-limit';

// Paths from the model are only ever compared with those of a snapshot, and never opened. That is what keeps
// its tools inside what it may see, and behind the same rules and masking.

/** A file that the model's tools can reach. */
export interface VisibleFile {
  attachment: string;
  /** As the model is shown it. */
  path: string;
  /** Its absolute path, if it has one. */
  location: string | undefined;
  tokens: number;
  /** Masked, and missing for an image or a scan. */
  content?: { text: string; firstLine?: number } & Partial<Pick<SnapshotFile, 'readFullText' | 'hash'>>;
  /** Set for a file that is too large to hold, whose `content` is empty. */
  streamed?: StreamedFile;
}

const LONGEST_GLOB = 4000;
const GLOB_LIMIT_MS = 2000;

/** Whatever `normalise` might change. Nearly all of a large folder's paths have none of it. */
const IRREGULAR = /[^ -~]|\\|(?:^|\/)\.?(?:\/|$)/;

/** Models write paths with either slash, and macOS stores names decomposed. */
export function normalise(path: string): string {
  if (!IRREGULAR.test(path)) return path;
  const names = path.normalize().split(/[\\/]/);
  return names.filter((name) => name !== '' && name !== '.').join('/');
}

export function allFiles(snapshots: Snapshot[]): VisibleFile[] {
  return snapshots.flatMap(({ attachment, files, streamed, media, mediaTexts, locations }) => {
    const visible = (
      { path, tokens }: { path: string; tokens: number },
      content: VisibleFile['content'],
    ) => ({
      attachment,
      path,
      location: locations.get(path),
      tokens,
      content,
    });
    return [
      ...files.map((file) => visible(file, file)),
      ...streamed.map((file) => ({ ...visible(file, { text: '' }), streamed: file })),
      ...media.map((excerpt) =>
        visible(
          excerpt,
          mediaTexts.find(({ path }) => path === excerpt.path),
        ),
      ),
    ];
  });
}

function isSelection({ content }: VisibleFile): boolean {
  return content?.firstLine !== undefined;
}

/** A file counts once, though it is attached by itself, in its folder and as a selection. */
export function distinctFiles(files: VisibleFile[]): VisibleFile[] {
  const whole = new Map<string, VisibleFile>();
  for (const file of files)
    if (file.location && !isSelection(file) && !whole.has(file.location)) whole.set(file.location, file);
  return files.filter((file) => !file.location || (whole.get(file.location) ?? file) === file);
}

/** The path without its first name, which is that of the attached folder. */
function belowRoot(path: string): string {
  return path.slice(path.indexOf('/') + 1);
}

/** The first reading of a path that fits any file: as shown or absolute, from a folder's root, or an end. */
function filesMatching(
  files: VisibleFile[],
  fits: (path: string) => boolean,
  fitsEnd: (path: string) => boolean,
) {
  const readings: ((file: VisibleFile) => boolean)[] = [
    ({ path }) => fits(normalise(path)),
    ({ path }) => fits(belowRoot(normalise(path))),
    ({ location }) => location !== undefined && fits(normalise(location.replace(/^\//, ''))),
    ({ path }) => fitsEnd(normalise(path)),
  ];
  for (const reading of readings) {
    const found = files.filter(reading);
    if (found.length > 0) return distinctFiles(found);
  }
  return [];
}

/** The files that a path could name. More than one means that it is ambiguous. */
export function filesNamed(files: VisibleFile[], path: string): VisibleFile[] {
  const shown = files.find((file) => file.path === path);
  if (shown) return [shown];
  const wanted = normalise(path);
  return filesMatching(
    files,
    (candidate) => candidate === wanted,
    (candidate) => candidate.endsWith(`/${wanted}`),
  );
}

/** The files at any depth of a folder. The empty path stands for all. */
export function filesInFolder(files: VisibleFile[], path: string): VisibleFile[] {
  const wanted = normalise(path);
  if (wanted === '') return distinctFiles(files);
  return filesMatching(
    files,
    (candidate) => candidate.startsWith(`${wanted}/`),
    (candidate) => candidate.includes(`/${wanted}/`),
  );
}

/** As in a .gitignore file, a glob with no slash matches at any depth. */
function filesInGlob(files: VisibleFile[], glob: string): VisibleFile[] {
  if (glob.length > LONGEST_GLOB) throw new LookupError('That path is too long.');
  const wanted = normalise(glob);
  let found: VisibleFile[] = [];
  const hasEnded = runWithin(GLOB_LIMIT_MS, () => {
    const matcher = (pattern: string) => picomatch(pattern, { dot: true, nonegate: true });
    const anywhere = matcher(`**/${wanted}`);
    const rooted = wanted.includes('/') ? matcher(wanted) : anywhere;
    found = filesMatching(
      files,
      (path) => rooted(path),
      (path) => anywhere(path),
    );
  });
  if (!hasEnded) throw new LookupError('That glob takes too long. Simplify it.');
  return found;
}

/** The files of a path filter, which is a file, a folder or a glob. Names such as `[id].tsx` are no globs. */
export function filesAt(files: VisibleFile[], filter: string): VisibleFile[] {
  const inFolder = filesInFolder(files, filter);
  if (inFolder.length > 0) return inFolder;
  const named = filesNamed(files, filter);
  return named.length > 0 ? named : filesInGlob(files, filter);
}

export function noSuchPath(path: string): LookupError {
  return new LookupError(
    `Nothing that you may see is at ${JSON.stringify(path)}. Ignored, secret and binary files are hidden. Use list to see what there is.`,
  );
}
