import { findTerms, normalised, PRESENCE, scoresOf } from './bm25';
import { introductionScore, type FileKind } from './corpus';
import { centrality } from './related-files';
import type { SearchCorpus } from './search-corpus';
import { countTerms } from './terms';

const PRIORS: Record<FileKind, number> = { source: 1, prose: 1, test: 0.2, generated: 0.001 };
const CENTRAL_WEIGHT = 0.15;
const LOG_PATH = /\.(?:log|out)(?:\.\d+)?$/i;
const TROUBLE = countTerms(
  'fatal panic critical error exception traceback failed denied timeout killed warning',
);

/**
 * A score for each passage, from 0 to about 1, for when the question gives no lead. In a project the best are the
 * README, manifests, entry points and most imported files, each from the top. In a log or a lone file they are
 * the start, the end and whatever tells of trouble, the rarest first.
 */
export function defaultScores({ files, fileOf }: SearchCorpus): Float64Array {
  const central = centrality(files);
  const logs = new Set(files.filter(({ file, isAlone }) => isAlone || LOG_PATH.test(file.path)));
  const logPassages = [...logs].flatMap(({ first, last }) =>
    Array.from({ length: last - first + 1 }, (_, at) => first + at),
  );
  const found = findTerms(
    [...logs].map(({ file }) => file.index.terms),
    TROUBLE.keys(),
  );
  const trouble = scoresOf(logPassages, PRESENCE, TROUBLE, (term) => found.get(term)!);
  const scores = new Float64Array(fileOf.length);
  normalised(trouble).forEach((score, at) => (scores[logPassages[at]!] = score));

  files.forEach((entry, number) => {
    const { file, kind, first, last } = entry;
    const weight = PRIORS[kind] * (introductionScore(file.path) + CENTRAL_WEIGHT * central[number]!);
    for (let passage = first; passage <= last; passage++) {
      const depth = logs.has(entry) ? Math.min(passage - first, last - passage) : passage - first;
      scores[passage] = weight * (scores[passage]! + 1 / (1 + depth / 4));
    }
  });
  return scores;
}
