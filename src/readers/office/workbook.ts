import { format, getFormatDateInfo, isDateFormat } from 'numfmt';
import { unpacksPastLimit } from '../bytes';
import { MAX_FILE_BYTES } from '../limits';
import type { Input, TextBody } from '../reader';
import { OfficeArchive, prefixed } from './archive';

const DAY = 'yyyy-mm-dd';
const CLOCK = 'hh:mm:ss';
const DURATION = '[h]:mm:ss';
/** The built-in formats that show a date or a time (ECMA-376, 18.8.30), those of East Asian locales included. */
const BUILT_IN_DATES: [first: number, last: number, pattern: string][] = [
  [14, 17, DAY],
  [18, 21, CLOCK],
  [22, 22, `${DAY} ${CLOCK}`],
  [27, 31, DAY],
  [32, 35, CLOCK],
  [36, 36, DAY],
  [45, 47, DURATION],
  [50, 58, DAY],
];
/** Days between Excel's two epochs. */
const DAYS_TO_1904 = 1462;
const MAX_COLUMNS = 16_384;

interface Workbook {
  strings: string[];
  /** For each cell style, the ISO pattern to show its number in, if that is a date or a time. */
  datePatterns: (string | undefined)[];
  is1904: boolean;
}

/** Each sheet of an Excel workbook as CSV, under a line that names it. A formula gives its last value. */
export async function readWorkbook(input: Input): Promise<TextBody> {
  const archive = await OfficeArchive.open(input);
  const main = await archive.mainPart('xl/workbook.xml');
  const related = await archive.relationshipsOf(main);
  const workbook: Workbook = { strings: [], datePatterns: [], is1904: false };
  const sheets: { heading: string; part: string }[] = [];
  await archive.parse(main, {
    open(name, attributes) {
      if (name === 'workbookPr') workbook.is1904 = ['1', 'true'].includes(attributes.date1904 ?? '');
      const sheet = name === 'sheet' && related.find(({ id }) => id === prefixed(attributes, 'id'));
      if (!sheet || sheet.type !== 'worksheet') return;
      const hidden = /hidden/i.test(attributes.state ?? '') ? ', hidden' : '';
      sheets.push({
        heading: `[Sheet ${JSON.stringify(attributes.name ?? '')}${hidden}]\n`,
        part: sheet.part,
      });
    },
  });
  for (const { type, part } of related) {
    if (type === 'sharedStrings') workbook.strings = await sharedStrings(archive, part);
    if (type === 'styles') workbook.datePatterns = await datePatterns(archive, part);
  }

  const lines: string[] = [];
  let length = 0;
  const add = (line: string) => {
    // One shared string may stand in a million cells.
    if ((length += line.length) > MAX_FILE_BYTES) throw unpacksPastLimit();
    lines.push(line);
  };
  for (const { heading, part } of sheets) {
    add(heading);
    await readRows(archive, part, workbook, add);
  }
  return { kind: 'text', text: lines.join(''), facts: { format: 'workbook', parts: sheets.length } };
}

async function sharedStrings(archive: OfficeArchive, part: string): Promise<string[]> {
  const strings: string[] = [];
  let string = '';
  let inText = false;
  let inPhonetics = false;
  await archive.parse(part, {
    open(name) {
      if (name === 'rPh') inPhonetics = true;
      inText = name === 't' && !inPhonetics;
    },
    text(text) {
      if (inText) string += text;
    },
    close(name) {
      inText = false;
      if (name === 'rPh') inPhonetics = false;
      if (name !== 'si') return;
      strings.push(asField(string));
      string = '';
    },
  });
  return strings;
}

async function datePatterns(archive: OfficeArchive, part: string): Promise<(string | undefined)[]> {
  const custom = new Map<number, string>();
  const formats: number[] = [];
  let inCellStyles = false;
  await archive.parse(part, {
    open(name, { numFmtId = '0', formatCode = '' }) {
      if (name === 'cellXfs') inCellStyles = true;
      else if (name === 'xf' && inCellStyles) formats.push(Number(numFmtId));
      // Conditional formats come later, and may use the same ids again.
      else if (name === 'numFmt' && formats.length === 0) custom.set(Number(numFmtId), formatCode);
    },
    close(name) {
      if (name === 'cellXfs') inCellStyles = false;
    },
  });
  return formats.map((id) => {
    const code = custom.get(id);
    if (code === undefined) return BUILT_IN_DATES.find(([first, last]) => first <= id && id <= last)?.[2];
    if (!isDateFormat(code)) return undefined;
    const { year, month, day, hours } = getFormatDateInfo(code);
    if (year || month || day) return hours ? `${DAY} ${CLOCK}` : DAY;
    return /\[[hms]+\]/i.test(code) ? DURATION : CLOCK;
  });
}

function readRows(archive: OfficeArchive, part: string, workbook: Workbook, add: (line: string) => void) {
  let row: string[] = [];
  let width = 0;
  let column = -1;
  let cell: Record<string, string> = {};
  let value = '';
  let formula = '';
  let inside = '';
  return archive.parse(part, {
    open(name, attributes) {
      inside = name;
      if (name !== 'c') return;
      cell = attributes;
      value = formula = '';
      column = cell.r ? columnOf(cell.r) : column + 1;
    },
    text(text) {
      if (inside === 'v' || inside === 't') value += text;
      else if (inside === 'f') formula += text;
    },
    close(name) {
      inside = '';
      if (name === 'c' && column < MAX_COLUMNS) {
        // A file that a program wrote has formulas that were never calculated.
        if (value) row[column] = fieldOf(value, cell, workbook);
        else if (formula && cell.t !== 'str') row[column] = asField(`=${formula}`);
      }
      if (name !== 'row') return;
      if (row.length > 0) {
        row.length = width = Math.max(width, row.length);
        add(`${row.join(',')}\n`);
      }
      row = [];
      column = -1;
    },
  });
}

/** `AB12` gives 27. */
function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++)
    column = column * 26 + (reference.charCodeAt(at) & 31);
  return column - 1;
}

function fieldOf(
  value: string,
  { t: type = 'n', s: style }: Record<string, string>,
  workbook: Workbook,
): string {
  if (type === 's') return workbook.strings[Number(value)] ?? '';
  if (type === 'b') return value === '1' ? 'TRUE' : 'FALSE';
  if (type !== 'n' || !Number.isFinite(Number(value))) return asField(value);
  const pattern = workbook.datePatterns[Number(style ?? 0)];
  if (pattern && Number(value) >= 0)
    return format(pattern, Number(value) + (workbook.is1904 && pattern.startsWith(DAY) ? DAYS_TO_1904 : 0));
  // Excel stores 17 digits and shows 15, so that 0.1 + 0.2 reads as 0.3.
  return value.length > 15 && /[.e]/i.test(value) ? String(Number(Number(value).toPrecision(15))) : value;
}

/** Excel writes a carriage return as `_x000D_`. A line that begins with `[` would pass for a sheet's heading. */
function asField(stored: string): string {
  const text = stored.replaceAll('_x000D_', '').replaceAll('\n[Sheet ', '\n [Sheet ');
  return /[",\n]|^\[/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
