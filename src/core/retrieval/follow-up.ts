import type { Excerpt, SentExcerpt } from '../types';
import { tokensOf } from '../util';
import { changeExcerpts, lastSent, lastVersionOf } from './changes';
import { directHits, namedPassages, type Ranking } from './rank-files';
import { passagesAt, type SearchCorpus } from './search-corpus';
import { Selection } from './selection';
import type { Count } from './text';

/** Passages below this share of the best are not worth a longer request. */
const FLOOR = 0.3;

/** The changes to what is held, however long they are, and then what a further question needs beyond it. */
export function followUp(
  corpus: SearchCorpus,
  ranking: Ranking,
  held: SentExcerpt[],
  room: number,
  count: Count,
): Excerpt[] {
  const changes = changeExcerpts(
    corpus.files.map(({ file }) => file),
    held,
    count,
  );
  const selection = new Selection(corpus, count);
  selection.hold([...[...lastSent(held).values()].flatMap(lastVersionOf), ...changes]);
  const left = room - tokensOf(changes);
  const needed = [...ranking.defining, ...namedPassages(corpus, ranking), ...directHits(ranking, FLOOR)];
  selection.takeInOrder(passagesAt(corpus, needed), left);
  return [...changes, ...selection.excerpts(left)];
}
