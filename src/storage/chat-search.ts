import type { ChatMatch } from '../core/ports';

const RECORD_END = '\0';
const FIELD_END = '\x1f';
const SNIPPET = { before: 30, length: 120 };

/** What the search file holds of a message: its id, its text in one case, and its text as it was written. */
export function searchRecordOf(id: string, text: string): Buffer {
  const line = text.replaceAll(RECORD_END, ' ').replaceAll(FIELD_END, ' ').normalize();
  return Buffer.from([id, foldCase(line), line].join(FIELD_END) + RECORD_END);
}

export function hasAllWords(text: string, query: string): boolean {
  const folded = foldCase(text);
  return wordsOf(query).every((word) => folded.includes(word));
}

/** The newest message that has the query as a phrase, or else the newest that has all of its words. */
export function findMessage(records: Buffer, query: string): ChatMatch | undefined {
  const words = wordsOf(query);
  if (!words.every((word) => records.includes(word))) return undefined;
  const longestFirst = words.toSorted((a, b) => b.length - a.length);
  return newestWith(records, [words.join(' ')]) ?? newestWith(records, longestFirst);
}

function newestWith(records: Buffer, words: string[]): ChatMatch | undefined {
  const [first = ''] = words;
  for (let rest = records, at = rest.lastIndexOf(first); at > 0; at = rest.lastIndexOf(first)) {
    const start = rest.lastIndexOf(RECORD_END, at) + 1;
    const fields = rest.toString('utf8', start, rest.indexOf(RECORD_END, at)).split(FIELD_END);
    const [message = '', folded = '', text = ''] = fields;
    if (fields.length === 3 && words.every((word) => folded.includes(word)))
      return { message, snippet: snippetOf(text, unfoldedPosition(text, folded.indexOf(first))) };
    rest = rest.subarray(0, start);
  }
  return undefined;
}

/** A letter may become as many as three in upper case, so no step takes more than a third of what is left. */
function unfoldedPosition(text: string, foldedAt: number): number {
  let at = 0;
  for (let left = foldedAt; left > 0 && at < text.length;) {
    const piece = text.slice(at, at + Math.ceil(left / 3));
    left -= foldCase(piece).length;
    at += piece.length;
  }
  return at;
}

function snippetOf(text: string, at: number): string {
  const start = Math.max(0, at - SNIPPET.before);
  const end = start + SNIPPET.length;
  const piece = text
    .slice(start, end)
    .replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '')
    .replace(/\s+/g, ' ')
    .trim();
  return `${start > 0 ? '…' : ''}${piece}${end < text.length ? '…' : ''}`;
}

function wordsOf(query: string): string[] {
  return foldCase(query).trim().split(/\s+/);
}

/** Upper case, unlike lower, does not depend on a letter's place in its word, and equates ß with ss. */
function foldCase(text: string): string {
  return text.normalize().toUpperCase();
}
