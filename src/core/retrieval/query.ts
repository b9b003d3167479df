import { definitionTerm } from './definitions';
import { referencesIn, type Reference } from './references';
import { pairOf, scanTerms, wordTerm } from './scanner';
import { GENERALITIES } from './stop-words';
import { countTerms, endsOf, lacksSubject, withoutStopWords } from './terms';

/** The weight of each term. */
export type TermWeights = Map<number, number>;

/** What a question gives to search files by. */
export interface Query {
  words: TermWeights;
  /** The words of its first line, where people state their subject before they paste the evidence. */
  title: TermWeights;
  /** The part of the project with which a title begins, as in `fix(css): …`, `net: …` or `[Button] …`. */
  scope: TermWeights;
  /** Neighbouring words as one identifier: `retry delay` finds `retryDelay` and `RETRY_DELAY`. */
  compounds: TermWeights;
  /** Terms that stand near each other, as `nearbyPairs` gives them. */
  pairs: Set<number>;
  /** The terms of its longer words and codes, which do not occur in a text by chance. */
  leads: Set<number>;
  /** The names whose definitions it may be after. */
  definitions: TermWeights;
  references: Reference[];
  /** The words of the title in lower case, for paths that run words together. */
  titleWords: string[];
  isAboutTests: boolean;
  /** It asks how something is, where a report or a request says what should change. */
  isQuestion: boolean;
  /** It is about the last reply, or has too few words to say what it is about, as in "and who calls that?". */
  isRemark: boolean;
}

/** What a term in the first line adds to its weight. */
const TITLE_WEIGHT = 1;
/** An ordinary word is less likely to mean a function of that name than one that is written as code. */
const PLAIN_NAME_WEIGHT = 0.3;
/** How many terms apart two may be and still count as near. */
const PAIR_REACH = 3;
/** In characters. A longer text is a report, even if its title asks something. */
const LONGEST_QUESTION = 600;
/** The most words of substance that a remark has, and one that refers to something said before. */
const REMARK_WORDS = { any: 1, referring: 3 };
/** A paragraph with more distinct terms is a pasted log or configuration, and each of them counts for less. */
const PARAGRAPH_TERMS = 40;

/** What an issue template and its pictures add to a report. They say nothing of its subject. */
const BOILERPLATE = [
  /<!--[^]{0,2000}?-->/g,
  /!\[[^\]\n]{0,200}\]\([^)\s]{1,500}\)|<img [^>]{1,500}>/g,
  /\bhttps?:\/\/(?![^\s)]{0,200}\/(?:blob|tree|src|lib)\/)[^\s)]+/g,
  /^(?:#{1,6} |\*\*|__)\W{0,4}(?:(?:describe|expected|actual|current|steps|how|to|reproduc\w+|environment|additional|context|possible|is your|screenshots?|version|your|description|bug|summary|what|system)\b.{0,70})$/gim,
  /^[-* \t]{0,6}(?:\[.\] .*|\W{0,2}(?:browser|os|operating system|platform|[\w. ]{0,30}version)[\w ]{0,20}\W{0,2}:.{0,60})$/gim,
];
const REFERS_BACK = /\b(?:it|its|that|this|these|those|them|they|there|above|same)\b/i;
const ABOUT_REPLY =
  /\b(?:(?:your|the|that|this) (?:answer|explanation|suggestion)|are you sure|you (?:said|wrote)|rephrase|reword)\b/i;
const SCOPE = /^(?:\w{0,10}\(([^)]{1,40})\)|\[([^\]]{1,40})\]|([\w/.,-]{1,40}):)/;
const QUESTION =
  /^\W*(?:what|why|how|where|which|who|when (?:does|is|do|are)|explain|describe|show)\b|[?？]\s*$/i;

/** The terms of what a person asked: none for "thanks" or "what does this project do?". */
export function parseQuestion(question: string): Query {
  const [, title = '', body = ''] = /^(.*)([^]*)$/.exec(endsOf(question).replace(/\r\n?/g, '\n').trim())!;
  const text = title + BOILERPLATE.reduce((rest, pattern) => rest.replace(pattern, ' '), body);
  return parse(lacksSubject(text, GENERALITIES) ? '' : withoutStopWords(text), question);
}

/** The terms of a search, whose every word was chosen to be searched for. */
export function parseSearch(search: string): Query {
  const text = endsOf(search);
  return parse(lacksSubject(text) ? text : withoutStopWords(text), search);
}

