import * as l10n from '@vscode/l10n';
import type { FocusQuery, Slice } from '../core/ports';
import { showName, wholeExcerpt } from '../core/retrieval/excerpts';
import { focus } from '../core/retrieval/focus';
import { sliceFiles } from '../core/retrieval/reading';
import type { SearchCorpus } from '../core/retrieval/search-corpus';
import type { Count } from '../core/retrieval/text';
import type { Excerpt, SentExcerpt, Skipped } from '../core/types';
import { tokensOf } from '../core/util';
import { mediaBytesOf, type Snapshot } from '../files/snapshot';

/** Which version of each file the model saw last, and whether it saw all of it. */
type Seen = Map<string, { hash: string; whole: boolean }>;

function seenOf({ attachment }: Snapshot, held: SentExcerpt[]): Seen {
  const seen: Seen = new Map();
  for (const { path, form, hash } of held.filter((excerpt) => excerpt.attachment === attachment)) {
    const whole = form === 'whole' || form === 'media';
    if (form === 'removed') seen.delete(path);
    else if (form !== 'map' && (whole || seen.get(path)?.hash !== hash)) seen.set(path, { hash, whole });
  }
  return seen;
}

function isUnsent(seen: Seen, { path, hash }: { path: string; hash: string }): boolean {
  const version = seen.get(path);
  return !version?.whole || version.hash !== hash;
}

/** The images and PDFs that the model lacks, and a word on each file that it has but that is gone. */
function mediaAndRemovals(snapshot: Snapshot, seen: Seen, count: Count): Excerpt[] {
  const { attachment, files, media } = snapshot;
  const gone = new Set(seen.keys());
  for (const { path } of [...files, ...media]) gone.delete(path);
  const removals = [...gone].map((path): Excerpt => {
    const text = `File ${showName(path)} (removed, or no longer attached)\n`;
    return { attachment, path, hash: '', form: 'removed', text, tokens: count(text) };
  });
  return [...media.filter((excerpt) => isUnsent(seen, excerpt)), ...removals];
}

export function selectWhole(snapshot: Snapshot, held: SentExcerpt[], count: Count): Excerpt[] {
  const seen = seenOf(snapshot, held);
  const texts = snapshot.files
    .filter((file) => isUnsent(seen, file))
    .map((file) => {
      const changed = (seen.get(file.path) ?? file).hash !== file.hash;
      return wholeExcerpt(file, count, changed ? ' (changed; this replaces what was sent before)' : '');
    });
  return [...mediaAndRemovals(snapshot, seen, count), ...texts];
}

/** The room that is left in a request, in tokens and in bytes of media. */
class Room {
  constructor(
    public tokens: number,
    private bytes: number,
  ) {}

  fits(excerpt: Excerpt): boolean {
    return excerpt.tokens <= this.tokens && mediaBytesOf(excerpt) <= this.bytes;
  }

  take(excerpt: Excerpt): boolean {
    if (!this.fits(excerpt)) return false;
    this.tokens -= excerpt.tokens;
    this.bytes -= mediaBytesOf(excerpt);
    return true;
  }
}

function leftOutNote({ attachment, path, hash }: Excerpt, count: Count): Excerpt {
  const text = `File ${showName(path)} (an image or PDF, left out for want of room)\n`;
  return { attachment, path, hash, form: 'map', text, tokens: count(text) };
}

/** Media goes first: it was attached by name, and no ranking of words can judge it. */
export function selectFocus(
  corpus: SearchCorpus,
  snapshots: Snapshot[],
  { question, room, held, mediaBytes }: FocusQuery,
  count: Count,
): Excerpt[] {
  const left = new Room(room, mediaBytes);
  const wanted = snapshots.flatMap((snapshot) => mediaAndRemovals(snapshot, seenOf(snapshot, held), count));
  const taken = new Set(wanted.filter((excerpt) => left.take(excerpt)));
  const named = new Set(held.flatMap(({ form, path }) => (form === 'map' ? [path] : [])));
  const notes = wanted
    .filter((excerpt) => excerpt.media && !taken.has(excerpt) && !named.has(excerpt.path))
    .map((excerpt) => leftOutNote(excerpt, count))
    .filter((note) => left.take(note));
  const heldText = held.filter((excerpt) => excerpt.form !== 'media');
  return [...taken, ...notes, ...focus(corpus, { question, room: left.tokens, held: heldText }, count)];
}

export function withoutFiles(snapshot: Snapshot, known: Pick<SentExcerpt, 'path' | 'hash'>[]): Snapshot {
  const versions = new Map(known.map(({ path, hash }) => [path, hash]));
  const isNew = ({ path, hash }: Pick<SentExcerpt, 'path' | 'hash'>) => versions.get(path) !== hash;
  return { ...snapshot, files: snapshot.files.filter(isNew), media: snapshot.media.filter(isNew) };
}

/** The positions run through all the text, then one for each image or PDF. */
export function selectSlice(
  snapshots: Snapshot[],
  from: number,
  room: number,
  mediaBytes: number,
  count: Count,
): Slice {
  const files = snapshots.flatMap((snapshot) => snapshot.files);
  const media = snapshots.flatMap((snapshot) => snapshot.media);
  const text = sliceFiles(files, from, room, count);
  const end = text.end + media.length;
  const { excerpts } = text;
  if (from < text.end && text.next < text.end) return { excerpts, unread: [], next: text.next, end };

  const all = new Room(room, mediaBytes);
  const left = new Room(room - tokensOf(excerpts), mediaBytes);
  const unread: Skipped[] = [];
  let next = Math.max(from, text.end);
  for (const excerpt of media.slice(next - text.end)) {
    if (left.take(excerpt)) excerpts.push(excerpt);
    else if (all.fits(excerpt)) break;
    else
      unread.push({ path: excerpt.path, reason: l10n.t('too large for one request, and cannot be divided') });
    next++;
  }
  return { excerpts, unread, next, end };
}
