import { findTerms, grouped, normalised, rarity, scoresOf, sizesOf, type Postings } from './bm25';
import type { Query, TermWeights } from './query';
import type { SearchCorpus } from './search-corpus';

const SHORT_TEXT = { saturation: 1.2, lengthWeight: 0.5 };
const LONG_TEXT = { saturation: 2, lengthWeight: 0.75 };
/** The weight of a word that no file repeats, the most that repeating adds, and the factor for one in a path. */
const TOPICAL = { least: 0.15, most: 1.2, inPath: 1.5 };

/** Where a query's terms occur in a corpus, and the BM25 scores that follow. */
export class TermMatches {
  /**
   * The query's words, weighed by how much each is a subject of this code. A file that is about a thing names it
   * many times, while a word such as "mechanism" or "accidentally" is rare too, but stands alone.
   */
  readonly topical: TermWeights = new Map();
  private readonly inPassages: Map<number, Postings>;
  private readonly inPaths: Map<number, Postings>;
  private readonly inFiles = new Map<number, Postings>();

  constructor(
    private readonly corpus: SearchCorpus,
    { words, compounds, definitions }: Query,
  ) {
    const { files, fileOf } = corpus;
    const bags = files.map(({ file }) => file.index.terms);
    this.inPassages = findTerms(bags, [...words.keys(), ...compounds.keys(), ...definitions.keys()]);
    this.inPaths = findTerms(
      files.map(({ pathTerms }) => pathTerms),
      words.keys(),
    );
    for (const [term, weight] of words) {
      const postings = grouped(this.inPassages.get(term)!, fileOf);
      const repeats =
        postings.frequencies.reduce((total, times) => total + Math.log(times), 0) /
        (postings.frequencies.length + 1);
      const inPath = this.inPaths.get(term)!.documents.length > 0 ? TOPICAL.inPath : 1;
      this.inFiles.set(term, postings);
      this.topical.set(term, weight * (TOPICAL.least + Math.min(repeats, TOPICAL.most)) * inPath);
    }
  }

  occurs(term: number): boolean {
    return [this.inPassages, this.inPaths].some((found) => found.get(term)?.documents.length);
  }

  rarityOf(term: number): number {
    return rarity(this.inPassages.get(term)!.documents.length, this.corpus.sizes.length);
  }

  /** A term that one passage alone holds adds about its weight. */
  passageScores(weights: TermWeights, shape = SHORT_TEXT): Float64Array {
    return scoresOf(this.corpus.sizes, shape, weights, (term) => this.inPassages.get(term)!);
  }

  /** As shares of the best. */
  fileScores(weights: TermWeights, shape = LONG_TEXT): Float64Array {
    const sizes = this.corpus.files.map(({ file }) => file.index.terms.length);
    return normalised(scoresOf(sizes, shape, weights, (term) => this.inFiles.get(term)!));
  }

  /** As shares of the best. */
  pathScores(weights: TermWeights): Float64Array {
    const sizes = sizesOf(this.corpus.files.map(({ pathTerms }) => pathTerms));
    return normalised(scoresOf(sizes, SHORT_TEXT, weights, (term) => this.inPaths.get(term)!));
  }
}
