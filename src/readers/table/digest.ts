import { setImmediate } from 'node:timers/promises';
import type { Digest } from '../reader';
import { COMMONEST } from './column';
import { Table, type TableDetail } from './table';

const MOST_COLUMNS = 400;

/** The rows of a CSV or TSV file, and each column's type, empty cells, range and commonest values. */
export async function digestTable(blocks: () => AsyncIterable<string>): Promise<Digest | undefined> {
  const table = await Table.read(blocks);
  return table && fitting((detail) => table.describe(detail));
}

/** The same for each sheet of a workbook, whose text is held in memory, and is in the form that its reader gives it. */
export async function digestWorkbook(blocks: () => AsyncIterable<string>): Promise<Digest> {
  const sheets: { heading: string; pieces: string[] }[] = [];
  for await (const block of blocks()) {
    for (const [at, piece] of block.split(/^(\[Sheet ".*\]\n)/m).entries()) {
      if (at % 2 === 1) sheets.push({ heading: piece, pieces: [] });
      else if (piece) sheets.at(-1)?.pieces.push(piece);
    }
  }
  const tables: { heading: string; table: Table | undefined }[] = [];
  for (const { heading, pieces } of sheets) {
    async function* ownBlocks() {
      // A sheet may begin a few rows before the end of a block, and its layout is judged by its first one.
      yield pieces.slice(0, 2).join('');
      for (const piece of pieces.slice(2)) yield await setImmediate(piece);
    }
    tables.push({ heading, table: await Table.read(ownBlocks, ',') });
  }
  return fitting((detail) =>
    tables.map(({ heading, table }) => heading + (table?.describe(detail) ?? 'Empty.\n')).join(''),
  );
}

/** Gives up sample rows first, then values, and then the last columns. */
function fitting(describe: (detail: TableDetail) => string): Digest {
  const details: TableDetail[] = [
    { values: COMMONEST, rows: Infinity, columns: MOST_COLUMNS },
    { values: COMMONEST, rows: 3, columns: MOST_COLUMNS },
    { values: 2, rows: 1, columns: MOST_COLUMNS },
    ...[MOST_COLUMNS, 200, 100, 50, 25, 10, 0].map((columns) => ({ values: 0, rows: 0, columns })),
  ];
  return (room, count) => {
    for (const detail of details) {
      const text = describe(detail);
      if (count(text) <= room) return text;
    }
    return '';
  };
}
