import { definitionTerm } from './definitions';
import { referencesIn, type Reference } from './references';
import { GENERALITIES } from './stop-words';
import { countTerms, endsOf, lacksSubject, withoutStopWords } from './terms';

/** What a question gives to search files by. The maps hold the weight of each term. */
export interface Query {
  words: Map<number, number>;
  /** The words of its first line, where people state their subject before they paste the evidence. */
  opening: Map<number, number>;
  /** The names whose definitions it may be after. */
  definitions: Map<number, number>;
  references: Reference[];
  isAboutTests: boolean;
}

/** What a term in the first line adds to its weight. */
const OPENING_WEIGHT = 1;
/** An ordinary word is less likely to mean a function of that name than one that is written as code. */
const PLAIN_NAME_WEIGHT = 0.3;

/** The terms of what a person asked: none for "thanks" or "what does this project do?". */
export function parseQuestion(question: string): Query {
  const text = endsOf(question);
  return parse(lacksSubject(text, GENERALITIES) ? '' : withoutStopWords(text));
}

/** The terms of a search, whose every word was chosen to be searched for. */
export function parseSearch(query: string): Query {
  const text = endsOf(query);
  return parse(lacksSubject(text) ? text : withoutStopWords(text));
}

function parse(untrimmed: string): Query {
  const text = untrimmed.trim();
  const opening = text.slice(0, 300).split('\n', 1)[0]!;
  const openingTerms = countTerms(opening);
  const words = new Map<number, number>();
  const openingWords = new Map<number, number>();
  for (const [term, occurrences] of countTerms(text)) {
    words.set(term, 1 + Math.log(occurrences) / 2 + (openingTerms.has(term) ? OPENING_WEIGHT : 0));
    if (openingTerms.has(term)) openingWords.set(term, 1);
  }

  const definitions = new Map<number, number>();
  for (const { 0: name, index } of text.matchAll(/[A-Za-z_$][\w$]*/g)) {
    const isDeclared = /\b(?:class|def|function|interface|struct|func|fn) $/.test(
      text.slice(Math.max(0, index - 10), index),
    );
    const isCode =
      isDeclared ||
      /[a-z][A-Z]|_|^[.`]|[(`]$/.test((text[index - 1] ?? '') + name + (text[index + name.length] ?? ''));
    const weight = (isCode ? 1 : PLAIN_NAME_WEIGHT) * (index < opening.length ? 1 + OPENING_WEIGHT : 1);
    const term = definitionTerm(name);
    definitions.set(term, Math.max(weight, definitions.get(term) ?? 0));
  }
  const isAboutTests = /\b(?:tests|tested|specs|examples|benchmarks?|unit test)\b/i.test(opening);
  return { words, opening: openingWords, definitions, references: referencesIn(text), isAboutTests };
}
