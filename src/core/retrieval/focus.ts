import type { Excerpt, SentExcerpt } from '../types';
import { tokensOf } from '../util';
import { withContext } from './candidates';
import { textLength } from './file-index';
import { followUpExcerpts, takeFollowUpNeeds } from './follow-up';
import { mapExcerpts, outlineExcerpts } from './overview';
import { parseQuestion, parseSearch, type Query } from './query';
import { directHits, rankChunks, rankPassages, type Ranking } from './rank-files';
import { partFrom } from './reading';
import { passageAt, passagesAt, wholeFile, type Passage, type SearchCorpus } from './search-corpus';
import { PassageSelection } from './selection';
import type { Count } from './text';

/** The map and the outlines share this much of the room. Beyond the cap, they would tell the model no more. */
const OVERVIEW = { share: 0.04, shareWithNoLead: 0.25, cap: 16_000 };
/** A question that names a few files gets them whole, within this share. A stack trace names too many. */
const NAMED = { files: 3, share: 0.35 };
/** The README's opening says what the project is, which helps with any question. */
const README_SHARE = 0.01;
/** The ranking is fitted to finding code, so a document or an attachment that matches this well has its own room. */
const RESERVED = { match: 0.8, passages: 3, share: 0.06 };
/** All that is sent when nothing matches: enough for the model to see what to search for. */
const UNMATCHED_TOKENS = 6000;
const UNMATCHED_NOTE =
  '[No file holds the words of the question, so this is only an overview. Search for what the code would call it, in the code’s own language.]\n';
/** A search leaves out what matches less than this share of its best result. */
const SEARCH_FLOOR = 0.25;

interface FocusRequest {
  question: string;
  room: number;
  held: SentExcerpt[];
  previousReply?: string;
  /** The paths of the files that the user is working on. */
  active?: string[];
}

/** The excerpts that a question most needs, within `room` tokens. With `held`, only those that are new. */
export function focus(corpus: SearchCorpus, request: FocusRequest, count: Count): Excerpt[] {
  const { question, room, held, previousReply = '', active } = request;
  const query = parseQuestion(question);
  const ranking = rankPassages(corpus, query, active);
  const followUp = { corpus, query, ranking, previousReply };
  if (held.length > 0) return followUpExcerpts(followUp, held, room, count);

  const selection = new PassageSelection(corpus, count);
  if (query.isRemark && previousReply) takeFollowUpNeeds(selection, room / 2, followUp);
  const [first] = corpus.files;
  if (!first || !ranking.isUnmatched || selection.tokens > 0)
    return firstFocus(corpus, query, ranking, selection, room, count);
  const { attachment } = first.file;
  const note = {
    attachment,
    path: '',
    hash: '',
    form: 'map',
    text: UNMATCHED_NOTE,
    unmatched: true,
  } as const;
  const tokens = count(note.text);
  if (tokens > room) return [];
  const overview = firstFocus(
    corpus,
    query,
    ranking,
    selection,
    Math.min(room, UNMATCHED_TOKENS) - tokens,
    count,
  );
  return [{ ...note, tokens }, ...overview];
}

function firstFocus(
  corpus: SearchCorpus,
  query: Query,
  ranking: Ranking,
  selection: PassageSelection,
  room: number,
  count: Count,
): Excerpt[] {
  const { order, named } = ranking;
  const files = [...new Set(order.map((passage) => corpus.fileOf[passage]!))].map(
    (file) => corpus.files[file]!,
  );
  const share = ranking.isUnmatched ? OVERVIEW.shareWithNoLead : OVERVIEW.share;
  const overviewRoom = files.length > 1 ? Math.min(room * share, OVERVIEW.cap) : 0;
  const maps = mapExcerpts(files, overviewRoom / 2, count);
  const limit = room - overviewRoom;
  const take = (passages: number[], most = limit) =>
    selection.takeInOrder(passagesAt(corpus, passages), Math.min(limit, selection.tokens + most));

  take(ranking.cited, limit / 2);
  for (const file of named.length <= NAMED.files ? named : [])
    selection.take(wholeFile(corpus, file), room * NAMED.share);
  const chunks = rankChunks(corpus, query, ranking, room);
  const takeChunks = (some: Passage[]) =>
    selection.takeInOrder(
      lazily(some, (chunk) => withContext(corpus, chunk)),
      limit,
    );
  takeChunks(chunks.slice(0, 1));
  // A log or a paste says at its start what it is, and at its end how things stand.
  take(
    files.flatMap(({ isAlone, first, last }) => (isAlone ? [first, last] : [])),
    limit * 0.6,
  );
  take(bestOutsideCode(corpus, ranking), room * RESERVED.share);
  take(
    files.flatMap(({ file, first }) => (/^[^/]*\/readme(?:\.\w+)?$/i.test(file.path) ? first : [])),
    room * README_SHARE,
  );
  takeChunks(chunks);
  take(order.filter((passage) => textLength(corpus.files[corpus.fileOf[passage]!]!.file.index) > 0));

  const texts = selection.excerpts(limit);
  if (texts.length === 0) return partOfBest(corpus, order, room, count);
  const sent = new Set(texts.map(({ path }) => path));
  const nextBest = files.filter(({ file, kind }) => !sent.has(file.path) && kind !== 'generated');
  return [...maps, ...texts, ...outlineExcerpts(nextBest, overviewRoom - tokensOf(maps), count)];
}

function* lazily<T>(items: T[], transform: (item: T) => T): Generator<T> {
  for (const item of items) yield transform(item);
}

function bestOutsideCode({ files, fileOf }: SearchCorpus, ranking: Ranking): number[] {
  const { matches } = ranking;
  return directHits(ranking, RESERVED.match)
    .filter(
      (passage) => files[fileOf[passage]!]!.kind !== 'test' && files[fileOf[passage]!]!.kind !== 'generated',
    )
    .sort((a, b) => matches[b]! - matches[a]!)
    .slice(0, RESERVED.passages);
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
  const ranking = rankPassages(corpus, parseSearch(query));
  const ofNamed = ranking.order.filter((passage) => ranking.named.includes(corpus.fileOf[passage]!));
  const order = [...ranking.cited, ...ofNamed.slice(0, 2), ...directHits(ranking, SEARCH_FLOOR)];
  const selection = new PassageSelection(corpus, count);
  selection.hold(held);
  selection.takeInOrder(passagesAt(corpus, order), room);
  const excerpts = selection.excerpts(room);
  return excerpts.length > 0 || held.length > 0 ? excerpts : partOfBest(corpus, order, room, count);
}
