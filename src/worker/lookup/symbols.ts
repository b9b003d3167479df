import { counted } from '../../core/util';
import type { FileLine, NamePlace, NameQuery, PlacesQuery } from '../../core/ports';
import { kindOf } from '../../core/retrieval/corpus';
import { definitionsIn } from '../../core/retrieval/definitions';
import type { Pause } from '../../files/pause';
import { filesAt, distinctFiles, type VisibleFile } from './files';
import { rowOf } from './grep';
import { PAGE_ROWS, pageOf, type Page, type Row } from './page';
import { wordPattern } from './pattern';
import { skipLines } from './read';
import { searchFiles, type MatchingLine } from './search-files';

/** A name with more uses than this is too common to be told apart by their look. */
const MOST_USES = 20_000;
const MOST_PLACES = 8;

function defines({ text }: MatchingLine, name: string): boolean {
  return definitionsIn(`${text}\n`).some((definition) => definition.name === name);
}

/** The lines that hold a name: first those that look like its definition, and source before tests and prose. */
export async function findName(all: VisibleFile[], query: NameQuery, pause: Pause): Promise<NamePlace[]> {
  const { name, path = '', line } = query;
  const search = await searchFiles(filesAt(all, path), wordPattern(name), { limit: MOST_USES }, pause);
  const others = new Set([...search.linesByFile.keys()].filter((file) => !isSource(file)));
  const ranked = search.lines.map((use) => {
    const isDefinition = defines(use, name);
    const rank = line ? Math.abs(use.line - line) : Number(!isDefinition) * 2 + Number(others.has(use.file));
    return { use, isDefinition, rank };
  });
  return ranked
    .sort((a, b) => a.rank - b.rank)
    .flatMap(({ use: { file, line, column }, isDefinition }) =>
      file.location ? { location: file.location, line, column, isDefinition } : [],
    )
    .slice(0, MOST_PLACES);
}

function isSource({ path, content }: VisibleFile): boolean {
  return kindOf({ path, text: content?.text ?? '' }) === 'source';
}

/**
 * Rows for the places that a language service gave. Their text comes from the snapshot, so it is masked, and
 * a place in a hidden file is only counted.
 */
export async function describePlaces(all: VisibleFile[], query: PlacesQuery, pause: Pause): Promise<Page> {
  const { name, places, find, byText, offset = 0 } = query;
  const files = distinctFiles(all);
  const listsUses = byText && places.length === 0;
  const uses = await searchFiles(
    files,
    wordPattern(name),
    { offset, limit: listsUses ? PAGE_ROWS : 0 },
    pause,
  );
  const total = counted(uses.total, 'line');
  if (listsUses) {
    const heading = `No language service knows ${name}. The word stands in ${total}:`;
    return { heading, rows: uses.lines.map(rowOf), offset, total: uses.total };
  }
  const byLocation = new Map(files.map((file) => [file.location, file]));
  const distinct = [...new Map(places.map((place) => [`${place.line} ${place.location}`, place])).values()];
  const visible = distinct
    .filter(({ location }) => byLocation.get(location)?.content)
    .sort((a, b) => a.location.localeCompare(b.location) || a.line - b.line);
  const hidden = distinct.length - visible.length;
  const found = counted(visible.length, 'line');
  const heading =
    (byText
      ? `No language service knows ${name}. It seems to be defined in ${found}`
      : `The language service found ${found} with ${find === 'definition' ? 'a definition of' : 'a reference to'} ${name}`) +
    (hidden > 0 ? `, and ${hidden} in files that you may not see` : '') +
    `. The word stands in ${total} in all, which grep lists.`;
  return pageOf(heading, visible, offset, (place) => rowAt(byLocation.get(place.location)!, place, name));
}

function rowAt(file: VisibleFile, { line }: FileLine, name: string): Row {
  const { text: whole, firstLine = 1 } = file.content!;
  const start = line < firstLine ? whole.length : skipLines(whole, 0, line - firstLine);
  const text = whole.slice(start, skipLines(whole, start, 1));
  return rowOf({ file, line, column: Math.max(0, text.indexOf(name)), text });
}
