import type { Excerpt, SentExcerpt } from '../types';
import { tokensOf } from '../util';
import { bestFirst, findTerms, rarity } from './bm25';
import { withContext } from './candidates';
import { changeExcerpts, lastSent, lastVersionOf } from './changes';
import type { FileKind } from './corpus';
import type { Query } from './query';
import { rankChunks, type Ranking } from './rank-files';
import { scanTerms } from './scanner';
import { passagesAt, wholeFile, type Passage, type SearchCorpus } from './search-corpus';
import { PassageSelection } from './selection';
import { endsOf } from './terms';
import type { Count } from './text';

/** A follow-up takes chunks in rank order until their probabilities add up to this. */
const CERTAINTY = 0.95;
/**
 * A question that matches as strongly as this may fill its room. A weaker one adds less, down to a passage or two,
 * and so does a remark such as "make that shorter", which matches much that it is not about.
 */
const FULL_STRENGTH = 2.5;
const REMARK_SHARE = 0.2;
const LEAST_TOKENS = 1500;
/** The most that the uses of the last reply's names may add. */
const USES = { names: 8, tokens: 8000, share: 0.5 };
const KIND_WEIGHTS: Record<FileKind, number> = { source: 1, prose: 0.3, test: 0.5, generated: 0 };

/** A name in backticks, or one that only code would spell so. Of `Context.ClientIP`, the last part. */
const CODE_NAME =
  /`(?:[\w$]+(?:\.|::|#|->))*([A-Za-z_$][\w$]{2,})(?:\([^`\n]*\))?`|\b([A-Za-z_$][\w$]*(?:[a-z][A-Z]|[a-zA-Z]_[a-zA-Z])[\w$]*)/g;

interface FollowUp {
  corpus: SearchCorpus;
  query: Query;
  ranking: Ranking;
  previousReply: string;
}

/** The changes to what is held, however long they are, and then what a further question needs beyond it. */
export function followUpExcerpts(
  followUp: FollowUp,
  held: SentExcerpt[],
  room: number,
  count: Count,
): Excerpt[] {
  const files = followUp.corpus.files.map(({ file }) => file);
  const changes = changeExcerpts(files, held, count);
  const selection = new PassageSelection(followUp.corpus, count);
  selection.hold([...[...lastSent(held).values()].flatMap(lastVersionOf), ...changes]);
  const left = room - tokensOf(changes);
  takeFollowUpNeeds(selection, left, followUp);
  return [...changes, ...selection.excerpts(left)];
}

/** Chooses what a further question needs. The selection passes over what the model has already. */
export function takeFollowUpNeeds(selection: PassageSelection, room: number, followUp: FollowUp): void {
  const { corpus, query, ranking, previousReply } = followUp;
  if (query.words.size === 0) return;
  selection.takeInOrder(passagesAt(corpus, ranking.cited), room);
  for (const file of ranking.named) selection.take(wholeFile(corpus, file), room / 2);
  if (query.isRemark || ranking.isUnmatched) {
    const limit = selection.tokens + Math.min(USES.tokens, room * USES.share);
    selection.takeInOrder(passagesAt(corpus, usesOf(corpus, namesOf(previousReply))), Math.min(room, limit));
  }
  if (ranking.isUnmatched) return;
  const confidence = (query.isRemark ? REMARK_SHARE : 1) * Math.min(1, ranking.strength / FULL_STRENGTH) ** 3;
  const isNamed = ranking.named.length > 0;
  const limit = isNamed ? room : Math.min(room, selection.tokens + Math.max(LEAST_TOKENS, room * confidence));
  selection.takeInOrder(likelyChunks(followUp, room), limit);
}

function* likelyChunks({ corpus, query, ranking }: FollowUp, room: number): Generator<Passage> {
  let passed = 0;
  for (const chunk of rankChunks(corpus, query, ranking, room)) {
    if (ranking.matches[chunk.passage]! > 0 || ranking.named.includes(chunk.file))
      yield withContext(corpus, chunk);
    passed += chunk.probability;
    if (passed > CERTAINTY) return;
  }
}

/** The terms of the names that a reply is about, the most often named first. Code blocks hold too many others. */
function namesOf(reply: string): number[] {
  const times = new Map<number, number>();
  const prose = endsOf(reply, 20_000).replace(/```[^]*?(?:```|$)/g, ' ');
  for (const [, quoted, bare] of prose.matchAll(CODE_NAME)) {
    const [term] = scanTerms(quoted ?? bare!);
    if (term !== undefined) times.set(term, (times.get(term) ?? 0) + 1);
  }
  return [...times]
    .sort((a, b) => b[1] - a[1])
    .slice(0, USES.names)
    .map(([term]) => term);
}

/** The passages that hold any of the names. The fewer uses a name has, the surer it is that all are wanted. */
function usesOf({ files, fileOf }: SearchCorpus, names: number[]): number[] {
  const found = findTerms(
    files.map(({ file }) => file.index.terms),
    names,
  );
  const scores = new Float64Array(fileOf.length);
  names.forEach((name, rank) => {
    const { documents } = found.get(name)!;
    const weight = rarity(documents.length, fileOf.length) ** 2 / Math.sqrt(rank + 1);
    for (const at of documents)
      scores[at] = Math.max(scores[at]!, weight * KIND_WEIGHTS[files[fileOf[at]!]!.kind]);
  });
  return bestFirst(scores, 0);
}
