import { bestFirst, highest, normalised } from './bm25';
import { candidatesIn, type Candidate } from './candidates';
import { chunkSignals } from './chunk-signals';
import { defaultScores } from './default-order';
import { passageAtLine } from './file-index';
import { passageSignals } from './passage-signals';
import type { Query, TermWeights } from './query';
import { resolveReferences } from './references';
import { centrality } from './related-files';
import { passageAt, type SearchCorpus } from './search-corpus';
import { signalOf, weighted } from './signals';
import { TermMatches } from './term-matches';
import { CHUNK_WEIGHTS, FILE_WEIGHTS, PASSAGE_WEIGHTS, UNFITTED_WEIGHTS } from './weights';

/** Only a name that is written as code, in the first line, and defined in few places scores this much. */
const DEFINING = { least: 0.9, passages: 3 };
/** The frames of a long stack trace are mostly on the way to the fault, not at it. */
const MOST_CITED_LINES = 4;
/** The text that is ranked a second time, in characters: at least this, and so much for each token of the room. */
const CANDIDATES = { least: 500_000, perToken: 8, most: 1_500_000 };
/** A change often touches several places in its file, so this share of a file's odds goes to all its chunks alike. */
const SPREAD_IN_FILE = 0.2;
/** For the same reason, the first pass leans less on a passage's own score than on its file's. */
const PASSAGE_SHARE = 0.6;
/** Far down the ranking the words say little, and the fault is more often in a file that all the others import. */
const CENTRAL_WEIGHT = 0.6;
/** A question is in another language, or about something else, if less than this share of its terms occurs. */
const LEAST_FOUND_SHARE = 1 / 3;

/** How much each passage of a corpus bears on a question, going by the index alone. */
export interface Ranking {
  /** All passages: those with any tie to the question by their odds for their length, then the rest. */
  order: number[];
  /** How many of them have such a tie. */
  tied: number;
  /** The log odds that each file, and each passage given its file, is what the question needs. */
  fileScores: Float64Array;
  passageScores: Float64Array;
  /** How much of the question each passage holds by itself, where the best has about 1. */
  matches: Float64Array;
  /** The files that the question names beyond doubt. */
  named: number[];
  /** The passages that define what its first line names in code, and those whose lines it cites. */
  cited: number[];
  /** The question has a subject, and the files say nothing of it. */
  isUnmatched: boolean;
  /** How specific the best match is, where 2 is about that of one name that is found nowhere else. */
  strength: number;
  termWeights: TermWeights;
}

/** `active` has the paths of the files that the user is working on. */
export function rankPassages(corpus: SearchCorpus, query: Query, active: readonly string[] = []): Ranking {
  const { files, fileOf } = corpus;
  const found = new TermMatches(corpus, query);
  const { certainties, citedLines } = mentionsOf(corpus, query);
  const { file, passage } = passageSignals(corpus, query, found, certainties);
  const activePaths = new Set(active);
  const unfitted = {
    named: certainties,
    active: signalOf(files, (entry) => activePaths.has(entry.file.path)),
    generated: signalOf(
      files,
      ({ kind, isAlone }, at) => kind === 'generated' && !isAlone && certainties[at] !== 1,
    ),
  };
  const fileScores = weighted({ ...file, ...unfitted }, { ...FILE_WEIGHTS, ...UNFITTED_WEIGHTS });
  const passageScores = weighted(passage, PASSAGE_WEIGHTS);
  const matches = passage.words.map(
    (words, at) => words + 0.3 * (passage.title[at]! + passage.compounds[at]! + passage.defines[at]!),
  );

  // Of a paste or a lone file, "translate this" or "find the bugs" wants as much as fits, though no word occurs.
  const mayBeAboutAll =
    files.every(({ isAlone }) => isAlone) && (query.isRemark || query.titleWords.length > 0);
  const isUnmatched =
    query.words.size > 0 && !mayBeAboutAll && highest(certainties) === 0 && !isFound(query, found);
  const ties = [
    file.rank,
    file.path,
    file.imported,
    file.sameFolder,
    file.tested,
    file.bestCallee,
    certainties,
  ];
  const isFileTied = signalOf(files, ({ isAlone }, at) => !isAlone && ties.some((tie) => tie[at]! > 0));
  const central = centrality(files);
  const odds = signalOf(fileOf, (number, at) => {
    const isTied = unfitted.active[number] || (!isUnmatched && (isFileTied[number] || matches[at]! > 0));
    const { start, end } = passageAt(corpus, at);
    // An empty file says no more than the map does.
    return isTied && end > 0
      ? Math.exp(
          fileScores[number]! + CENTRAL_WEIGHT * central[number]! + PASSAGE_SHARE * passageScores[at]!,
        ) /
          (end - start + 100)
      : 0;
  });
  const tied = bestFirst(odds, 0);
  const others = bestFirst(defaultScores(corpus), -1).filter((at) => odds[at] === 0);

  const definers = odds.map((value, at) => (passage.defines[at]! > DEFINING.least ? value : 0));
  // The floor keeps out a vendored copy, unless it is the only definition.
  const defining = bestFirst(definers, highest(definers) / 20).slice(0, DEFINING.passages);
  return {
    order: [...tied, ...others],
    tied: tied.length,
    fileScores,
    passageScores,
    matches: normalised(matches),
    named: bestFirst(
      certainties.map((certainty, at) => (certainty === 1 ? Math.exp(fileScores[at]!) : 0)),
      0,
    ),
    cited: [...defining, ...citedLines.sort((a, b) => odds[b]! - odds[a]!).slice(0, MOST_CITED_LINES)],
    isUnmatched,
    strength: highest(found.passageScores(found.topical)) + highest(passage.defines),
    termWeights: new Map(
      Array.from(found.topical, ([term, weight]) => [term, weight * found.rarityOf(term)]),
    ),
  };
}

