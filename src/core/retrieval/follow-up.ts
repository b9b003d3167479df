import type { Excerpt, SentExcerpt } from '../types';
import { tokensOf } from '../util';
import { changeExcerpts, lastSent, lastVersionOf } from './changes';
import type { SearchCorpus } from './search-corpus';
import { PassageSelection } from './selection';
import type { Count } from './text';

/** The changes to what is held, however long they are, and then what a further question needs beyond it. */
export function followUp(
  corpus: SearchCorpus,
  takeNeeds: (selection: PassageSelection, room: number) => void,
  held: SentExcerpt[],
  room: number,
  count: Count,
): Excerpt[] {
  const changes = changeExcerpts(
    corpus.files.map(({ file }) => file),
    held,
    count,
  );
  const selection = new PassageSelection(corpus, count);
  selection.hold([...[...lastSent(held).values()].flatMap(lastVersionOf), ...changes]);
  const left = room - tokensOf(changes);
  takeNeeds(selection, left);
  return [...changes, ...selection.excerpts(left)];
}
