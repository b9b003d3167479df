import Papa from 'papaparse';
import { typeOfCell } from './cells';

const DELIMITERS = [',', ';', '\t', '|'];
const SAMPLE_LENGTH = 200_000;
const SAMPLE_ROWS = 200;
const MAX_TITLE_ROWS = 30;
const MISSING = /^(?:n\/?a|nan|null|none|#.*|\?)$/i;

/** How a table is written. */
export interface Layout {
  delimiter: string;
  /** The rows above the header, such as a title. Empty rows are not counted, here or anywhere. */
  titles: string[][];
  /** Undefined if the first row is data already. */
  header: string[] | undefined;
  /** A second row of the header. */
  units: string[] | undefined;
  width: number;
  /** A point (0), where commas part the cells, unless the numbers show otherwise. */
  decimalMark: 0 | undefined;
}

export const isEmptyRow = (row: string[]): boolean => row.every((cell) => cell.trim() === '');

const filled = (row: string[]) => row.filter((cell) => cell.trim() !== '').length;

/** From the start of a table. Undefined if it has no rows. */
export function layoutOf(text: string, known?: string): Layout | undefined {
  const sample = text.slice(0, text.indexOf('\n', SAMPLE_LENGTH) + 1 || text.length);
  const declared = known ?? /^"?sep=(.)"?\n/i.exec(sample)?.[1];
  const [best] = (declared ? [declared] : DELIMITERS)
    .map((delimiter) => trialOf(sample, delimiter))
    .sort((a, b) => b.score - a.score);
  const { delimiter, rows, width } = best!;
  if (rows.length === 0) return undefined;

  const start = headerRow(rows, width);
  const [first, ...body] = rows.slice(start);
  const header = isHeader(first!, body) ? first : undefined;
  const [second, ...rest] = body;
  return {
    delimiter,
    titles: rows.slice(0, start),
    header,
    units: header && second && isUnitsRow(second, rest) ? second : undefined,
    width: Math.max(width, header?.length ?? 0),
    decimalMark: delimiter === ',' && width > 1 ? 0 : undefined,
  };
}

/** Papa Parse guesses from ten rows, which a title or decimal commas mislead. */
function trialOf(sample: string, delimiter: string) {
  const { data, errors } = Papa.parse<string[]>(sample, { delimiter, newline: '\n', preview: SAMPLE_ROWS });
  const rows = data.filter((row) => !isEmptyRow(row) && !/^sep=/i.test(row[0]!));
  const counts = new Map<number, number>();
  for (const { length } of rows) counts.set(length, (counts.get(length) ?? 0) + 1);
  const [width = 1, regular = 0] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [];
  // With the wrong delimiter, the right one is left inside most rows. Commas are also in numbers and prose.
  const leftInside = rows.filter((row) => row.some((cell) => /[;\t|]/.test(cell))).length;
  const hasHeader = rows.slice(0, MAX_TITLE_ROWS).some((row) => row.length === width && looksLikeNames(row));
  const score =
    width < 2
      ? 0.7
      : (regular - errors.length - leftInside / 20) / rows.length +
        (hasHeader ? 0.1 : 0) +
        Math.min(width, 20) / 1000;
  // One column of decimal commas splits into two of whole numbers, under a header that does not split.
  const isSplitNumber =
    delimiter === ',' &&
    width === 2 &&
    !hasHeader &&
    rows[0]!.length === 1 &&
    rows.slice(-20).every((row) => /^-?[\d.]+(?:,\d+)?$/.test(row.join()));
  return { delimiter, rows, width, score: isSplitNumber ? 0 : score };
}

function looksLikeNames(row: string[]): boolean {
  return row.filter((cell) => typeOfCell(cell.trim()) === 'text').length > row.length / 2;
}

/** A title is narrower than the table or, as a spreadsheet saves it, padded with empty cells. */
function headerRow(rows: string[][], width: number): number {
  const top = rows.slice(0, MAX_TITLE_ROWS);
  const fullest = Math.min(width, Math.max(...top.map(filled)));
  const start = Math.max(
    0,
    top.findIndex((row) => !row[0]!.startsWith('# ') && filled(row) > fullest / 2),
  );
  // A line such as "Exported,2024-03-01" may fill most of a narrow table, but has a row of nothing but names below.
  const names = top.findIndex(
    (row, at) =>
      at >= start &&
      filled(row) >= fullest &&
      row.every((cell) => ['text', 'empty'].includes(typeOfCell(cell.trim()))),
  );
  const isBetter =
    names > start &&
    names - start <= 5 &&
    top.slice(start, names).every((row) => filled(row) < fullest) &&
    hasOtherTypes(top[names]!, rows.slice(names + 1));
  return isBetter ? names : start;
}

function typedColumns(first: string[], body: string[][]): { cell: string; type: string }[] {
  return first.flatMap((cell, column) => {
    const types = body.map((row) => typeOfCell(row[column]?.trim() ?? '')).filter((type) => type !== 'empty');
    const typed = types.filter((type) => type !== 'text');
    return typed.length > types.length / 2 ? [{ cell: cell.trim(), type: typed[0]! }] : [];
  });
}

/** It has words above the numbers, and nothing above the words. */
function isUnitsRow(row: string[], body: string[][]): boolean {
  const typed = typedColumns(row, body).filter(({ cell }) => cell !== '');
  return (
    typed.length === filled(row) &&
    typed.every(({ cell }) => typeOfCell(cell) === 'text' && !MISSING.test(cell))
  );
}

function hasOtherTypes(first: string[], body: string[][]): boolean {
  return typedColumns(first, body).some(({ cell, type }) => ![type, 'empty'].includes(typeOfCell(cell)));
}

/** A header has names above numbers or dates. Where no column tells, it has names that the column does not repeat. */
function isHeader(first: string[], body: string[][]): boolean {
  if (hasOtherTypes(first, body)) return true;
  const typed = typedColumns(first, body).filter(({ cell }) => cell !== '');
  const areYears = typed.length > 1 && typed.every(({ cell }) => /^(?:19|20)\d\d$/.test(cell));
  if (typed.length > 0 && !areYears) return false;
  return !first.some((cell, column) => cell !== '' && body.filter((row) => row[column] === cell).length > 1);
}
