import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { ProjectFiles, ProjectQuery, ReadOptions } from '../core/ports';
import { folderOf, introductionScore, kindOf } from '../core/retrieval/corpus';
import { showName } from '../core/retrieval/excerpts';
import { mapExcerpt } from '../core/retrieval/overview';
import { countNewlines, type Count } from '../core/retrieval/text';
import type { Attachment, EditorView, Excerpt } from '../core/types';
import { hashOf } from '../files/hash';
import { hiddenCheck } from '../files/hidden';
import { maskSecrets } from '../files/mask';
import { pathFilter } from '../files/path-filter';
import { pathWithin, realPathWithin } from '../files/path-within';
import type { Pause } from '../files/pause';
import { listSource } from '../files/read';
import { read, skipLines } from './lookup/read';

/** A file this short goes whole, which saves the model a step. */
const WHOLE_FILE_TOKENS = 2000;
/** The most for the visible lines, and for a selection that reaches beyond them. */
const PASSAGE_TOKENS = 4000;
/** No token is this long on average, so a longer text need not be counted. */
const CHARACTERS_A_TOKEN = 10;
/** The meter asks again at every keystroke, so a larger file is named and not read. */
const LARGEST_BYTES = 2_000_000;
const QUOTED_SELECTION = 200;
const WORTH_OF_KIND = { source: 1, prose: 0.3, test: 0.2, generated: 0.01 };

type Origin = Pick<Excerpt, 'attachment' | 'path'>;

function rootOf({ source }: Attachment): string {
  return source.kind === 'path' ? source.path : '';
}

function noteOf(origin: Origin, form: Excerpt['form'], hash: string, words: string, count: Count): Excerpt {
  const text = `[${words}]\n`;
  return { attachment: origin.attachment, path: origin.path, form, hash, text, tokens: count(text) };
}

export async function mapFolder(
  { id: attachment, label, source }: Attachment,
  options: ReadOptions,
  room: number,
  count: Count,
  pause: Pause,
): Promise<Excerpt> {
  // A workspace past the limits still has an open file to show.
  const listing = await listSource(source, options, pause).catch(() => undefined);
  const files = (listing?.kind === 'folder' ? listing.files : [])
    .map((file) => `${label}/${file.path}`)
    .map((path) => ({
      file: { attachment, path },
      folder: folderOf(path),
      worth: introductionScore(path) * WORTH_OF_KIND[kindOf({ path, text: '' })],
    }))
    .sort((a, b) => b.worth - a.worth);
  const map = files.length > 0 ? mapExcerpt(files, room, count) : undefined;
  if (!map) {
    const words = `The workspace folder ${showName(label)} ${listing ? `has ${files.length} files` : 'cannot be listed'}.`;
    return noteOf({ attachment, path: label }, 'map', '', words, count);
  }
  const heading = '[The user’s workspace. Use the tools to look at what is not shown.]\n';
  return { ...map, text: heading + map.text, tokens: count(heading) + map.tokens };
}

/** The files of a workspace at one moment, behind the rules that a walk of it applies. */
class Workspace {
  private readonly roots;

  constructor(
    folders: Attachment[],
    private readonly options: ReadOptions,
    private readonly pause: Pause,
  ) {
    this.roots = folders.map((folder) => ({
      folder,
      reasonToHide: hiddenCheck(rootOf(folder), options.exclude),
      filter: pathFilter(rootOf(folder), folder.source.kind === 'path' ? folder.source : {}),
    }));
  }

  originOf(location: string): Origin | undefined {
    for (const { folder } of this.roots) {
      const within = pathWithin(rootOf(folder), location);
      if (within) return { attachment: folder.id, path: `${folder.label}/${within}` };
    }
    return undefined;
  }

  /** Undefined for a hidden file. */
  locationOf({ attachment, path }: Origin): string | undefined {
    const root = this.roots.find(({ folder }) => folder.id === attachment);
    if (!root) return undefined;
    const within = path.slice(root.folder.label.length + 1).replace(/\/$/, '');
    const location = join(rootOf(root.folder), within);
    if (within && !root.filter.keepsFile(within)) return undefined;
    const leadsOut = existsSync(location) && realPathWithin(rootOf(root.folder), location) === undefined;
    return leadsOut || root.reasonToHide(location) ? undefined : location;
  }

  isLarge(origin: Origin): boolean {
    const location = this.locationOf(origin);
    return (
      location !== undefined && (statSync(location, { throwIfNoEntry: false })?.size ?? 0) > LARGEST_BYTES
    );
  }

