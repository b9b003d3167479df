import type { Count } from '../../core/retrieval/text';
import type { SentExcerpt } from '../../core/types';
import type { VisibleFile } from './files';

export const PAGE_ROWS = 150;
/** The line that says how to go on. */
const FOOTER_TOKENS = 30;

export interface Row {
  /** It ends with a line feed. */
  text: string;
  /** The file that it quotes or names. */
  file?: VisibleFile;
}

export interface Page {
  heading: string;
  /** The rows from `offset` on, at most a page of them. */
  rows: Row[];
  offset: number;
  total: number;
}

export interface Answer {
  output: string;
  files: VisibleFile[];
  passage?: SentExcerpt;
}

/** The heading and as many rows as fit, with how to get the rest. One row always goes, so paging ends. */
export function fitPage({ heading, rows, offset, total }: Page, room: number, count: Count): Answer {
  if (total > 0 && offset >= total)
    return { output: `${heading}\n[The offset must be below ${total}.]\n`, files: [] };
  let left = room - count(heading) - FOOTER_TOKENS;
  const shown = rows.filter((row, at) => (left -= count(row.text)) >= 0 || at === 0);
  const end = offset + shown.length;
  const more = end < total ? ` For more, call again with offset ${end}.` : '';
  const footer = shown.length < total ? `[Rows ${offset + 1} to ${end} of ${total}.${more}]\n` : '';
  const files = [...new Set(shown.flatMap(({ file }) => file ?? []))];
  return { output: `${heading}\n${shown.map(({ text }) => text).join('')}${footer}`, files };
}

export function pageOf<Item>(
  heading: string,
  items: Item[],
  offset: number,
  rowOf: (item: Item) => Row,
): Page {
  return { heading, rows: items.slice(offset, offset + PAGE_ROWS).map(rowOf), offset, total: items.length };
}
