import { counted } from '../../core/util';
import type { GrepQuery } from '../../core/ports';
import { showName } from '../../core/retrieval/excerpts';
import { safeCut } from '../../core/retrieval/text';
import type { Pause } from '../../files/pause';
import { filesAt, noSuchPath, type VisibleFile } from './files';
import { PAGE_ROWS, pageOf, type Page, type Row } from './page';
import { parsePattern } from './pattern';
import { searchFiles, type MatchingLine } from './search-files';

const ROW_WIDTH = 200;
/** How much of a long line is shown before its match. */
const LEAD = 60;

export async function grep(all: VisibleFile[], query: GrepQuery, pause: Pause): Promise<Page> {
  const { path = '', exclude, countBy, offset = 0 } = query;
  const pattern = parsePattern(query.pattern, query.ignoreCase);
  const excluded = new Set(exclude ? filesAt(all, exclude).map(identityOf) : []);
  const chosen = filesAt(all, path);
  if (chosen.length === 0) throw noSuchPath(path);
  const files = chosen.filter((file) => file.content && !excluded.has(identityOf(file)));

  const search = await searchFiles(
    files,
    pattern,
    { offset, limit: countBy ? 0 : PAGE_ROWS, countsMatches: countBy === 'match' },
    pause,
  );
  const byFile = [...search.linesByFile].sort(([, a], [, b]) => b - a);
  const summary = `${counted(search.total, 'matching line')} in ${counted(byFile.length, 'file')}, of ${counted(files.length, 'file')} searched.`;
  if (countBy === 'file')
    return pageOf(summary, byFile, offset, ([file, lines]) => ({
      text: `${showName(file.path)}: ${lines}\n`,
      file,
    }));
  if (countBy === 'match') {
    const counts = [...search.matches].sort(([, a], [, b]) => b.times - a.times);
    const matches = counts.reduce((sum, [, { times }]) => sum + times, 0);
    const heading = `${summary} ${counted(matches, 'match', 'matches')}, ${counted(counts.length, 'different text')}:`;
    return pageOf(heading, counts, offset, ([text, { times, file }]) => ({
      text: `${times} ${JSON.stringify(text.slice(0, safeCut(text, ROW_WIDTH)))}\n`,
      file,
    }));
  }
  return { heading: summary, rows: search.lines.map(rowOf), offset, total: search.total };
}

function identityOf({ location, path }: VisibleFile): string {
  return location ?? path;
}

export function rowOf({ file, line, column, text }: MatchingLine): Row {
  // A selection's name ends with its lines.
  const path = file.content?.firstLine ? file.path.replace(/:\d+(-\d+)?( \(\d+\))?$/, '') : file.path;
  return { text: `${showName(path)}:${line}: ${clip(text, column)}\n`, file };
}

/** The line without its indentation, or of a long one the part around `column`. */
function clip(line: string, column: number): string {
  const text = line.trim();
  if (text.length <= ROW_WIDTH) return text;
  const start = safeCut(line, Math.max(0, column - LEAD));
  const end = safeCut(line, start + ROW_WIDTH);
  return `${start > 0 ? `[column ${start + 1}] …` : ''}${line.slice(start, end).trim()}${end < line.length ? '…' : ''}`;
}
