import { posix } from 'node:path';
import type { FocusQuery, Slice } from '../core/ports';
import { changeExcerpts, withBlocks } from '../core/retrieval/changes';
import { showName, wholeExcerpt } from '../core/retrieval/excerpts';
import { textLength } from '../core/retrieval/file-index';
import { focus, search } from '../core/retrieval/focus';
import { sliceFiles } from '../core/retrieval/reading';
import type { SearchCorpus } from '../core/retrieval/search-corpus';
import type { Count } from '../core/retrieval/text';
import type { Excerpt, SentExcerpt } from '../core/types';
import { phrase, sum, tokensOf } from '../core/util';
import { isNotesPath } from '../files/notes';
import type { Pause } from '../files/pause';
import { contentsOf, mediaBytesOf, type Snapshot } from '../files/snapshot';
import { digestExcerpts, lineExcerpts } from './digests';
import { sliceStreamed } from './slice-streamed';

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
  const { attachment, media } = snapshot;
  const gone = new Set(seen.keys());
  for (const { path } of contentsOf(snapshot)) gone.delete(path);
  const removals = [...gone].map((path): Excerpt => {
    const text = `File ${showName(path)} (removed, or no longer attached)\n`;
    return { attachment, path, hash: '', form: 'removed', text, tokens: count(text) };
  });
  return [...media.filter((excerpt) => isUnsent(seen, excerpt)), ...removals];
}

function unsentNotes({ attachment, notes }: Snapshot, held: SentExcerpt[], count: Count): Excerpt[] {
  const last = held.findLast(
    (sent) =>
      sent.attachment === attachment && isNotesPath(sent.path) && ['map', 'removed'].includes(sent.form),
  );
  if (notes) return last?.hash === notes.hash ? [] : [notes];
  if (last?.form !== 'map') return [];
  const text = `Ignore the earlier ${showName(last.path)}: nothing is skipped or garbled there now.\n`;
  return [{ attachment, path: last.path, hash: '', form: 'removed', text, tokens: count(text) }];
}

export function selectWhole(snapshot: Snapshot, held: SentExcerpt[], count: Count): Excerpt[] {
  const seen = seenOf(snapshot, held);
  const isHeld = ({ path }: { path: string }) => seen.get(path)?.whole;
  const unsent = snapshot.files.filter((file) => !isHeld(file)).map((file) => wholeExcerpt(file, count));
  const texts = withBlocks(
    [...changeExcerpts(snapshot.files.filter(isHeld), held, count), ...unsent],
    snapshot.files,
    held,
  );
  return [...mediaAndRemovals(snapshot, seen, count), ...texts, ...unsentNotes(snapshot, held, count)];
}

