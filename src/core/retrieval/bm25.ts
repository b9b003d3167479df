import { sum } from '../util';
import { TERM_BITS } from './scanner';

/**
 * A bag of words: the distinct terms of one passage, each with its frequency in the low bits, and then a zero.
 * A file's bags stand end to end in one array. The index is no more than these arrays: four bytes a term, no
 * dictionary, and nothing shared to update when a file changes. A query reads them all once, which takes a few
 * milliseconds for each million.
 */
export type Bag = Uint32Array;

const END_OF_BAG = 0;

export const EMPTY_BAG: Bag = Uint32Array.of(END_OF_BAG);

const FREQUENCY_BITS = 32 - TERM_BITS;
const MAX_FREQUENCY = (1 << FREQUENCY_BITS) - 1;

const SLOTS = 1 << 15;
/** No passage comes near this; it keeps the table from filling whatever it is given. */
const MAX_TERMS = SLOTS / 2;
const tables = {
  slots: new Uint16Array(SLOTS),
  slotOfEntry: new Uint16Array(MAX_TERMS),
  // Bags are cut from shared blocks, since a buffer for each would cost more than finding its terms.
  block: new Uint32Array(),
  blockUsed: 0,
};

/** Counts how often each term occurs in the lists. */
export function bagOf(...lists: Int32Array[]): Bag {
  const most = Math.min(
    MAX_TERMS,
    sum(lists, ({ length }) => length),
  );
  if (tables.blockUsed + most >= tables.block.length) {
    tables.block = new Uint32Array(4 * MAX_TERMS);
    tables.blockUsed = 0;
  }
  const { slots, slotOfEntry, block, blockUsed: first } = tables;
  let size = 0;
  for (const terms of lists) {
    for (let at = 0; at < terms.length && size < most; at++) {
      const term = terms[at]!;
      // A table no larger than it need be stays in the processor's cache.
      const mask = most <= 1024 ? 2047 : SLOTS - 1;
      let slot = term & mask;
      let taken = slots[slot]!;
      while (taken !== 0 && block[first + taken - 1]! >>> FREQUENCY_BITS !== term) {
        taken = slots[(slot = (slot + 1) & mask)]!;
      }
      if (taken === 0) {
        block[first + size] = (term << FREQUENCY_BITS) | 1;
        slotOfEntry[size] = slot;
        slots[slot] = ++size;
      } else if ((block[first + taken - 1]! & MAX_FREQUENCY) < MAX_FREQUENCY) block[first + taken - 1]!++;
    }
  }
  for (let at = 0; at < size; at++) slots[slotOfEntry[at]!] = 0;
  tables.blockUsed += size + 1;
  return block.subarray(first, tables.blockUsed);
}

export function termsIn(bag: Bag): number[] {
  return Array.from(bag.subarray(0, -1), (entry) => entry >>> FREQUENCY_BITS);
}

export function sizesOf(bags: readonly Bag[]): number[] {
  return bags.map((bag) => bag.length - 1);
}

/** Where one term occurs: the bags' numbers in rising order, and how often in each. */
export interface Postings {
  documents: Int32Array;
  frequencies: Uint16Array;
}

/** Grows in typed arrays, since a long question has millions of postings in a large folder. */
class PostingsBuilder {
  private documents = new Int32Array(8);
  private frequencies = new Uint16Array(8);
  private length = 0;

  /** Documents come in rising order, and the same one may come again. */
  add(document: number, frequency: number): void {
    if (this.length > 0 && this.documents[this.length - 1] === document) {
      this.frequencies[this.length - 1] = Math.min(this.frequencies[this.length - 1]! + frequency, 0xffff);
      return;
    }
    if (this.length === this.documents.length) {
      const { documents, frequencies } = this;
      (this.documents = new Int32Array(this.length * 2)).set(documents);
      (this.frequencies = new Uint16Array(this.length * 2)).set(frequencies);
    }
    this.documents[this.length] = document;
    this.frequencies[this.length++] = frequency;
  }

  finish(): Postings {
    return {
      documents: this.documents.subarray(0, this.length),
      frequencies: this.frequencies.subarray(0, this.length),
    };
  }
}

const FILTER_MASK = (1 << 16) - 1;

/** The postings of each of the given terms. Bags are numbered through all of the arrays. */
export function findTerms(bags: readonly Bag[], terms: Iterable<number>): Map<number, Postings> {
  const found = new Map<number, PostingsBuilder>();
  const filter = new Uint8Array(FILTER_MASK + 1);
  for (const term of terms) {
    found.set(term, new PostingsBuilder());
    filter[term & FILTER_MASK] = 1;
  }
  filter[END_OF_BAG] = 1;
  let document = 0;
  for (const bag of bags) {
    for (let index = 0; index < bag.length; index++) {
      const entry = bag[index]!;
      const term = entry >>> FREQUENCY_BITS;
      if (filter[term & FILTER_MASK] === 0) continue;
      if (entry === END_OF_BAG) {
        document++;
        continue;
      }
      found.get(term)?.add(document, entry & MAX_FREQUENCY);
    }
  }
  return new Map(Array.from(found, ([term, builder]) => [term, builder.finish()]));
}

/** The postings of larger units, such as files. `groupOf` must not fall from one document to the next. */
export function grouped({ documents, frequencies }: Postings, groupOf: ArrayLike<number>): Postings {
  const groups = new PostingsBuilder();
  for (let index = 0; index < documents.length; index++)
    groups.add(groupOf[documents[index]!]!, frequencies[index]!);
  return groups.finish();
}

/** BM25's inverse document frequency. */
export function rarity(matching: number, total: number): number {
  return Math.log(1 + (total - matching + 0.5) / (matching + 0.5));
}

/** Scores by whether a term is there, and hardly by how often or among how many. */
export const PRESENCE = { saturation: 0.3, lengthWeight: 0 };

/** One rare name tells more than several ordinary words, by more than plain BM25 allows. */
const RARITY_POWER = 1.3;

/** BM25 scores over units of the given lengths, for weighted terms. A term found in one unit adds at most its weight. */
export function scoresOf(
  lengths: readonly number[],
  { saturation, lengthWeight }: { saturation: number; lengthWeight: number },
  weights: Iterable<[term: number, weight: number]>,
  postingsOf: (term: number) => Postings,
): Float64Array {
  const mean = sum(lengths, (length) => length) / lengths.length || 1;
  const scores = new Float64Array(lengths.length);
  for (const [term, weight] of weights) {
    const { documents, frequencies } = postingsOf(term);
    const termWeight =
      weight * (rarity(documents.length, lengths.length) / rarity(1, lengths.length)) ** RARITY_POWER;
    for (let index = 0; index < documents.length; index++) {
      const document = documents[index]!;
      const frequency = frequencies[index]!;
      const damping = saturation * (1 - lengthWeight + (lengthWeight * lengths[document]!) / mean);
      scores[document]! += (termWeight * frequency) / (frequency + damping);
    }
  }
  return scores;
}

export function highest(values: Float64Array): number {
  let best = 0;
  for (let at = 0; at < values.length; at++) best = Math.max(best, values[at]!);
  return best;
}

/** The same values as shares of the highest. */
export function normalised(values: Float64Array): Float64Array {
  const best = highest(values) || 1;
  return values.map((value) => value / best);
}

/** The indexes whose value is above `floor`, best first, and in their own order where they are equal. */
export function bestFirst(values: Float64Array, floor: number): number[] {
  const indexes: number[] = [];
  for (let at = 0; at < values.length; at++) if (values[at]! > floor) indexes.push(at);
  return indexes.sort((a, b) => values[b]! - values[a]!);
}
