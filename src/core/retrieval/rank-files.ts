import { bestFirst, findTerms, grouped, highest, normalised, PRESENCE, scoresOf, sizesOf } from './bm25';
import type { FileKind } from './corpus';
import { passageAtLine } from './file-index';
import { centrality, relatedFileScores } from './related-files';
import type { Query } from './query';
import { resolveReferences } from './references';
import type { SearchCorpus } from './search-corpus';

/** Each signal runs from 0 to 1, and is weighed against a passage's own words, which count 1. */
const WEIGHTS = {
  opening: 0.3,
  definition: 0.3,
  /** A stack trace points into the passage. */
  line: 0.6,
  neighbour: 0.3,
  file: 1,
  path: 0.5,
  named: 0.4,
  central: 0.25,
  /** In a small file, the passage that matters is more likely to be this one. */
  small: 0.6,
};

const PRIORS: Record<FileKind, number> = { source: 1, prose: 0.75, test: 0.55, generated: 0.1 };
/** The prior of a file that the question names, whatever its kind, and of tests when it asks about them. */
const ASKED_PRIOR = 0.85;

/** Only a name that is written as code, in the first line, and defined in few places scores this much. */
const DEFINING = { least: 0.9, passages: 3 };

const SHORT_TEXT = { saturation: 1.2, lengthWeight: 0.5 };
const LONG_TEXT = { saturation: 2, lengthWeight: 0.75 };

/** How much each passage of a corpus bears on a question. */
export interface Ranking {
  /** What the passage matches by itself. */
  matches: Float64Array;
  /** That, together with its neighbours, its file and its file's related. All are 0 if nothing matches. */
  scores: Float64Array;
  /** For each file, how surely the question names it, from 0 to 1. */
  named: Float64Array;
  /** The passages that define what the question's first line names in code, best first. */
  defining: number[];
  /** How telling the best match is, where 1 is about that of one word found nowhere else. */
  strength: number;
}

export function rankFiles(corpus: SearchCorpus, query: Query): Ranking {
  const { files, fileOf, sizes: lengths } = corpus;
  const bags = files.map(({ file }) => file.index.terms);
  const found = findTerms(bags, [...query.words.keys(), ...query.definitions.keys()]);
  const byWords = scoresOf(lengths, SHORT_TEXT, query.words, (term) => found.get(term)!);
  const byDefinition = scoresOf(lengths, PRESENCE, query.definitions, (term) => found.get(term)!);
  const strength = highest(byWords) + highest(byDefinition);
  const definitions = normalised(byDefinition);
  const opening = normalised(scoresOf(lengths, SHORT_TEXT, query.opening, (term) => found.get(term)!));
  const matches = normalised(byWords).map(
    (value, passage) =>
      value + WEIGHTS.opening * opening[passage]! + WEIGHTS.definition * definitions[passage]!,
  );

  const named = new Float64Array(files.length);
  const paths = files.map(({ file }) => file.path);
  for (const { file, certainty, line } of resolveReferences(paths, query.references)) {
    named[file] = Math.max(named[file]!, certainty);
    const { first, file: source } = files[file]!;
    const at = line ? passageAtLine(source.index, line) : -1;
    if (at >= 0) matches[first + at]! += WEIGHTS.line * certainty;
  }

  const fileLengths = bags.map(({ length }) => length);
  const byText = normalised(
    scoresOf(fileLengths, LONG_TEXT, query.words, (term) => grouped(found.get(term)!, fileOf)),
  );
  const byPath = pathScores(corpus, query);
  const evidence = byText.map(
    (value, file) => WEIGHTS.file * value + WEIGHTS.path * byPath[file]! + WEIGHTS.named * named[file]!,
  );
  const priors = named.map((certainty, file) => {
    const { kind } = files[file]!;
    return Math.max(PRIORS[kind], ASKED_PRIOR * (kind === 'test' && query.isAboutTests ? 1 : certainty));
  });
  const fileScores = withFilePriors(corpus, evidence, priors);

  const scores = matches.map((match, passage) => {
    const file = fileOf[passage]!;
    const before = fileOf[passage - 1] === file ? matches[passage - 1]! : 0;
    const after = fileOf[passage + 1] === file ? matches[passage + 1]! : 0;
    return priors[file]! * (match + WEIGHTS.neighbour * Math.max(before, after) + fileScores[file]!);
  });
  const definers = byDefinition.map((value, passage) => (value > DEFINING.least ? scores[passage]! : 0));
  // The floor keeps out a vendored copy, unless it is the only definition.
  const defining = bestFirst(definers, highest(definers) / 3);
  return { matches, scores, named, defining: defining.slice(0, DEFINING.passages), strength };
}

/** The passages that themselves hold what was asked for, best first, down to `floor` times the best. */
export function directHits({ matches, scores }: Ranking, floor: number): number[] {
  const hits = scores.map((score, passage) => score * matches[passage]!);
  return bestFirst(hits, highest(hits) * floor);
}

/** The passages of the files that the question names beyond doubt, best first. */
export function namedPassages({ fileOf }: SearchCorpus, { scores, named }: Ranking): number[] {
  return bestFirst(
    scores.map((score, passage) => (named[fileOf[passage]!] === 1 ? score : 0)),
    0,
  );
}

function pathScores({ files }: SearchCorpus, { words }: Query): Float64Array {
  const bags = files.map(({ pathTerms }) => pathTerms);
  const found = findTerms(bags, words.keys());
  const lengths = sizesOf(bags);
  return normalised(scoresOf(lengths, SHORT_TEXT, words, (term) => found.get(term)!));
}

/** Adds what makes a file likely apart from its words. It counts only for files with some tie to the question. */
function withFilePriors({ files }: SearchCorpus, evidence: Float64Array, priors: Float64Array): Float64Array {
  const related = relatedFileScores(
    files,
    evidence.map((value, file) => value * priors[file]!),
  );
  const central = centrality(files);
  return evidence.map((value, file) => {
    const tie = value + related[file]!;
    const smallness = Math.sqrt(300 / (files[file]!.file.index.terms.length + 300));
    return tie && tie + WEIGHTS.central * central[file]! + WEIGHTS.small * smallness;
  });
}
