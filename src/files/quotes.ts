import type { Originals } from '../core/ports';
import { sum } from '../core/util';
import { replaceSecrets } from './mask';
import type { Range } from './range';
import type { Pause } from './pause';

const WORD = /\w(?:[\w@#$%^&+/~.!?-]*\w)?|[^\0-\x7f\s\p{P}]+/gu;
/** A password, an id, an account's number or an address: one such word is a quote by itself. */
const CODE = /^(?=.*\d)(?:(?=.*[A-Za-z]).{6}|(?:\D*\d){7})|\w@[\w-]+\./;
const LONGEST_CODE = 400;
/** Shorter phrases recur by chance. */
const PHRASE = { words: 5, characters: 24 };

/** Masks the phrases and codes that texts share with hidden originals, as a reply does that quotes a file. */
export async function maskQuotes(
  texts: string[],
  { hidden, setAside, sent }: Originals,
  pause: Pause,
): Promise<string[]> {
  // A quote has all its words on both sides, so those of the shorter side rule out most phrases at least cost.
  const withheld = [...hidden, ...setAside];
  const lengthOf = (side: string[]) => sum(side, ({ length }) => length);
  const vocabulary = new Set<string>();
  for (const text of lengthOf(texts) < lengthOf(withheld) ? texts : withheld)
    for (const [word] of text.matchAll(WORD)) vocabulary.add(word);
  const used = new Set<string>();
  for (const text of texts) visitQuotable(text, vocabulary, (quote) => used.add(quote));

  const quotes = new Set<string>();
  const visitAll = async (originals: string[], visit: (quote: string) => void) => {
    for (const text of originals) {
      visitQuotable(text, vocabulary, visit);
      await pause();
    }
  };
  await visitAll(hidden, (quote) => used.has(quote) && quotes.add(quote));
  await visitAll(setAside, (quote) => used.has(quote) && !quote.includes(' ') && quotes.add(quote));
  if (quotes.size > 0) await visitAll(sent, (quote) => quotes.delete(quote));
  if (quotes.size === 0) return texts;

  return texts.map((text) => {
    const ranges: Range[] = [];
    visitQuotable(text, vocabulary, (quote, from, end) => {
      if (!quotes.has(quote)) return;
      let start = from;
      while (ranges.length > 0 && ranges.at(-1)![1] > start) start = Math.min(start, ranges.pop()![0]);
      ranges.push([start, end]);
    });
    return replaceSecrets(text, ranges).text;
  });
}

/** Visits each code and each phrase, in the order of their ends. Words outside the vocabulary cannot be in a quote. */
function visitQuotable(
  text: string,
  vocabulary: Set<string>,
  visit: (quote: string, start: number, end: number) => void,
): void {
  const words: string[] = [];
  const starts: number[] = [];
  for (const { 0: word, index } of text.matchAll(WORD)) {
    if (!vocabulary.has(word)) {
      words.length = starts.length = 0;
      continue;
    }
    if (CODE.test(word.slice(0, LONGEST_CODE))) visit(word, index, index + word.length);
    words.push(word);
    starts.push(index);
    if (words.length < PHRASE.words) continue;
    const phrase = words.join(' ');
    if (phrase.length >= PHRASE.characters) visit(phrase, starts[0]!, index + word.length);
    words.shift();
    starts.shift();
  }
}
