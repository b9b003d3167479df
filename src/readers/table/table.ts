import Papa from 'papaparse';
import { counted, formatCount } from '../../core/util';
import { detached, shortened } from '../strings';
import { Column, COMMONEST, type Conventions } from './column';
import { isEmptyRow, layoutOf, type Layout } from './layout';

/** How many distinct values are counted one by one: in a column, and in all columns together. */
const CAPACITY = { column: 200_000, table: 600_000, least: 50 };
/** A quoted cell that is longer than this was never closed. */
const MAX_CELL_LENGTH = 4_000_000;
/** Rows that are parsed a few at a time die young, which spares the garbage collector. */
const PARSED_AT_ONCE = 32_000;
const SPREAD_ROWS = 16;
const FIRST_ROWS = 3;
const SAMPLE_CELL_LENGTH = 80;
const TOTAL = /^(?:(?:grand )?totals?|sum|summe|gesamt)\b:?$|^(?:합계|合计|合計)$/i;

type Blocks = () => AsyncIterable<string>;

/** How much is said of a table. */
export interface TableDetail {
  values: number;
  rows: number;
  columns: number;
}

/** Most cells need no trimming, and asking costs less than trying. */
function trimmed(cell = ''): string {
  return cell === '' || (cell.charCodeAt(0) > 32 && cell.charCodeAt(cell.length - 1) > 32)
    ? cell
    : cell.trim();
}

/** The figures of one table, from every row of it. */
export class Table {
  private rows = 0;
  private raggedRows = 0;
  private brokenQuotes = 0;
  private totals: string[] | undefined;
  private readonly columns: Column[];
  private samples: { row: number; cells: string[] }[] = [];
  private sampleStep = 1;

  private constructor(private readonly layout: Layout) {
    const { header, width } = layout;
    const capacity = Math.max(CAPACITY.least, Math.min(CAPACITY.column, Math.floor(CAPACITY.table / width)));
    this.columns = Array.from({ length: width }, (_, at) => new Column(header?.[at]?.trim() ?? '', capacity));
  }

  /** Undefined if the text has no rows. */
  static async read(blocks: Blocks, delimiter?: string): Promise<Table | undefined> {
    const pass = blocks()[Symbol.asyncIterator]();
    const first = await pass.next();
    const layout = first.done ? undefined : layoutOf(first.value, delimiter);
    if (!layout) return undefined;
    const table = new Table(layout);
    async function* firstPass() {
      for (let next = first; !next.done; next = await pass.next()) yield next.value;
    }
    await table.forEachRow(firstPass(), (row) => table.add(row));
    for (const column of table.columns) column.end();

    const recounted = [...table.columns.entries()].filter(([, { values }]) => values.needsRecount(COMMONEST));
    if (recounted.length === 0) return table;
    await table.forEachRow(blocks(), (row) => {
      for (const [at, { values }] of recounted) values.recount(trimmed(row[at]));
    });
    return table;
  }

  /** Passes over the titles, the header and its repeats, empty rows, and a last row of totals. */
  private async forEachRow(blocks: AsyncIterable<string>, use: (row: string[]) => void): Promise<void> {
    const { delimiter, titles, header, units } = this.layout;
    const parser = new Papa.Parser({ delimiter, newline: '\n' });
    let toSkip = titles.length + (header ? 1 : 0) + (units ? 1 : 0);
    let held: string[] | undefined;
    this.brokenQuotes = 0;
    const parse = (text: string, isLast: boolean) => {
      const { data, errors, meta } = parser.parse(text, 0, !isLast) as Papa.ParseResult<string[]>;
      this.brokenQuotes += new Set(errors.flatMap(({ row = 0 }) => (row < data.length ? row : []))).size;
      for (const row of data) {
        if (
          (trimmed(row[0]) === '' && isEmptyRow(row)) ||
          (toSkip > 0 && (/^sep=/i.test(row[0]!) || toSkip--))
        )
          continue;
        if (row[0] === header?.[0] && header!.every((name, at) => name === row[at])) continue;
        if (held) use(held);
        held = row;
      }
      return text.slice(meta.cursor);
    };
    let rest = '';
    for await (const block of blocks) {
      for (let at = 0, step; at < block.length; at += step) {
        step = Math.max(PARSED_AT_ONCE, rest.length);
        rest = parse(rest + block.slice(at, at + step), false);
      }
      if (rest.length <= MAX_CELL_LENGTH) continue;
      this.brokenQuotes++;
      rest = rest.includes('\n') ? rest.replace('"', ' ') : '';
    }
    parse(rest, true);
    if (held && TOTAL.test(held.find((cell) => cell.trim())!.trim())) this.totals = held;
    else if (held) use(held);
  }

