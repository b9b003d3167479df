import type { Excerpt, SentExcerpt } from '../types';
import { tokensOf } from '../util';
import { backgroundWorth } from './background';
import { bestFirst } from './bm25';
import type { FileIndex } from './file-index';
import { followUp } from './follow-up';
import { mapExcerpts, outlineExcerpts } from './overview';
import { cluesOfQuery, cluesOfQuestion } from './question';
import { directHits, namedPassages, rankFiles } from './rank-files';
import { partFrom } from './reading';
import { placesOf, rowOf, type Row, type RowFile } from './row';
import { Selection } from './selection';
import type { Count } from './text';

export { FileIndex } from './file-index';

/** The map and the outlines share this much of the room. Beyond the cap, they would tell the model no more. */
const OVERVIEW = { share: 0.07, cap: 16_000 };
/** The best few files go whole, if each takes no more than this share. A file that is named may take more. */
const WHOLE = { files: 3, share: 0.1, namedShare: 0.3 };
/** The README's opening says what the project is, which helps with any question. */
const README_SHARE = 0.02;
/** Background only breaks ties, and orders what the question has no bearing on. */
const BACKGROUND_WEIGHT = 0.001;
/** A search leaves out what scores less than this share of its best result. */
const SEARCH_FLOOR = 0.15;

/** The excerpts that a question most needs, within `room` tokens. With `held`, only those that are new. */
export function focus(
  indexes: FileIndex[],
  { question, room, held }: { question: string; room: number; held: SentExcerpt[] },
  count: Count,
): Excerpt[] {
  const row = rowOf(indexes);
  const ranking = rankFiles(row, cluesOfQuestion(question));
  if (held.length > 0) return followUp(row, ranking, held, room, count);

  const worths = backgroundWorth(row).map(
    (worth, place) => ranking.scores[place]! + BACKGROUND_WEIGHT * worth,
  );
  const order = bestFirst(worths, -1);
  const ranked = [...new Set(order.map((place) => row.fileOf[place]!))];
  const files = ranked.map((file) => row.files[file]!);

  const overviewRoom = row.files.length > 1 ? Math.min(room * OVERVIEW.share, OVERVIEW.cap) : 0;
  const maps = mapExcerpts(files, overviewRoom / 2, count);
  const limit = room - overviewRoom;
  const selection = new Selection(row, count, { completesFiles: true });
  selection.takeInOrder([...ranking.defining, ...order.slice(0, 1)], limit);
  selection.takeInOrder(endsToKeep(files), limit * 0.7);
  for (const file of ranked.slice(0, WHOLE.files)) {
    const share = ranking.named[file] === 1 ? WHOLE.namedShare : WHOLE.share;
    if (row.files[file]!.file.tokens <= room * share)
      selection.takeInOrder(placesOf(row.files[file]!), limit * 0.7);
  }
  const readmes = files.filter(({ file }) => /^[^/]*\/readme(?:\.\w+)?$/i.test(file.path));
  selection.takeInOrder(
    readmes.map(({ first }) => first),
    Math.min(limit, selection.tokens + room * README_SHARE),
  );
  // An empty file says no more than the map does.
  selection.takeInOrder(
    order.filter((place) => row.passages[place]!.end > 0),
    limit,
  );

  const texts = selection.excerpts(limit);
  if (texts.length === 0) return partOfBest(row, order, room, count);
  const sent = new Set(texts.map(({ path }) => path));
  const nextBest = files.filter(({ file, kind }) => !sent.has(file.path) && kind !== 'generated');
  return [...maps, ...texts, ...outlineExcerpts(nextBest, overviewRoom - tokensOf(maps), count)];
}

/** The start and end of the best file, and of each that is an attachment by itself, such as a log or a paste. */
function endsToKeep(files: RowFile[]): number[] {
  return files
    .filter(({ index }, rank) => rank === 0 || index.files.length === 1)
    .flatMap(({ first, passages }) => [first, first + passages.length - 1]);
}

/** For a room too small for any passage. */
function partOfBest(
  { files, fileOf, passages }: Row,
  [best]: number[],
  room: number,
  count: Count,
): Excerpt[] {
  const part = best !== undefined && partFrom(files[fileOf[best]!]!.file, passages[best]!.start, room, count);
  return part ? [part] : [];
}

/** The passages that best match a query of the model's `search` tool; none if nothing does. */
export function search(indexes: FileIndex[], query: string, room: number, count: Count): Excerpt[] {
  const row = rowOf(indexes);
  const ranking = rankFiles(row, cluesOfQuery(query));
  const order = [
    ...ranking.defining,
    ...namedPassages(row, ranking).slice(0, 2),
    ...directHits(ranking, SEARCH_FLOOR),
  ];
  const selection = new Selection(row, count, { completesFiles: false });
  selection.takeInOrder(order, room);
  const excerpts = selection.excerpts(room);
  return excerpts.length > 0 ? excerpts : partOfBest(row, order, room, count);
}