  /** Undefined for a file that is hidden, gone or no text. */
  async maskedText(origin: Origin): Promise<string | undefined> {
    const path = this.locationOf(origin);
    if (!path) return undefined;
    const body = await listSource({ kind: 'path', path }, this.options, this.pause)
      .then((listing) => (listing.kind === 'file' ? listing.file.read() : undefined))
      .catch(() => this.pause());
    return body?.kind === 'text' ? (await maskSecrets(body.text, path, this.pause)).text : undefined;
  }
}

export async function readProject(
  { folders, view, sent }: ProjectQuery,
  options: ReadOptions,
  count: Count,
  pause: Pause,
): Promise<ProjectFiles> {
  const workspace = new Workspace(folders, options, pause);
  const origin = view && workspace.originOf(view.path);
  const shown = view && origin && (await showView(view, origin, workspace, count));
  const nowhere = { attachment: folders[0]?.id ?? '', path: folders[0]?.label ?? '' };
  return {
    view: shown ?? [noteOf(nowhere, 'view', '', 'The user’s editor shows no file that you may see.', count)],
    changed: await changesSince(sent, workspace, count),
  };
}

async function showView(
  view: EditorView,
  origin: Origin,
  workspace: Workspace,
  count: Count,
): Promise<ProjectFiles['view'] | undefined> {
  if (workspace.isLarge(origin)) {
    const words = `The user’s editor shows lines ${view.visible.join('-')} of ${showName(origin.path)}.`;
    return [noteOf(origin, 'view', '', words, count)];
  }
  const text = await workspace.maskedText(origin);
  return text === undefined ? undefined : excerptsOfView(view, origin, text, count);
}

/** A hidden file gets no note, which would give away its name. */
async function changesSince(
  sent: ProjectQuery['sent'],
  workspace: Workspace,
  count: Count,
): Promise<Excerpt[]> {
  const notes: Excerpt[] = [];
  for (const version of new Map(sent.map((each) => [each.path, each])).values()) {
    if (!workspace.locationOf(version) || workspace.isLarge(version)) continue;
    const text = await workspace.maskedText(version);
    if (text !== undefined && hashOf(text) === version.hash) continue;
    const words = `${showName(version.path)} ${text === undefined ? 'is gone' : 'has changed'} since you saw it.`;
    notes.push(noteOf(version, 'removed', version.hash, words, count));
  }
  return notes;
}

function excerptsOfView(view: EditorView, origin: Origin, text: string, count: Count): ProjectFiles['view'] {
  const { visible, cursor, selection } = view;
  const hash = hashOf(text);
  const file = { ...origin, location: view.path, tokens: 0, content: { text } };
  const passageOf = (lines: [number, number]): Excerpt => {
    const query = { kind: 'read', path: origin.path, fromLine: lines[0], toLine: lines[1] } as const;
    const { output: passage, range } = read(file, query, PASSAGE_TOKENS, count);
    return { ...origin, form: 'passage', hash, lines, range, text: passage, tokens: count(passage) };
  };

  const isShort = text.length < WHOLE_FILE_TOKENS * CHARACTERS_A_TOKEN && count(text) <= WHOLE_FILE_TOKENS;
  const shown: [number, number] = isShort ? [1, countNewlines(text) + 1] : visible;
  const selected = selection?.lines;
  const beyond = selected && !covers(shown, selected) ? [selected] : [];
  const ranges = selected && covers(selected, shown) ? [selected] : [...beyond, shown];
  const place = selected ? `${describeSelection(selection, text)} selected` : `the cursor in line ${cursor}`;
  const words = `The user’s editor shows ${showName(origin.path)}, with ${place}.`;
  return [noteOf(origin, 'view', '', words, count), ...ranges.map(passageOf)];
}

function covers(outer: [number, number], inner: [number, number]): boolean {
  return outer[0] <= inner[0] && inner[1] <= outer[1];
}

/** The words of a line with a mask are not quoted, since its columns have moved. */
function describeSelection(
  { lines: [first, last], columns }: NonNullable<EditorView['selection']>,
  text: string,
): string {
  if (last > first) return `lines ${first}-${last}`;
  const line = text.slice(skipLines(text, 0, first - 1), skipLines(text, 0, first));
  const words = columns && !line.includes('[masked]') ? line.slice(...columns) : '';
  return words && words.length <= QUOTED_SELECTION
    ? `${JSON.stringify(words)} in line ${first}`
    : `line ${first}`;
}