/** How surely the question names each file, and the passages whose lines it cites. */
function mentionsOf({ files }: SearchCorpus, { references }: Query) {
  const certainties = new Float64Array(files.length);
  const citedLines: number[] = [];
  const paths = files.map(({ file }) => file.path);
  for (const { file, certainty, line } of resolveReferences(paths, references)) {
    certainties[file] = Math.max(certainties[file]!, certainty);
    const at = line ? passageAtLine(files[file]!.file.index, line) : -1;
    if (at >= 0) citedLines.push(files[file]!.first + at);
  }
  return { certainties, citedLines };
}

/** A syllable or a word such as "de" occurs by chance, while one longer word or name that occurs is a lead. */
function isFound({ words, leads }: Query, found: TermMatches): boolean {
  const present = [...words.keys()].filter((term) => found.occurs(term));
  return present.length > words.size * LEAST_FOUND_SHARE || present.some((term) => leads.has(term));
}

/** The passages that themselves hold what was asked for, best first, down to `floor` times the best match. */
export function directHits({ order, tied, matches }: Ranking, floor: number): number[] {
  return order.slice(0, tied).filter((passage) => matches[passage]! > floor);
}

export interface RankedChunk extends Candidate {
  /** That it is what the question needs. Those of all chunks add up to 1. */
  probability: number;
}

/** Reads the best passages, cuts them into definitions and ranks those, by their probability for their length. */
export function rankChunks(
  corpus: SearchCorpus,
  query: Query,
  ranking: Ranking,
  room: number,
): RankedChunk[] {
  const chunks = candidatesIn(corpus, bestPassages(corpus, ranking, room));
  const signals = {
    file: signalOf(chunks, ({ file }) => ranking.fileScores[file]!),
    passage: signalOf(chunks, ({ passage }) => ranking.passageScores[passage]!),
    ...chunkSignals(chunks, query, ranking.termWeights),
  };
  const odds = weighted(signals, CHUNK_WEIGHTS).map(Math.exp);
  const total = odds.reduce((sum, value) => sum + value, 0);
  const means = fileMeans(chunks, odds);
  const spread = query.isQuestion ? 0 : SPREAD_IN_FILE;
  const probabilities = odds.map((value, at) => (value * (1 - spread) + means[at]! * spread) / total);
  return bestFirst(
    probabilities.map((value, at) => value / (chunks[at]!.text.length + 120)),
    0,
  ).map((at) => ({ ...chunks[at]!, probability: probabilities[at]! }));
}

function fileMeans(chunks: Candidate[], values: Float64Array): Float64Array {
  const totals = new Map<number, [sum: number, count: number]>();
  chunks.forEach(({ file }, at) => {
    const [sum, count] = totals.get(file) ?? [0, 0];
    totals.set(file, [sum + values[at]!, count + 1]);
  });
  return signalOf(chunks, ({ file }) => totals.get(file)![0] / totals.get(file)![1]);
}

function bestPassages(corpus: SearchCorpus, ranking: Ranking, room: number): number[] {
  let left = Math.min(Math.max(CANDIDATES.least, room * CANDIDATES.perToken), CANDIDATES.most);
  const best: number[] = [];
  for (let rank = 0; rank < ranking.tied && left > 0; rank++) {
    const { start, end } = passageAt(corpus, ranking.order[rank]!);
    left -= end - start;
    best.push(ranking.order[rank]!);
  }
  return best;
}
