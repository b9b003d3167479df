import type { Excerpt } from '../types';
import { counted, formatCount } from '../util';
import { folderOf, type TextFile } from './corpus';
import { definitionsIn } from './definitions';
import { framed, originOf, showName, startOf } from './excerpts';
import type { CorpusFile } from './search-corpus';
import { advance, fittingStart, safeCut, type Count } from './text';

const NAMES_IN_FOLDER = 60;
/** Enough to outline any file that a person wrote. */
const OUTLINED_CHARACTERS = 300_000;
const OUTLINE_WIDTH = 100;
const OUTLINE_TOKENS = { least: 40, most: 400 };
/** Files that define nothing have no outline, and a folder may hold nothing else. */
const MAX_OUTLINES_TRIED = 300;

interface MappedFile {
  file: Pick<TextFile, 'attachment' | 'path'>;
  folder: string;
}

interface Folder {
  path: string;
  parent: Folder | undefined;
  depth: number;
  /** The files directly in it, the most relevant first. */
  names: string[];
  /** How many files it holds at any depth. */
  total: number;
}

/** Every folder, in the order of its most relevant file. */
function foldersOf(files: MappedFile[]): Folder[] {
  const folders = new Map<string, Folder>();
  const folderAt = (path: string): Folder => {
    let folder = folders.get(path);
    if (!folder) {
      const above = folderOf(path.slice(0, -1));
      const parent = above ? folderAt(above) : undefined;
      folder = { path, parent, depth: parent ? parent.depth + 1 : 0, names: [], total: 0 };
      folders.set(path, folder);
    }
    return folder;
  };
  for (const { file, folder } of files) {
    const home = folderAt(folder);
    home.names.push(file.path.slice(folder.length));
    for (let holder: Folder | undefined = home; holder; holder = holder.parent) holder.total++;
  }
  return [...folders.values()];
}

function briefLine({ path, total }: Folder): string {
  return `${showName(path)} (${counted(total, 'file')})\n`;
}

function fullLine({ path, names }: Folder): string {
  const shown = names.slice(0, NAMES_IN_FOLDER).sort().map(showName).join(', ');
  const more = names.length - NAMES_IN_FOLDER;
  return `${showName(path)}: ${shown}${more > 0 ? ` and ${formatCount(more)} more` : ''}\n`;
}

/**
 * The tree of one attachment, whose files come most relevant first. Half of the room names folders from the
 * top down, and the rest lists the files of the folders that matter most.
 */
export function mapExcerpt(files: MappedFile[], room: number, count: Count): Excerpt | undefined {
  const all = foldersOf(files);
  // The folders above the innermost one with all the files may hold more, which was not attached.
  const top = all.findLast(({ total }) => total === files.length) ?? all[0]!;
  const folders = all.filter(({ depth }) => depth >= top.depth);
  const label = all[0]!.path.slice(0, -1);
  const heading = `Map of ${showName(top.path.slice(0, -1))} (${counted(files.length, 'file')})`;

  const lines = new Map<Folder, string>();
  const listed: string[] = [];
  let used = count(framed(heading, ''));
  const show = (folder: Folder, line: string, limit: number) => {
    const cost = count(line) - count(lines.get(folder) ?? '');
    if (used + cost > limit) return false;
    used += cost;
    lines.set(folder, line);
    return true;
  };
  for (const folder of folders.toSorted((a, b) => a.depth - b.depth || b.total - a.total)) {
    if (!show(folder, briefLine(folder), room / 2)) break;
  }
  let misses = 0;
  for (const folder of folders) {
    if (folder.names.length === 0) continue;
    if (show(folder, fullLine(folder), room))
      listed.push(...folder.names.slice(0, NAMES_IN_FOLDER).map((name) => folder.path + name));
    else if (++misses > 10) break;
  }

  const body = [...lines].sort(([a], [b]) => (a.path < b.path ? -1 : 1)).map(([, line]) => line);
  const text = framed(heading, body.join(''));
  const tokens = count(text);
  if (body.length === 0 || tokens > room) return undefined;
  const names = [...Array.from(lines.keys(), ({ path }) => path), ...listed];
  return { attachment: files[0]!.file.attachment, path: label, hash: '', form: 'map', text, tokens, names };
}

/** A map of each attachment that has several files. `files` come most relevant first. */
export function mapExcerpts(files: CorpusFile[], room: number, count: Count): Excerpt[] {
  const trees = new Set(files.filter(({ isAlone }) => !isAlone).map(({ file }) => file.attachment));
  return [...trees].flatMap((tree) => {
    const own = files.filter(({ file }) => file.attachment === tree);
    return mapExcerpt(own, room / trees.size, count) ?? [];
  });
}

/** The lines that define something, each after its number. If not all fit, the outermost are kept. */
function outlineExcerpt(file: TextFile, room: number, count: Count): Excerpt | undefined {
  const source = file.text.slice(0, OUTLINED_CHARACTERS);
  const starts = /\.(?:md|mdx|markdown)$/i.test(file.path)
    ? Array.from(source.matchAll(/^#{1,4} \S/gm), (match) => match.index)
    : definitionsIn(source).map((definition) => definition.start);
  let position = startOf(file);
  const lines = starts.map((start) => {
    position = advance(source, position, start);
    const line = file.text.slice(start, safeCut(file.text, start + OUTLINE_WIDTH)).split(/[\r\n]/, 1)[0]!;
    return { number: position.line, depth: line.search(/\S/), text: `${position.line} ${line.trimEnd()}\n` };
  });
  lines.sort((a, b) => a.depth - b.depth);

  const outlineOf = (kept: string) => {
    const shown = lines.slice(0, kept.split('\n').length - 1).sort((a, b) => a.number - b.number);
    const heading = `Outline of ${showName(file.path)}${shown.length < lines.length ? ' (in part)' : ''}`;
    return framed(heading, shown.map((line) => line.text).join(''));
  };
  const all = lines.map((line) => line.text).join('');
  const kept = all.slice(
    0,
    fittingStart(all, room, (start) => count(outlineOf(start))),
  );
  if (!kept.includes('\n')) return undefined;
  const text = outlineOf(kept);
  return { ...originOf(file), form: 'outline', text, tokens: count(text) };
}

/** Outlines of as many of the files as fit, from the first on. */
export function outlineExcerpts(files: CorpusFile[], room: number, count: Count): Excerpt[] {
  const outlines: Excerpt[] = [];
  let left = room;
  for (const { file } of files.slice(0, MAX_OUTLINES_TRIED)) {
    if (left < OUTLINE_TOKENS.least) break;
    const outline = outlineExcerpt(file, Math.min(left, OUTLINE_TOKENS.most), count);
    if (!outline) continue;
    outlines.push(outline);
    left -= outline.tokens;
  }
  return outlines;
}
