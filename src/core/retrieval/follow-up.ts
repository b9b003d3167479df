import type { Excerpt, SentExcerpt } from '../types';
import type { Passage } from './file-index';
import { directHits, namedPassages, type Ranking } from './rank-files';
import { passageTokens, type Row } from './row';
import { Selection } from './selection';
import type { Count } from './text';

/**
 * A follow-up looks only so far down its ranking, and sends what is new there. A question that matches as
 * strongly as this looks through that share of the room; a vaguer one less far, but at a passage or two.
 */
const DEPTH = { strength: 2.5, share: 0.5, leastTokens: 1500 };
/** Passages below this share of the best are not worth a longer request. */
const FLOOR = 0.3;

const CHANGED = ' (changed; this replaces what was sent before)';

/** What the model has of each file, in the last version that it saw. `held` is in the order of sending. */
function lastSeen(held: SentExcerpt[]): Map<string, SentExcerpt[]> {
  const seen = new Map<string, SentExcerpt[]>();
  for (const excerpt of held) {
    const key = keyOf(excerpt);
    const earlier = seen.get(key);
    if (excerpt.form === 'removed') seen.delete(key);
    else if (earlier?.[0]!.hash === excerpt.hash) earlier.push(excerpt);
    else seen.set(key, [excerpt]);
  }
  return seen;
}

function keyOf({ attachment, path }: { attachment: string; path: string }): string {
  return `${attachment}\0${path}`;
}

function contains({ form, range }: SentExcerpt, passage: Passage): boolean {
  return form === 'whole' || (range !== undefined && range[0] <= passage.start && passage.end <= range[1]);
}

function overlaps({ form, range }: SentExcerpt, passage: Passage): boolean {
  return form === 'whole' || (range !== undefined && range[0] < passage.end && passage.start < range[1]);
}

/** The first of the passages that make up about `tokens`, and at least one. */
function firstOf(row: Row, places: number[], tokens: number): number[] {
  let left = tokens;
  const end = places.findIndex((place) => (left -= passageTokens(row, place)) < 0);
  return end < 0 ? places : places.slice(0, Math.max(1, end));
}

/** The passages that a question cannot do without, whether or not they are held. */
function neededPlaces(row: Row, ranking: Ranking, room: number): number[] {
  const confidence = Math.min(1, ranking.strength / DEPTH.strength) ** 2;
  const depth = Math.max(room * DEPTH.share * confidence, DEPTH.leastTokens);
  return [
    ...ranking.defining,
    ...firstOf(row, namedPassages(row, ranking), room * DEPTH.share),
    ...firstOf(row, directHits(ranking, FLOOR), depth),
  ];
}

/** What a further question needs beyond what is held, and the present text of what has changed since. */
export function followUp(
  row: Row,
  ranking: Ranking,
  held: SentExcerpt[],
  room: number,
  count: Count,
): Excerpt[] {
  const selection = new Selection(row, count, { completesFiles: false });
  const seen = lastSeen(held);
  const outdated: number[] = [];
  row.files.forEach(({ file, passages, first }, place) => {
    const excerpts = seen.get(keyOf(file));
    if (!excerpts) return;
    const isCurrent = excerpts[0]!.hash === file.hash;
    if (!isCurrent) selection.annotate(place, CHANGED);
    passages.forEach((passage, at) => {
      if (isCurrent && excerpts.some((excerpt) => contains(excerpt, passage))) selection.hold(first + at);
      if (!isCurrent && excerpts.some((excerpt) => overlaps(excerpt, passage))) outdated.push(first + at);
    });
    // What the model saw may lie beyond the end of a file that has shrunk, and then that end stands for it.
    const last = first + passages.length - 1;
    const isCutOff = excerpts.some(({ range }) => range !== undefined && range[0] >= file.text.length);
    if (!isCurrent && isCutOff && outdated.at(-1) !== last) outdated.push(last);
  });

  selection.takeInOrder(neededPlaces(row, ranking, room), room);
  // One passage of each changed file comes before the rest, so that the model learns of every change.
  selection.takeInOrder(
    outdated.filter((place, at) => row.fileOf[place] !== row.fileOf[outdated[at - 1] ?? -1]),
    room,
  );
  selection.takeInOrder(outdated, room);
  return selection.excerpts(room);
}
