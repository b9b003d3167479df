import { bestFirst, findTerms, highest, normalised, PRESENCE, rarity, scoresOf } from './bm25';
import type { FileKind } from './corpus';
import { definitionTerm } from './definitions';
import type { Query, TermWeights } from './query';
import { relatedFileScores } from './related-files';
import { passageAt, type CorpusFile, type SearchCorpus } from './search-corpus';
import { signalOf } from './signals';
import type { TermMatches } from './term-matches';

/** For a first guess at the best files and passages, from which further signals are drawn. */
const PRIORS: Record<FileKind, number> = { source: 1, prose: 0.75, test: 0.55, generated: 0.1 };
/** How many of the best passages have the definitions of their names looked up. */
const CALLERS = 6;

const DATA_PATH = /\.(?:json5?|ya?ml|toml|xml|html?|svg|[ct]sv|ini|cfg|lock|snap|map)$|\/[^./]*$|\/\.[^/]*$/i;
const SIDE_FOLDER = /\/(?:docs?|website|scripts?|tools|demos?|\.\w+)\/|\.(?:d\.[cm]?ts|pyi)$/;

/** What the index tells of each file and each passage. `named` is how surely the question names each file. */
export function passageSignals(
  corpus: SearchCorpus,
  query: Query,
  matches: TermMatches,
  named: Float64Array,
) {
  const { files, fileOf } = corpus;
  const topical = normalised(matches.passageScores(matches.topical));
  const title = normalised(matches.passageScores(query.title));
  const compounds = normalised(matches.passageScores(query.compounds, PRESENCE));
  const defines = matches.passageScores(query.definitions, PRESENCE);
  const text = matches.fileScores(query.words);
  const path = matches.pathScores(query.words);
  const guess = signalOf(
    files,
    ({ kind }, at) => PRIORS[kind] * (text[at]! + 0.5 * path[at]! + 0.4 * named[at]!),
  );
  const callers = signalOf(fileOf, (file, at) =>
    files[file]!.kind === 'source' && topical[at]! > 0
      ? topical[at]! + 0.3 * title[at]! + 0.5 * guess[file]!
      : 0,
  );
  const callee = calleeScores(corpus, bestFirst(callers, highest(callers) / 2).slice(0, CALLERS));
  const bestOf = (values: Float64Array) =>
    signalOf(files, ({ first, last }) => highest(values.subarray(first, last + 1)));
  // What the user attached or named by itself is wanted, whatever kind of file it is.
  const kindSignal = (valueOf: (file: CorpusFile) => number | boolean, wanted = 0) =>
    signalOf(files, (file, at) => (file.isAlone || named[at] === 1 ? wanted : valueOf(file)));
  const languageShareOf = languageShares(files);

  return {
    passage: {
      words: normalised(matches.passageScores(query.words)),
      topical,
      title,
      compounds,
      defines: defines.map((score) => Math.min(score, 2)),
      callee,
    },
    file: {
      titleShare: matches.fileScores(query.title, PRESENCE),
      bestPassage: bestOf(topical),
      bestCallee: bestOf(callee),
      path,
      pathScope: matches.pathScores(query.scope),
      rank: rankScores(guess),
      fanOut: normalised(signalOf(files, ({ imported }) => Math.log1p(imported.length))),
      definesInFile: bestOf(normalised(defines)),
      compoundsInFile: bestOf(compounds),
      pathLetters: pathLetterScores(files, query.titleWords),
      ...relatedFileScores(files, guess),
      test: kindSignal(({ kind }) => kind === 'test'),
      testInQuestion: kindSignal(({ kind }) => kind === 'test' && query.isQuestion),
      testAsked: kindSignal(({ kind }) => kind === 'test' && query.isAboutTests),
      prose: kindSignal(({ kind }) => kind === 'prose'),
      data: kindSignal(({ file }) => DATA_PATH.test(file.path)),
      sideFolder: kindSignal(({ file }) => SIDE_FOLDER.test(file.path)),
      language: kindSignal(languageShareOf, 1),
      length: kindSignal(({ first, last }) => Math.log(last - first + 1) / 4),
    },
  };
}

/** From 1 for the best down to about 0, by the logarithm of the rank. Those that score nothing have 0. */
function rankScores(scores: Float64Array): Float64Array {
  const ranks = new Float64Array(scores.length);
  bestFirst(scores, 0).forEach(
    (at, rank) => (ranks[at] = 1 - Math.log(rank + 1) / Math.log(scores.length + 1)),
  );
  return ranks;
}

/** How much each passage defines what the best ones use. */
function calleeScores(corpus: SearchCorpus, best: number[]): Float64Array {
  const weights: TermWeights = new Map();
  best.forEach((passage, rank) => {
    const { file, start, end } = passageAt(corpus, passage);
    for (const name of new Set(
      corpus.files[file]!.file.text.slice(start, end).match(/[A-Za-z_$][\w$]{3,}/g),
    )) {
      const term = definitionTerm(name);
      weights.set(term, (weights.get(term) ?? 0) + 1 / (rank + 2));
    }
  });
  const found = findTerms(
    corpus.files.map(({ file }) => file.index.terms),
    weights.keys(),
  );
  return normalised(scoresOf(corpus.sizes, PRESENCE, weights, (term) => found.get(term)!));
}

/** Finds words in paths that run them together, as `selectionpolicies.go` does. */
function pathLetterScores(files: CorpusFile[], words: string[]): Float64Array {
  const scores = new Float64Array(files.length);
  const paths = files.map(({ file }) => file.path.slice(file.path.indexOf('/') + 1).toLowerCase());
  for (const word of words) {
    const stem = word.slice(0, Math.max(4, word.length - 3));
    const having: number[] = [];
    paths.forEach((path, at) => path.includes(stem) && having.push(at));
    for (const at of having) scores[at]! += rarity(having.length, files.length);
  }
  return normalised(scores);
}

/** How common a file's language is among the source files, from 0 to 1. */
function languageShares(files: CorpusFile[]): (file: CorpusFile) => number {
  const extensionOf = ({ file }: CorpusFile) => file.path.slice(file.path.lastIndexOf('.'));
  const counts = new Map<string, number>();
  let most = 1;
  for (const entry of files) {
    if (entry.kind !== 'source' || DATA_PATH.test(entry.file.path)) continue;
    const count = (counts.get(extensionOf(entry)) ?? 0) + 1;
    counts.set(extensionOf(entry), count);
    most = Math.max(most, count);
  }
  // A second language with a tenth of the files is still one that the project is written in.
  return (entry) => Math.min(1, Math.sqrt((2 * (counts.get(extensionOf(entry)) ?? 0)) / most));
}
