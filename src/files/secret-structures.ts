import { strengthOf } from './credential-names';
import type { Range } from './range';
import { couldBePassword, isPlaceholder, looksLikeKey, looksLikePassword } from './secret-values';

// Values whose name is far from them: at the top of a document, or of a column.

const SECRET_KIND = /\bkind"?: *["']?Secret\b/;
const YAML_DATA = /^[+-]?( *)(?:data|stringData):[ \t]*\r?\n((?:[+-]?\1 +.*(?:\r?\n|$)|\r?\n)+)/dgm;
const YAML_VALUE =
  /^[+-]?( +)[\w."'-]+: +(?:[|>][+-]?\r?\n[+-]?\1 +(.*(?:\r?\n[+-]?\1 +.*)*)|["']?(.*?)["']?[ \t]*$)/dgm;
const INLINE_DATA = /\b(?:data|stringData)"?: *\{([^{}]*)\}/dg;
const INLINE_VALUE = /: *["']?([^\s"',]+)/dg;

/** Every value in a Kubernetes Secret, as YAML or JSON, whatever it is called. */
export function findKubernetesSecrets(text: string): Range[] {
  if (!text.includes('Secret') || !SECRET_KIND.test(text)) return [];
  const found: Range[] = [];
  let offset = 0;
  for (const document of text.split(/^(?=[ +-]?---\s*$|diff --git |```)/m)) {
    if (SECRET_KIND.test(document)) {
      for (const [blocks, values] of [
        [YAML_DATA, YAML_VALUE],
        [INLINE_DATA, INLINE_VALUE],
      ] as const) {
        for (const [start, end] of lastGroups(document, blocks, offset)) {
          const ranges = lastGroups(text.slice(start, end), values, start);
          for (const range of ranges)
            if (range[0] < range[1] && !isPlaceholder(text.slice(...range))) found.push(range);
        }
      }
    }
    offset += document.length;
  }
  return found;
}

function lastGroups(text: string, pattern: RegExp, offset: number): Range[] {
  return Array.from(text.matchAll(pattern), ({ indices }) => {
    const [start, end] = indices!.findLast(Boolean)!;
    return [offset + start, offset + end];
  });
}

const SHEETS_FILE = /\.(?:[ct]sv(?:\.gz)?|xls[xm])$|^stdin$/i;
const CREDENTIAL_HEADING = /pass|pwd|secret|token|key/i;
const HEADING_CELL = /^[\p{L}\d "'`*_()/#.-]{0,60}\r?$/u;
const PIPE_TABLE = /^\|.*(?:\r?\n\|.*)+/gm;
/** A title and blank rows may stand above a table's headings. */
const MOST_TITLE_ROWS = 6;

/** The cells under a heading such as "Password": in CSV, TSV, a workbook's sheets, or a table of Markdown's kind. */
export function findSecretColumns(text: string, fileName: string): Range[] {
  const tables = text.includes('\n|')
    ? Array.from(text.matchAll(PIPE_TABLE), (table) => cellsToMask(table[0], ['|'], table.index))
    : [];
  let offset = 0;
  const sheetsOf = () => (text.includes('[Sheet "') ? text.split(/\n(?=\[Sheet ")/) : [text]);
  for (const sheet of SHEETS_FILE.test(fileName) ? sheetsOf() : []) {
    tables.push(cellsToMask(sheet, [',', ';', '\t'], offset));
    offset += sheet.length + 1;
  }
  return tables.flat();
}

function cellsToMask(table: string, separators: string[], offset: number): Range[] {
  let start = 0;
  for (const row of table.slice(0, 8000).split('\n', MOST_TITLE_ROWS + 1)) {
    start += row.length + 1;
    const separator = CREDENTIAL_HEADING.test(row) && separators.find((each) => row.includes(each));
    const headings = separator ? row.split(separator) : [];
    if (!separator || !headings.every((heading) => HEADING_CELL.test(heading))) continue;
    const columns = headings.map((heading) => testFor(heading.replace(/["*`]/g, '').trim(), separator));
    return columns.some(Boolean) ? cellsUnder(columns, table.slice(start), separator, offset + start) : [];
  }
  return [];
}

type CellTest = ((value: string) => boolean) | undefined;

function testFor(heading: string, separator: string): CellTest {
  const strength = strengthOf(heading);
  // A Markdown table more often describes credentials than lists them.
  if (strength === 'password') return separator === '|' ? looksLikePassword : couldBePassword;
  return strength === 'key' || (strength && /token/i.test(heading)) ? looksLikeKey : undefined;
}

function cellsUnder(columns: CellTest[], table: string, separator: string, offset: number): Range[] {
  const cell = new RegExp(
    `(?:"((?:[^"]|"")*)"| *\`?([^${separator}\\n]*?)\`?)[ \\r]*([${separator}\\n]|$)`,
    'dy',
  );
  const found: Range[] = [];
  for (let column = 0, match; cell.lastIndex < table.length && (match = cell.exec(table));) {
    const [start, end] = match.indices![1] ?? match.indices![2]!;
    if (columns[column]?.(table.slice(start, end))) found.push([offset + start, offset + end]);
    column = match[3] === separator ? column + 1 : 0;
  }
  return found;
}
