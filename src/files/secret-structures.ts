import { strengthOf } from './credential-names';
import type { Range } from './mask';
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

const CREDENTIAL_HEADING = /pass|pwd|secret|token|key/i;
const MARKDOWN_TABLE = /^\|.*\r?\n\|[ :|-]+\r?\n(?:\|.*\r?\n?)+/gm;

/** The cells under a heading such as "Password", in a CSV or TSV file or in a Markdown table. */
export function findSecretColumns(text: string, fileName: string): Range[] {
  if (/\.[ct]sv(?:\.gz)?$|^stdin$/i.test(fileName)) {
    const separator = /[,;\t]/.exec(text.slice(0, 200))?.[0];
    if (separator && /^[\p{L}\d "_,;\t().-]+\r?\n/u.test(text.slice(0, 4000)))
      return cellsToMask(text, separator, 0);
  }
  if (!text.includes('--|') && !text.includes('-- |') && !text.includes('-:|')) return [];
  return [...text.matchAll(MARKDOWN_TABLE)].flatMap((table) => cellsToMask(table[0], '|', table.index));
}

function cellsToMask(table: string, separator: string, offset: number): Range[] {
  const heading = table.slice(0, table.indexOf('\n'));
  if (!CREDENTIAL_HEADING.test(heading)) return [];
  // A Markdown table more often describes credentials than lists them.
  const tests = {
    password: separator === '|' ? looksLikePassword : couldBePassword,
    key: looksLikeKey,
    hint: undefined,
  };
  const columns = heading
    .split(separator)
    .map(
      (name) =>
        tests[strengthOf(name.replace(/["*`]/g, '')) ?? 'hint'] ??
        (/token/i.test(name) ? looksLikeKey : undefined),
    );
  if (!columns.some(Boolean)) return [];
  const cell = new RegExp(
    `(?:"((?:[^"]|"")*)"| *\`?([^${separator}\\n]*?)\`?)[ \\r]*([${separator}\\n]|$)`,
    'dy',
  );
  const found: Range[] = [];
  cell.lastIndex = heading.length + 1;
  for (let column = 0, match; cell.lastIndex < table.length && (match = cell.exec(table));) {
    const [start, end] = match.indices![1] ?? match.indices![2]!;
    if (columns[column]?.(table.slice(start, end))) found.push([offset + start, offset + end]);
    column = match[3] === separator ? column + 1 : 0;
  }
  return found;
}
