import { sum } from '../util';
import { bestFirst, findTerms, normalised, rarity, scoresOf, termsIn, type Bag, type Postings } from './bm25';
import { countTerms, endsOf, lacksSubject, withoutStopWords } from './terms';

const OWN_WORDS = { saturation: 1.2, lengthWeight: 0.2 };
/** An answer often shares no word with a later question, while the message that prompted it does. */
const NEIGHBOURS = { previous: 0.35, next: 0.25, second: 0.15 };
/** A subject runs through an exchange and through a sitting, and its date or name is given only once. */
const STRETCHES = [
  { reach: 5, weight: 0.6 },
  { reach: 50, weight: 0.6 },
];
/** Stretches are scored by the rarest terms alone, since each term costs a pass over the chat. */
const STRETCH_TERMS = 16;
/** The best passages lend their own rare words, which find the same subject in other terms. */
const FEEDBACK = { passages: 8, terms: 20, spread: 0.05, weight: 0.5, saturation: 1.2, lengthWeight: 0.6 };
/** A question fits a chat by the share of it that one passage holds, times the share that the chat does. */
const FULL_FIT = 0.3;

/** How much each passage of a chat bears on a question, and from 0 to 1, how much the chat does at all. */
export function rankMessages(bags: Bag[], question: string): { scores: Float64Array; bearing: number } {
  const text = endsOf(question);
  const found = findTerms(bags, countTerms(lacksSubject(text) ? '' : withoutStopWords(text)).keys());
  const present = [...found.values()].filter(({ places }) => places.length > 0);
  if (present.length === 0) return { scores: new Float64Array(bags.length), bearing: 0 };

  const lengths = bags.map((bag) => bag.length);
  const weights = Array.from(found.keys(), (term): [number, number] => [term, 1]);
  const own = normalised(scoresOf(lengths, OWN_WORDS, weights, (term) => found.get(term)!));
  const ownAt = (place: number) => (place >= 0 && place < own.length ? own[place]! : 0);
  const scores = own.map(
    (value, place) =>
      value +
      NEIGHBOURS.previous * ownAt(place - 1) +
      NEIGHBOURS.next * ownAt(place + 1) +
      NEIGHBOURS.second * Math.max(ownAt(place - 2), ownAt(place + 2)),
  );
  const rarest = present.sort((a, b) => a.places.length - b.places.length).slice(0, STRETCH_TERMS);
  for (const { reach, weight } of STRETCHES) addTo(scores, stretchScores(rarest, bags.length, reach), weight);
  addTo(
    scores,
    feedbackScores(
      bags,
      lengths,
      scores.map((score, place) => (own[place]! > 0 ? score : 0)),
      found,
    ),
    FEEDBACK.weight,
  );
  const fit = coverage([...found.values()], bags.length) * (present.length / found.size);
  return { scores, bearing: Math.min(1, fit / FULL_FIT) ** 3 };
}

function addTo(scores: Float64Array, signal: Float64Array, weight: number): void {
  normalised(signal).forEach((value, place) => (scores[place]! += weight * value));
}

/** BM25 over each passage's surroundings, in which an occurrence fades with its distance. */
function stretchScores(terms: Postings[], total: number, reach: number): Float64Array {
  const scores = new Float64Array(total);
  const nearby = new Float64Array(total);
  const fade = Math.exp(-1 / reach);
  // Arithmetic on numbers too small for a normal float is very slow, and this keeps them from arising.
  const trace = 1e-12;
  for (const { places } of terms) {
    nearby.fill(trace);
    for (const place of places) nearby[place] = 1;
    for (let place = 1; place < total; place++) nearby[place]! += nearby[place - 1]! * fade;
    for (let place = total - 2; place >= 0; place--) {
      nearby[place] = nearby[place]! * (1 - fade * fade) + nearby[place + 1]! * fade;
    }
    const worth = rarity(places.length, total);
    for (let place = 0; place < total; place++)
      scores[place]! += (worth * nearby[place]!) / (nearby[place]! + 1);
  }
  return scores;
}

function feedbackScores(
  bags: Bag[],
  lengths: number[],
  scores: Float64Array,
  asked: Map<number, Postings>,
): Float64Array {
  const lent = new Map<number, number>();
  for (const place of bestFirst(scores, 1).slice(0, FEEDBACK.passages)) {
    for (const term of termsIn(bags[place]!)) {
      if (!asked.has(term)) lent.set(term, (lent.get(term) ?? 0) + scores[place]!);
    }
  }
  const found = findTerms(bags, lent.keys());
  const spread = (term: number) => found.get(term)!.places.length;
  const promise = ([term, weight]: [number, number]) => weight * rarity(spread(term), bags.length) ** 2;
  // A word that occurs only once or twice leads nowhere new, and a common one leads everywhere.
  const leadsOn = ([term]: [number, number]) =>
    spread(term) > 2 && spread(term) < bags.length * FEEDBACK.spread;
  const best = [...lent].filter(leadsOn).sort((a, b) => promise(b) - promise(a));
  return scoresOf(lengths, FEEDBACK, best.slice(0, FEEDBACK.terms), (term) => found.get(term)!);
}

/** The greatest share of a question that one passage holds. Of a long question, the rarest dozen terms are all. */
function coverage(terms: Postings[], total: number): number {
  const worthOf = ({ places }: Postings) => rarity(Math.max(1, places.length), total);
  const held = new Float64Array(total);
  let best = 0;
  for (const term of terms) {
    const worth = worthOf(term);
    for (const place of term.places) best = Math.max(best, (held[place]! += worth));
  }
  const worths = terms.map(worthOf).sort((a, b) => b - a);
  return best / sum(worths.slice(0, 12), (worth) => worth);
}
