import { scanTerms } from './scanner';
import { SMALL_TALK, STOP_PHRASES, STOP_WORDS } from './stop-words';

/** The start and end of a long text, where people put what they are asking. */
export function endsOf(text: string, length = 60_000): string {
  return text.length <= length ? text : `${text.slice(0, length / 2)}\n${text.slice(-length / 2)}`;
}

export function countTerms(text: string): Map<number, number> {
  const counts = new Map<number, number>();
  for (const term of scanTerms(text)) counts.set(term, (counts.get(term) ?? 0) + 1);
  return counts;
}

/** A word by itself. In `all(`, `--only` and `os.where` the same letters are code, and matter. */
const PLAIN_WORD = /(?<![\p{L}\p{N}_`./-])\p{L}+(?![\p{L}\p{N}_`(]|[./-][\p{L}\p{N}])/gu;

export function withoutStopWords(text: string): string {
  return text
    .replace(STOP_PHRASES, ' ')
    .replace(PLAIN_WORD, (word) => (STOP_WORDS.has(word.toLowerCase()) ? '' : word));
}

/** Whether a text names nothing to look for, as "thanks, that works" does. `vague` words name nothing either. */
export function lacksSubject(text: string, vague?: ReadonlySet<string>): boolean {
  const rest = withoutStopWords(text)
    .toLowerCase()
    .replace(PLAIN_WORD, (word) => (SMALL_TALK.has(word) || vague?.has(word) ? '' : word));
  return !/[\p{L}\p{N}]/u.test(rest);
}

const ASSENT = {
  characters: 60,
  words:
    /^\W*(?:ok(?:ay)?|yes|yeah|yep|sure|no|nope|go|do (?:it|that|so)|sounds|agreed?|option|let['’]s do|the (?:first|second|third|last|latter|former))\b/i,
};

/** Whether a message means nothing without the one that it answers, as "ok, go with that" does. */
export function isAssent(text: string): boolean {
  return (
    text.length < ASSENT.characters && text.trim() !== '' && (ASSENT.words.test(text) || lacksSubject(text))
  );
}

/** At most 32 hashes of the words that a text is about, the most frequent first. */
export function topicOf(text: string): number[] {
  const words = withoutStopWords(endsOf(text, 8000).replace(/[-./:`(]|\b(?:\d\w*|\w{1,2})\b/g, ' '));
  if (lacksSubject(words)) return [];
  return [...countTerms(words)]
    .sort((a, b) => b[1] - a[1])
    .slice(0, 32)
    .map(([term]) => term);
}
