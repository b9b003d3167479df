import { framed, showName } from '../core/retrieval/excerpts';
import type { Count } from '../core/retrieval/text';
import type { Excerpt, Scan, Skipped } from '../core/types';
import { formatCount, inEnglish } from '../core/util';
import { hashOf } from './hash';

const LISTED_REASONS = 15;
const NAMES_FOR_A_REASON = 8;
const LISTED_GARBLED = 20;

/** The path of an attachment's notes, which is that of none of its files. */
const notesPath = (label: string): string => `${label} (notes)`;

export const isNotesPath = (path: string): boolean => path.endsWith(notesPath(''));

/**
 * Tells the model of the files that it does not get, or gets garbled, so that it does not take what it has for
 * all there is. What is hidden for privacy is never among `skipped`.
 */
export function notesExcerpt(
  { id, label }: { id: string; label: string },
  skipped: Skipped[],
  files: NonNullable<Scan['facts']>,
  count: Count,
): Excerpt | undefined {
  const byReason = new Map<string, string[]>();
  for (const { path, reason } of skipped) {
    const words = inEnglish(reason);
    const paths = byReason.get(words) ?? [];
    paths.push(path);
    byReason.set(words, paths);
  }
  // A reason that few files share, such as a password, says more than a thousand icons do.
  const reasons = [...byReason].sort(([, a], [, b]) => a.length - b.length);
  const skips = reasons.map(
    ([reason, paths]) =>
      `Skipped (${reason}): ${firstOf(paths.map(showName), NAMES_FOR_A_REASON).join(', ')}`,
  );
  const garbled = files.flatMap(({ path, facts: { unreadable } }) =>
    unreadable
      ? `${showName(path)}: ${formatCount(unreadable.count)} of its characters could not be read as ${unreadable.encoding}, and stand as \ufffd.`
      : [],
  );
  const remedy =
    "To mend that, the user can name the file's encoding in the files.encoding setting or with --encoding.";
  const lines = [
    ...firstOf(skips, LISTED_REASONS),
    ...firstOf(garbled, LISTED_GARBLED),
    ...(garbled.length > 0 ? [remedy] : []),
  ];
  if (lines.length === 0) return undefined;
  const text = framed(`Not sent as part of ${showName(label)}`, lines.join('\n'));
  return {
    attachment: id,
    path: notesPath(label),
    hash: hashOf(text),
    form: 'map',
    text,
    tokens: count(text),
  };
}

function firstOf(items: string[], most: number): string[] {
  return items.length > most
    ? [...items.slice(0, most), `and ${formatCount(items.length - most)} more`]
    : items;
}