  private add(row: string[]): void {
    const { columns } = this;
    for (let at = 0; at < columns.length; at++) columns[at]!.add(trimmed(row[at]));
    if (row.length > columns.length && !isEmptyRow(row.slice(columns.length))) this.raggedRows++;
    if (++this.rows > FIRST_ROWS && this.rows % this.sampleStep !== 0) return;
    this.samples.push({
      row: this.rows,
      cells: row.map((cell) => detached(shortened(cell.trim(), SAMPLE_CELL_LENGTH))),
    });
    if (this.samples.length <= FIRST_ROWS + SPREAD_ROWS) return;
    // Halving keeps the samples evenly spread, however many rows follow.
    this.sampleStep *= 2;
    this.samples = this.samples.filter(({ row }) => row <= FIRST_ROWS || row % this.sampleStep === 0);
  }

  describe(detail: TableDetail): string {
    const { titles, header, units } = this.layout;
    // A spreadsheet saves the empty columns around a table too.
    const places = [...this.columns.keys()].filter(
      (at) => this.columns[at]!.name || !this.columns[at]!.isEmpty,
    );
    const shown = places.slice(0, detail.columns);
    const conventions = this.conventions();
    const asLine = (cells: string[]) => shortened(Papa.unparse([cells.filter((cell) => cell.trim())]), 200);
    const samples = this.samples
      .slice(0, detail.rows)
      .map(({ row, cells }) => [row, ...shown.map((at) => cells[at] ?? '')]);
    const nameOf = (at: number) => shortened(this.columns[at]!.name, SAMPLE_CELL_LENGTH);
    const lines = [
      `A table of ${counted(this.rows, 'row')}${header ? '' : ', with no header,'} and ${counted(places.length, 'column')}. All figures are exact, over every row.`,
      ...titles.slice(0, 5).map((title) => `Above the table: ${asLine(title)}`),
      units && `Below the header, and not counted as a row: ${asLine(units)}`,
      this.totals && `Left out as a row of totals: ${asLine(this.totals)}`,
      this.raggedRows > 0 &&
        `WARNING: ${counted(this.raggedRows, 'row has', 'rows have')} more cells than there are columns, so some values may be in the wrong ones.`,
      this.brokenQuotes > 0 &&
        `WARNING: ${counted(this.brokenQuotes, 'row has', 'rows have')} a quote that is not closed properly, which may have joined rows together.`,
      ...shown.map(
        (at, index) =>
          `${index + 1}. ${nameOf(at) ? JSON.stringify(nameOf(at)) : '(no name)'}: ${this.columns[at]!.describe(conventions, detail.values)}`,
      ),
      shown.length < places.length &&
        `[No room for ${formatCount(places.length - shown.length)} more columns.]`,
      samples.length > 0 &&
        `Sample rows, spread over the table:\n${Papa.unparse([['(row)', ...shown.map(nameOf)], ...samples], { newline: '\n' })}`,
    ];
    return `${lines.filter(Boolean).join('\n')}\n`;
  }

  /** What the columns that show their convention agree on settles it for those that do not. */
  private conventions(): Conventions {
    const agreed = (type: keyof Conventions) => {
      const shown = new Set(this.columns.flatMap((column) => column.evidenceFor(type) ?? []));
      return shown.size === 1 ? [...shown][0] : undefined;
    };
    return { number: agreed('number') ?? this.layout.decimalMark, date: agreed('date') };
  }
}