/** The room that is left in a request, in tokens and in bytes of media. */
class RequestSpace {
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

function leftOutNote({ attachment, path, hash }: Excerpt, goesAsText: boolean, count: Count): Excerpt {
  const what = goesAsText
    ? 'a PDF whose pages do not fit, so only its text is quoted'
    : 'an image or PDF, left out for want of room';
  const text = `File ${showName(path)} (${what})\n`;
  return { attachment, path, hash, form: 'map', text, tokens: count(text) };
}

/** Media goes first, since no ranking of words can judge it, and first of all what the question names. Digests come next. */
export async function selectFocus(
  corpusOf: (snapshots: Snapshot[]) => SearchCorpus,
  given: Snapshot[],
  query: FocusQuery,
  count: Count,
  pause: Pause,
): Promise<Excerpt[]> {
  const snapshots = withoutRepeats(given);
  const { room, held, mediaBytes } = query;
  const left = new RequestSpace(room, mediaBytes);
  const wanted = snapshots.flatMap((snapshot) => mediaAndRemovals(snapshot, seenOf(snapshot, held), count));
  const asked = wordsOf(query.question);
  const isUrgent = (excerpt: Excerpt) =>
    !excerpt.media ||
    asked.includes(wordsOf(posix.parse(excerpt.path).name)) ||
    held.some(({ path, form }) => path === excerpt.path && form === 'media');
  const taken = new Set(
    [...wanted.filter(isUrgent), ...wanted.filter((excerpt) => !isUrgent(excerpt))].filter(
      (excerpt) => left.take(excerpt) || (held.length > 0 && isUrgent(excerpt)),
    ),
  );
  const leftOut = wanted.filter((excerpt) => excerpt.media && !taken.has(excerpt));
  const asText = (mediaTexts: Snapshot['mediaTexts']) =>
    mediaTexts.filter((file) => leftOut.some(({ path }) => path === file.path));
  const textPaths = new Set(snapshots.flatMap(({ mediaTexts }) => mediaTexts.map(({ path }) => path)));
  const named = new Set(held.flatMap(({ form, path }) => (form === 'map' ? [path] : [])));
  const notes = [
    ...leftOut
      .filter(({ path }) => !named.has(path))
      .map((excerpt) => leftOutNote(excerpt, textPaths.has(excerpt.path), count)),
    ...snapshots
      .flatMap((snapshot) => unsentNotes(snapshot, held, count))
      .filter(({ tokens }) => tokens <= room / 4),
  ].filter((note) => left.take(note));

  const heldText = held.filter((excerpt) => excerpt.form !== 'media');
  const digests = await digestExcerpts(
    snapshots,
    { ...query, room: left.tokens, held: heldText },
    count,
    pause,
  );
  const ranked = snapshots
    .map((snapshot) => ({
      ...snapshot,
      files: [...snapshot.files.filter((file) => !digests.covered.has(file)), ...asText(snapshot.mediaTexts)],
    }))
    .filter(({ files }) => files.length > 0);
  const active = snapshots.flatMap((snapshot) => snapshot.active);
  const rest = { ...query, room: left.tokens - tokensOf(digests.excerpts), held: heldText, active };
  const passages = ranked.length > 0 ? focus(corpusOf(ranked), rest, count) : [];
  const files = ranked.flatMap((snapshot) => snapshot.files);
  return [...taken, ...notes, ...digests.excerpts, ...withBlocks(passages, files, held)];
}

/** So that "screenshot 7" names `Screenshot_007.png`. */
function wordsOf(text: string): string {
  const words = text.toLowerCase().match(/\p{L}+|\p{N}+/gu) ?? [];
  return ` ${words.map((word) => word.replace(/^0+\B/, '')).join(' ')} `;
}

/** A file that lies in several attachments belongs to the first, so that it is sent once. */
export function withoutRepeats(snapshots: Snapshot[]): Snapshot[] {
  if (snapshots.length < 2) return snapshots;
  const earlier = new Set<string | undefined>();
  return snapshots.map((snapshot) => {
    const { files, streamed, media, locations } = snapshot;
    // A selection has its file's location too, but is only a part of it.
    if (files[0]?.firstLine !== undefined) return snapshot;
    const isNew = ({ path }: { path: string }) => !earlier.has(locations.get(path));
    const own = { files: files.filter(isNew), streamed: streamed.filter(isNew), media: media.filter(isNew) };
    for (const location of locations.values()) earlier.add(location);
    return { ...snapshot, ...own };
  });
}

/** For the model's `search` tool. A streamed file has no index, and gives its matching lines. */
export async function selectSearch(
  corpusOf: (snapshots: Snapshot[]) => SearchCorpus,
  snapshots: Snapshot[],
  { question, room, held }: Pick<FocusQuery, 'question' | 'room' | 'held'>,
  count: Count,
  pause: Pause,
): Promise<Excerpt[]> {
  const streamed = snapshots.flatMap((snapshot) => snapshot.streamed);
  const ranked = snapshots.map((snapshot) => ({
    ...snapshot,
    files: [...snapshot.files, ...snapshot.mediaTexts],
  }));
  const share = room / (streamed.length + Number(ranked.some(({ files }) => files.length > 0)));
  const lines: Excerpt[] = [];
  for (const file of streamed)
    lines.push(...(await lineExcerpts(file, { question, room: share, held }, count, pause, false)));
  return [...search(corpusOf(ranked), question, room - tokensOf(lines), held, count), ...lines];
}

export function changedAmong(
  snapshots: Snapshot[],
  versions: Pick<SentExcerpt, 'attachment' | 'path' | 'hash'>[],
): string[] {
  const changed = snapshots.flatMap((snapshot) => {
    const present = new Map(contentsOf(snapshot).map(({ path, hash }) => [path, hash]));
    return versions.filter(
      ({ attachment, path, hash }) => attachment === snapshot.attachment && present.get(path) !== hash,
    );
  });
  return [...new Set(changed.map(({ path }) => path))];
}

export function withoutFiles(snapshot: Snapshot, known: Pick<SentExcerpt, 'path' | 'hash'>[]): Snapshot {
  const versions = new Map(known.map(({ path, hash }) => [path, hash]));
  const isNew = ({ path, hash }: Pick<SentExcerpt, 'path' | 'hash'>) => versions.get(path) !== hash;
  return {
    ...snapshot,
    files: snapshot.files.filter(isNew),
    streamed: snapshot.streamed.filter(isNew),
    media: snapshot.media.filter(isNew),
  };
}

/**
 * The positions run through the text that is held, then the streamed files, and then one for each image or PDF.
 * After that of a PDF come those of its text, which is read only if no request can hold the PDF itself.
 */
export async function selectSlice(
  given: Snapshot[],
  from: number,
  room: number,
  mediaBytes: number,
  count: Count,
  pause: Pause,
): Promise<Slice> {
  const snapshots = withoutRepeats(given);
  const streamed = snapshots.flatMap((snapshot) => snapshot.streamed);
  const media = snapshots.flatMap(({ media, mediaTexts }) =>
    media.map((excerpt) => {
      const file = mediaTexts.find(({ path }) => path === excerpt.path);
      return { excerpt, file, length: 1 + (file ? textLength(file.index) + 1 : 0) };
    }),
  );
  const text = sliceFiles(
    snapshots.flatMap(({ files }) => files),
    from,
    room,
    count,
  );
  const end = text.end + sum([...streamed, ...media], ({ length }) => length);
  const slice: Slice = { excerpts: text.excerpts, unread: [], next: from < text.end ? text.next : from, end };
  const left = new RequestSpace(room - tokensOf(text.excerpts), mediaBytes);
  let start = text.end;
  const isIn = (length: number) => start <= slice.next && slice.next < start + length;
  const add = ({ excerpts, next }: Pick<Slice, 'excerpts' | 'next'>, offset: number) => {
    slice.excerpts.push(...excerpts);
    left.tokens -= tokensOf(excerpts);
    slice.next = offset + next;
  };

  for (const file of streamed) {
    if (isIn(file.length))
      add(await sliceStreamed(file, slice.next - start, left.tokens, count, pause), start);
    start += file.length;
  }
  for (const { excerpt, file, length } of media) {
    if (isIn(1)) {
      const isTaken = left.take(excerpt);
      if (!isTaken && new RequestSpace(room, mediaBytes).fits(excerpt)) break;
      if (isTaken) slice.excerpts.push(excerpt);
      else if (!file)
        slice.unread.push({
          path: excerpt.path,
          reason: phrase('too large for one request, and cannot be divided'),
        });
      slice.next += isTaken ? length : 1;
    }
    if (file && isIn(length)) add(sliceFiles([file], slice.next - start - 1, left.tokens, count), start + 1);
    start += length;
  }
  return slice;
}
