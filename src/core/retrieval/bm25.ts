import { sum } from '../util';
import { TERM_BITS, type Emit } from './scanner';

/**
 * The distinct terms of one passage, each with its frequency in the low bits. The index is no more than these
 * lists: four bytes a term, no dictionary, and nothing shared to mend when a file changes. A query reads them
 * all once, which takes a few milliseconds for each million.
 */
export type Bag = Uint32Array;

export const NO_TERMS: Bag = new Uint32Array();

const FREQUENCY_BITS = 32 - TERM_BITS;
const MAX_FREQUENCY = (1 << FREQUENCY_BITS) - 1;

const SLOTS = 1 << 15;
/** No passage comes near this; it keeps the table from filling whatever it is given. */
const MAX_TERMS = SLOTS / 2;
const slots = new Uint16Array(SLOTS);
const slotOfEntry = new Uint16Array(MAX_TERMS);
const entries = new Uint32Array(MAX_TERMS);
let size = 0;

function add(term: number): void {
  let slot = term & (SLOTS - 1);
  for (let taken = slots[slot]!; taken !== 0; taken = slots[slot]!) {
    const entry = entries[taken - 1]!;
    if (entry >>> FREQUENCY_BITS === term) {
      if ((entry & MAX_FREQUENCY) < MAX_FREQUENCY) entries[taken - 1] = entry + 1;
      return;
    }
    slot = (slot + 1) & (SLOTS - 1);
  }
  if (size === MAX_TERMS) return;
  entries[size] = (term << FREQUENCY_BITS) | 1;
  slotOfEntry[size] = slot;
  slots[slot] = ++size;
}

// Bags are cut from shared blocks, since a buffer for each would cost more than finding its terms.
let block = new Uint32Array();
let blockUsed = 0;

/** Gathers the terms that `fill` reports. */
export function bagOf(fill: (emit: Emit) => void): Bag {
  fill(add);
  if (blockUsed + size > block.length) {
    block = new Uint32Array(MAX_TERMS);
    blockUsed = 0;
  }
  const bag = block.subarray(blockUsed, (blockUsed += size));
  while (size > 0) {
    bag[--size] = entries[size]!;
    slots[slotOfEntry[size]!] = 0;
  }
  return bag;
}

export function termsIn(bag: Bag): number[] {
  return Array.from(bag, (entry) => entry >>> FREQUENCY_BITS);
}

/** Where one term occurs: the bags' indexes in rising order, and how often in each. */
export interface Postings {
  places: number[];
  frequencies: number[];
}

const FILTER_MASK = (1 << 16) - 1;

/** The postings of each of the given terms. */
export function findTerms(bags: readonly Bag[], terms: Iterable<number>): Map<number, Postings> {
  const found = new Map<number, Postings>();
  const filter = new Uint8Array(FILTER_MASK + 1);
  for (const term of terms) {
    found.set(term, { places: [], frequencies: [] });
    filter[term & FILTER_MASK] = 1;
  }
  for (let place = 0; place < bags.length; place++) {
    const bag = bags[place]!;
    for (let index = 0; index < bag.length; index++) {
      const entry = bag[index]!;
      const term = entry >>> FREQUENCY_BITS;
      if (filter[term & FILTER_MASK] === 0) continue;
      const postings = found.get(term);
      if (!postings) continue;
      postings.places.push(place);
      postings.frequencies.push(entry & MAX_FREQUENCY);
    }
  }
  return found;
}

/** The postings of larger units, such as files. `groupOf` must not fall from one place to the next. */
export function grouped({ places, frequencies }: Postings, groupOf: ArrayLike<number>): Postings {
  const groups: Postings = { places: [], frequencies: [] };
  let last = -1;
  for (let index = 0; index < places.length; index++) {
    const group = groupOf[places[index]!]!;
    if (last >= 0 && groups.places[last] === group) groups.frequencies[last]! += frequencies[index]!;
    else {
      last = groups.places.push(group) - 1;
      groups.frequencies.push(frequencies[index]!);
    }
  }
  return groups;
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
    const { places, frequencies } = postingsOf(term);
    const worth =
      weight * (rarity(places.length, lengths.length) / rarity(1, lengths.length)) ** RARITY_POWER;
    for (let index = 0; index < places.length; index++) {
      const place = places[index]!;
      const frequency = frequencies[index]!;
      const damping = saturation * (1 - lengthWeight + (lengthWeight * lengths[place]!) / mean);
      scores[place]! += (worth * frequency) / (frequency + damping);
    }
  }
  return scores;
}

export function highest(values: Float64Array): number {
  let best = 0;
  for (let place = 0; place < values.length; place++) best = Math.max(best, values[place]!);
  return best;
}

/** The same values as shares of the highest. */
export function normalised(values: Float64Array): Float64Array {
  const best = highest(values) || 1;
  return values.map((value) => value / best);
}

/** The places whose value is above `floor`, best first, and in their own order where they are equal. */
export function bestFirst(values: Float64Array, floor: number): number[] {
  const places: number[] = [];
  for (let place = 0; place < values.length; place++) if (values[place]! > floor) places.push(place);
  return places.sort((a, b) => values[b]! - values[a]!);
}