function parse(untrimmed: string, original: string): Query {
  const text = untrimmed.trim();
  const firstLine = text.slice(0, 400).split('\n', 1)[0]!;
  const title = weightsOf(firstLine);
  const words = weightsByParagraph(text);
  for (const term of title.keys()) words.set(term, (words.get(term) ?? 1) + TITLE_WEIGHT);
  const opening = original.trim().slice(0, 1000).split('\n', 1)[0]!;
  const subjectWords =
    text
      .slice(0, 400)
      .match(/[\p{L}\p{N}_]+/gu)
      ?.filter((word) => !lacksSubject(word)) ?? [];
  return {
    words,
    title,
    scope: new Map(
      [...weightsOf(SCOPE.exec(opening)?.slice(1).join(' ') ?? '')].filter(([term]) => words.has(term)),
    ),
    compounds: compoundsOf(text, firstLine.length),
    pairs: new Set(nearbyPairs(scanTerms(text.slice(0, 4000)), words).keys()),
    leads: new Set(countTerms(text.match(/[\w$]{5,}|[A-Z\d]{2,}/g)?.join(' ') ?? '').keys()),
    definitions: definitionsOf(text, firstLine.length),
    references: referencesIn(endsOf(original)),
    titleWords: [...new Set(firstLine.toLowerCase().match(/[a-z]{4,}/g))],
    isAboutTests: /\b(?:tests?|tested|specs|examples?|benchmarks?)\b/i.test(firstLine),
    isQuestion: QUESTION.test(opening) && text.length < LONGEST_QUESTION,
    isRemark:
      ABOUT_REPLY.test(opening) ||
      subjectWords.length <= (REFERS_BACK.test(opening) ? REMARK_WORDS.referring : REMARK_WORDS.any),
  };
}

function weightsOf(text: string): TermWeights {
  return new Map(Array.from(countTerms(text), ([term, times]) => [term, 1 + Math.log(times) / 2]));
}

function weightsByParagraph(text: string): TermWeights {
  const times: TermWeights = new Map();
  for (const [paragraph] of text.matchAll(/```[^]*?(?:```|$)|(?:(?!```).+\n?)+/g)) {
    const counts = countTerms(paragraph);
    const share = Math.min(1, Math.sqrt(PARAGRAPH_TERMS / counts.size));
    for (const [term, count] of counts) times.set(term, (times.get(term) ?? 0) + share * Math.sqrt(count));
  }
  return new Map(Array.from(times, ([term, total]) => [term, total < 1 ? total : 1 + Math.log(total) / 1.5]));
}

function compoundsOf(text: string, titleLength: number): TermWeights {
  const compounds: TermWeights = new Map();
  const words = [...text.slice(0, 4000).matchAll(/[A-Za-z]{2,}/g)];
  words.forEach(({ 0: word, index }, at) => {
    const [second, third] = [words[at + 1]?.[0], words[at + 2]?.[0]];
    if (!second) return;
    for (const joined of [word + second, second + word, ...(third ? [word + second + third] : [])]) {
      const term = wordTerm(joined);
      compounds.set(term, Math.max(compounds.get(term) ?? 0, index < titleLength ? 1 + TITLE_WEIGHT : 1));
    }
  });
  return compounds;
}

function definitionsOf(text: string, titleLength: number): TermWeights {
  const definitions: TermWeights = new Map();
  for (const { 0: name, index } of text.matchAll(/[A-Za-z_$][\w$]*/g)) {
    const isDeclared = /\b(?:class|def|function|interface|struct|func|fn) $/.test(
      text.slice(Math.max(0, index - 10), index),
    );
    const isCode =
      isDeclared ||
      /[a-z][A-Z]|_|^[.`]|[(`]$/.test((text[index - 1] ?? '') + name + (text[index + name.length] ?? ''));
    const weight = (isCode ? 1 : PLAIN_NAME_WEIGHT) * (index < titleLength ? 1 + TITLE_WEIGHT : 1);
    const term = definitionTerm(name);
    definitions.set(term, Math.max(weight, definitions.get(term) ?? 0));
  }
  return definitions;
}

/** Each two of the weighted terms that stand near each other, in either order, with the lesser weight. */
export function nearbyPairs(terms: Int32Array, weights: TermWeights): TermWeights {
  const pairs: TermWeights = new Map();
  let last = -Infinity;
  terms.forEach((term, at) => {
    if (!weights.has(term)) return;
    const other = at - last <= PAIR_REACH ? terms[last]! : term;
    const pair = pairOf(Math.min(other, term), Math.max(other, term));
    if (other !== term) pairs.set(pair, Math.min(weights.get(other)!, weights.get(term)!));
    last = at;
  });
  return pairs;
}
