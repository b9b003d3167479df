import { findTerms, rarity, termsIn, type Bag } from './bm25';
import { countTerms } from './terms';

/** Words with which a decision is made, or an earlier one is changed. */
const DECIDING =
  /\b(?:decided?|decision|chose|choose|let['’]s (?:use|go)|go(?:ing)? with|we(?:['’]ll| will| should) use|settled?|agreed?|recommend|pick(?:ed)?)\b|결정|决定|決定|決め/i;
const CHANGING =
  /\b(?:instead|no longer|any ?more|switch(?:ed|ing)?|mov(?:e|ed|ing)\b.{0,80}\b(?:to|off|onto|into)|migrat\w+|replac\w+|drop(?:ped|ping)?|scrap\w*|abandon\w*|revert\w*|change of plan|changed? (?:my|our) minds?|second thought|from now on|rather than)\b|대신|바꾸|바꿔|옮기|改用|改为|换成|代わりに|変更/i;
/** How many of a passage's rarest terms stand for its subject. */
const SUBJECT_TERMS = 12;
const MOST = { sharing: 3, unrelated: 2, examined: 2000 };
const CHANGE_TERMS = countTerms(
  'instead longer anymore switch move migrate replace drop scrap abandon revert plan mind thought rather 대신 바꾸 바꿔 옮기 改用 改为 换成 代わり 変更',
);

/**
 * The later passages that may overrule the best ones, if those are about a decision. A change of mind is seldom put in the words of the first
 * decision or of the question, so it is found by its own kind of wording: first where it shares a rare term with
 * the best passages, and then the most unusual wherever it stands.
 */
export function laterRevisions(
  question: string,
  bags: Bag[],
  best: number[],
  textOf: (at: number) => string,
): number[] {
  if (best.length === 0 || ![question, ...best.map(textOf)].some((text) => DECIDING.test(text))) return [];
  const first = Math.min(...best);
  const bestTerms = new Set(best.flatMap((at) => termsIn(bags[at]!)));
  const found = findTerms(bags, [...bestTerms, ...CHANGE_TERMS.keys()]);
  const frequencyOf = (term: number) => found.get(term)!.documents.length;

  const changes = new Map<number, number>();
  const rarestFirst = [...CHANGE_TERMS.keys()].sort((a, b) => frequencyOf(a) - frequencyOf(b));
  const later = rarestFirst.flatMap((term) =>
    [...found.get(term)!.documents].filter((at) => at > first).reverse(),
  );
  for (const at of later.slice(0, MOST.examined))
    if (!best.includes(at) && CHANGING.test(textOf(at))) changes.set(at, 0);

  const subject = [...bestTerms].filter((term) => frequencyOf(term) > 1 && !CHANGE_TERMS.has(term));
  for (const term of subject
    .sort((a, b) => frequencyOf(a) - frequencyOf(b))
    .slice(0, SUBJECT_TERMS * best.length)) {
    const weight = rarity(frequencyOf(term), bags.length) ** 2;
    for (const at of found.get(term)!.documents)
      if (changes.has(at)) changes.set(at, changes.get(at)! + weight);
  }
  const sharing = [...changes].filter(([, score]) => score > 0).sort((a, b) => b[1] - a[1] || b[0] - a[0]);
  const revisions = sharing.slice(0, MOST.sharing).map(([at]) => at);
  return [
    ...revisions,
    ...[...changes.keys()].filter((at) => !revisions.includes(at)).slice(0, MOST.unrelated),
  ];
}
