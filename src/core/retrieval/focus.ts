import type { Excerpt, SentExcerpt } from '../types';
import { tokensOf } from '../util';
import { bestFirst } from './bm25';
import { defaultScores } from './default-order';
import { textLength } from './file-index';
import { followUp } from './follow-up';
import { mapExcerpts, outlineExcerpts } from './overview';
import { parseQuestion, parseSearch } from './query';
import { directHits, namedPassages, rankFiles } from './rank-files';
import { partFrom } from './reading';
import { passageAt, passagesAt, wholeFile, type CorpusFile, type SearchCorpus } from './search-corpus';
import { Selection } from './selection';
import type { Count } from './text';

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
  corpus: SearchCorpus,
  { question, room, held }: { question: string; room: number; held: SentExcerpt[] },
  count: Count,
): Excerpt[] {
  const ranking = rankFiles(corpus, parseQuestion(question));
  if (held.length > 0) return followUp(corpus, ranking, held, room, count);

  const worths = defaultScores(corpus).map(
    (worth, passage) => ranking.scores[passage]! + BACKGROUND_WEIGHT * worth,
  );
  const order = bestFirst(worths, -1);
  const ranked = [...new Set(order.map((passage) => corpus.fileOf[passage]!))];
  const files = ranked.map((file) => corpus.files[file]!);

  const overviewRoom = corpus.files.length > 1 ? Math.min(room * OVERVIEW.share, OVERVIEW.cap) : 0;
  const maps = mapExcerpts(files, overviewRoom / 2, count);
  const limit = room - overviewRoom;
  const selection = new Selection(corpus, count);
  const take = (passages: number[], most: number) =>
    selection.takeInOrder(passagesAt(corpus, passages), most);
  take([...ranking.defining, ...order.slice(0, 1)], limit);
  take(endsToKeep(files), limit * 0.7);
  for (const file of ranked.slice(0, WHOLE.files)) {
    const share = ranking.named[file] === 1 ? WHOLE.namedShare : WHOLE.share;
    if (corpus.files[file]!.file.tokens <= room * share) selection.take(wholeFile(corpus, file), limit * 0.7);
  }
  const readmes = files.filter(({ file }) => /^[^/]*\/readme(?:\.\w+)?$/i.test(file.path));
  take(
    readmes.map(({ first }) => first),
    Math.min(limit, selection.tokens + room * README_SHARE),
  );
  // An empty file says no more than the map does.
  take(
    order.filter((passage) => textLength(corpus.files[corpus.fileOf[passage]!]!.file.index) > 0),
    limit,
  );

  const texts = selection.excerpts(limit);
  if (texts.length === 0) return partOfBest(corpus, order, room, count);
  const sent = new Set(texts.map(({ path }) => path));
  const nextBest = files.filter(({ file, kind }) => !sent.has(file.path) && kind !== 'generated');
  return [...maps, ...texts, ...outlineExcerpts(nextBest, overviewRoom - tokensOf(maps), count)];
}

/** The start and end of the best file, and of each that is an attachment by itself, such as a log or a paste. */
function endsToKeep(files: CorpusFile[]): number[] {
  return files
    .filter(({ isAlone }, rank) => rank === 0 || isAlone)
    .flatMap(({ first, last }) => [first, last]);
}

/** For a room too small for any passage. */
function partOfBest(corpus: SearchCorpus, [best]: number[], room: number, count: Count): Excerpt[] {
  if (best === undefined) return [];
  const { file, start } = passageAt(corpus, best);
  const part = partFrom(corpus.files[file]!.file, start, room, count);
  return part ? [part] : [];
}

/** The passages that best match a query of the model's `search` tool, less what is held; none if nothing does. */
export function search(
  corpus: SearchCorpus,
  query: string,
  room: number,
  held: SentExcerpt[],
  count: Count,
): Excerpt[] {
  const ranking = rankFiles(corpus, parseSearch(query));
  const order = [
    ...ranking.defining,
    ...namedPassages(corpus, ranking).slice(0, 2),
    ...directHits(ranking, SEARCH_FLOOR),
  ];
  const selection = new Selection(corpus, count);
  selection.hold(held);
  selection.takeInOrder(passagesAt(corpus, order), room);
  const excerpts = selection.excerpts(room);
  return excerpts.length > 0 || held.length > 0 ? excerpts : partOfBest(corpus, order, room, count);
}
