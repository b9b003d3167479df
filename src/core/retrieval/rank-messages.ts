import { sum } from '../util';
import {
  bestFirst,
  findTerms,
  normalised,
  rarity,
  scoresOf,
  sizesOf,
  termsIn,
  type Bag,
  type Postings,
} from './bm25';
import { countTerms, endsOf, lacksSubject, withoutStopWords } from './terms';

const OWN_WORDS = { saturation: 1.2, lengthWeight: 0.2 };
/** An answer often shares no word with a later question, while the message that prompted it does. */
const NEIGHBOURS = { previous: 0.35, next: 0.25, second: 0.15 };
/** A subject runs through an exchange and through a day's talk, and its date or name is given only once. */
const WINDOWS = [
  { reach: 5, weight: 0.6 },
  { reach: 50, weight: 0.6 },
];
/** Windows are scored by the rarest terms alone, since each term costs a pass over the chat. */
const WINDOW_TERMS = 16;
/** The question is expanded with the rare words of the best passages, which find the same subject in other terms. */
const FEEDBACK = { passages: 8, terms: 20, frequency: 0.05, weight: 0.5, saturation: 1.2, lengthWeight: 0.6 };
/**
 * The fit at which relevance is 1. Fit is the largest share of the question in one passage, times its share in the
 * whole chat.
 */
const FULL_FIT = 0.3;

/** How much each passage of a chat bears on a question, and from 0 to 1, how much the chat does at all. */
export function rankMessages(bags: Bag[], question: string): { scores: Float64Array; relevance: number } {
  const text = endsOf(question);
  const found = findTerms(bags, countTerms(lacksSubject(text) ? '' : withoutStopWords(text)).keys());
  const present = [...found.values()].filter(({ documents }) => documents.length > 0);
  if (present.length === 0) return { scores: new Float64Array(bags.length), relevance: 0 };

  const lengths = sizesOf(bags);
  const weights = Array.from(found.keys(), (term): [number, number] => [term, 1]);
  const own = normalised(scoresOf(lengths, OWN_WORDS, weights, (term) => found.get(term)!));
  const ownAt = (at: number) => (at >= 0 && at < own.length ? own[at]! : 0);
  const scores = own.map(
    (value, at) =>
      value +
      NEIGHBOURS.previous * ownAt(at - 1) +
      NEIGHBOURS.next * ownAt(at + 1) +
      NEIGHBOURS.second * Math.max(ownAt(at - 2), ownAt(at + 2)),
  );
  const rarest = present.sort((a, b) => a.documents.length - b.documents.length).slice(0, WINDOW_TERMS);
  for (const { reach, weight } of WINDOWS) addTo(scores, windowScores(rarest, bags.length, reach), weight);
  addTo(
    scores,
    feedbackScores(
      bags,
      lengths,
      scores.map((score, at) => (own[at]! > 0 ? score : 0)),
      found,
    ),
    FEEDBACK.weight,
  );
  const fit = coverage([...found.values()], bags.length) * (present.length / found.size);
  return { scores, relevance: Math.min(1, fit / FULL_FIT) ** 3 };
}

function addTo(scores: Float64Array, signal: Float64Array, weight: number): void {
  normalised(signal).forEach((value, at) => (scores[at]! += weight * value));
}

/** BM25 over each passage's surroundings, in which an occurrence fades with its distance. */
function windowScores(terms: Postings[], total: number, reach: number): Float64Array {
  const scores = new Float64Array(total);
  const nearby = new Float64Array(total);
  const fade = Math.exp(-1 / reach);
  // Arithmetic on numbers too small for a normal float is very slow, and this keeps them from arising.
  const trace = 1e-12;
  for (const { documents } of terms) {
    nearby.fill(trace);
    for (const at of documents) nearby[at] = 1;
    for (let at = 1; at < total; at++) nearby[at]! += nearby[at - 1]! * fade;
    for (let at = total - 2; at >= 0; at--) {
      nearby[at] = nearby[at]! * (1 - fade * fade) + nearby[at + 1]! * fade;
    }
    const weight = rarity(documents.length, total);
    for (let at = 0; at < total; at++) scores[at]! += (weight * nearby[at]!) / (nearby[at]! + 1);
  }
  return scores;
}

function feedbackScores(
  bags: Bag[],
  lengths: number[],
  scores: Float64Array,
  asked: Map<number, Postings>,
): Float64Array {
  const expansion = new Map<number, number>();
  for (const at of bestFirst(scores, 1).slice(0, FEEDBACK.passages)) {
    for (const term of termsIn(bags[at]!)) {
      if (!asked.has(term)) expansion.set(term, (expansion.get(term) ?? 0) + scores[at]!);
    }
  }
  const found = findTerms(bags, expansion.keys());
  const frequency = (term: number) => found.get(term)!.documents.length;
  const usefulness = ([term, weight]: [number, number]) => weight * rarity(frequency(term), bags.length) ** 2;
  // A word that occurs once or twice finds no new passages, and a common one finds too many.
  const isUseful = ([term]: [number, number]) =>
    frequency(term) > 2 && frequency(term) < bags.length * FEEDBACK.frequency;
  const best = [...expansion].filter(isUseful).sort((a, b) => usefulness(b) - usefulness(a));
  return scoresOf(lengths, FEEDBACK, best.slice(0, FEEDBACK.terms), (term) => found.get(term)!);
}

/** The greatest share of a question that one passage holds, relative to the weight of its 12 rarest terms. */
function coverage(terms: Postings[], total: number): number {
  const weightOf = ({ documents }: Postings) => rarity(Math.max(1, documents.length), total);
  const held = new Float64Array(total);
  let best = 0;
  for (const term of terms) {
    const weight = weightOf(term);
    for (const at of term.documents) best = Math.max(best, (held[at]! += weight));
  }
  const weights = terms.map(weightOf).sort((a, b) => b - a);
  return best / sum(weights.slice(0, 12), (weight) => weight);
}
