import { findTerms, NO_TERMS, normalised, PRESENCE, scoresOf } from './bm25';
import type { FileKind } from './corpus';
import { centrality } from './kinship';
import type { Row } from './row';
import { countTerms } from './terms';

const PRIORS: Record<FileKind, number> = { source: 1, prose: 1, test: 0.2, generated: 0.001 };
const CENTRAL_WEIGHT = 0.15;
const LOG_PATH = /\.(?:log|out)(?:\.\d+)?$/i;
const TROUBLE = countTerms(
  'fatal panic critical error exception traceback failed denied timeout killed warning',
);

/**
 * What each passage is worth when the question gives no lead, from 0 to about 1. In a project that is the README,
 * manifests, entry points and most imported files, each from the top. In a log or a lone file it is the start,
 * the end and whatever tells of trouble, the rarest first.
 */
export function backgroundWorth({ files, bags, fileOf }: Row): Float64Array {
  const central = centrality(files);
  const isLog = files.map(({ file, index }) => index.files.length === 1 || LOG_PATH.test(file.path));
  const worths = files.map(
    ({ introduction, kind }, place) => PRIORS[kind] * (introduction + CENTRAL_WEIGHT * central[place]!),
  );

  const logBags = bags.map((bag, place) => (isLog[fileOf[place]!] ? bag : NO_TERMS));
  const found = findTerms(logBags, TROUBLE.keys());
  const lengths = logBags.map((bag) => bag.length);
  const trouble = scoresOf(lengths, PRESENCE, TROUBLE, (term) => found.get(term)!);

  return normalised(trouble).map((alarm, place) => {
    const file = fileOf[place]!;
    const { first, passages } = files[file]!;
    const depth = isLog[file] ? Math.min(place - first, first + passages.length - 1 - place) : place - first;
    return worths[file]! * (alarm + 1 / (1 + depth / 4));
  });
}
