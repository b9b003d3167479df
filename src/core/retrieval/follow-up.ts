import type { Excerpt, SentExcerpt } from '../types';
import { textLength } from './file-index';
import { directHits, namedPassages, type Ranking } from './rank-files';
import { passageAt, passagesAt, type Passage, type SearchCorpus } from './search-corpus';
import { Selection } from './selection';
import type { Count } from './text';

/** Passages below this share of the best are not worth a longer request. */
const FLOOR = 0.3;

const CHANGED = ' (changed; this replaces what was sent before)';

/** What a further question needs beyond what is held, and the present text of what has changed since. */
export function followUp(
  corpus: SearchCorpus,
  ranking: Ranking,
  held: SentExcerpt[],
  room: number,
  count: Count,
): Excerpt[] {
  const selection = new Selection(corpus, count);
  const seen = lastSeen(held);
  selection.hold([...seen.values()].flat());
  const outdated = outdatedPassages(corpus, seen);
  for (const file of outdated.keys()) selection.annotate(file, CHANGED);

  const needed = [...ranking.defining, ...namedPassages(corpus, ranking), ...directHits(ranking, FLOOR)];
  selection.takeInOrder(passagesAt(corpus, needed), room);
  // One passage of each changed file comes before the rest, so that the model learns of every change.
  selection.takeInOrder(
    [...outdated.values()].flatMap((passages) => passages.slice(0, 1)),
    room,
  );
  selection.takeInOrder([...outdated.values()].flat(), room);
  return selection.excerpts(room);
}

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

/** For each file that has changed since it was sent, the passages that now stand where the sent ones did. */
function outdatedPassages(corpus: SearchCorpus, seen: Map<string, SentExcerpt[]>): Map<number, Passage[]> {
  const outdated = new Map<number, Passage[]>();
  corpus.files.forEach(({ file, first, last }, number) => {
    const excerpts = seen.get(keyOf(file));
    if (!excerpts || excerpts[0]!.hash === file.hash) return;
    // What the model saw may lie beyond the end of a file that has shrunk, and then that end stands for it.
    const isCutOff = excerpts.some(({ range }) => range !== undefined && range[0] >= textLength(file.index));
    const passages = Array.from({ length: last - first + 1 }, (_, at) =>
      passageAt(corpus, first + at),
    ).filter(
      (passage, at) =>
        (isCutOff && first + at === last) || excerpts.some((excerpt) => overlaps(excerpt, passage)),
    );
    outdated.set(number, passages);
  });
  return outdated;
}

function overlaps({ form, range }: SentExcerpt, passage: Passage): boolean {
  return form === 'whole' || (range !== undefined && range[0] < passage.end && passage.start < range[1]);
}
