/** Tells a credential from the code, placeholder or sample that may stand in its place. */

const PLACEHOLDER = /^[$%@<[{]\w|[$#%][{(]\w|\{[\w.{ ]*\}|%[sdv]\b|\.\.\.|\*\*\*|xxxx|example|dummy|masked/i;
const WORD = /[A-Z]?[a-z]{3,}|[A-Z]{4,}/g;
const JOINED_NAME = /^(?:[A-Z]+(?:_(?:[A-Z]+|\d{1,3}))+|[a-z]+(?:[_.-](?:[a-z]+|\d{1,3}))+)$/;
const CAMEL_CASE = /^[a-z]*(?:[A-Z][a-z]+)+[A-Z]{0,4}$/;
const UNSPEAKABLE = /^[^aeiouy]+$|[^aeiouy]{5}/i;

/** Words make up four fifths or more of a name, and about a fifth of a generated key. */
const MOST_IN_WORDS = 0.65;

export function looksRandom(value: string): boolean {
  const isMixed = /\d/.test(value) ? /[a-z]/i.test(value) : /[a-z][A-Z].*[a-z][A-Z]/.test(value);
  if (!isMixed || JOINED_NAME.test(value) || CAMEL_CASE.test(value) || new Set(value).size < 7) return false;
  // A name seldom holds more than two numbers.
  if ((value.match(/[a-z]\d/gi) ?? []).length > 2) return true;
  const words = (value.match(WORD) ?? []).filter((word) => !UNSPEAKABLE.test(word));
  return words.join('').length < MOST_IN_WORDS * value.replace(/[-_./: ]/g, '').length;
}

/** Symbols fall anywhere in a long generated key, so only a short value is taken for a placeholder by them. */
export function looksLikeKey(value: string): boolean {
  return (
    value.length >= 16 &&
    !(value.length < 40 && PLACEHOLDER.test(value)) &&
    !isAddress(value) &&
    looksRandom(value)
  );
}

/** Nothing but a password stands in a URL's login, so all that is not a plain word or a placeholder counts. */
export function looksLikeLogin(login: string): boolean {
  const password = login.slice(login.indexOf(':') + 1);
  return looksLikePassword(password) || (isNoSample(password) && /^(?=.*[a-z]).+[A-Z\d]/.test(password));
}

/** People also make passwords of a word and a number. */
export function looksLikePassword(value: string): boolean {
  if (looksLikeKey(value)) return true;
  if (!isNoSample(value)) return false;
  return (
    looksRandom(value) || (/[a-z]{3}/i.test(value) && /\d\d$|\d[A-Za-z]+\d|\d.*[!@#]|[!@#].*\d/.test(value))
  );
}

/** A password that calls itself one is a sample. */
function isNoSample(value: string): boolean {
  return value.length >= 8 && !PLACEHOLDER.test(value) && !isAddress(value) && !/pass|pwd/i.test(value);
}

/** A URL or a path says where a secret is kept. */
function isAddress(value: string): boolean {
  return /^(?:\w+:\/\/|arn:|[.~]{1,2}\/)/.test(value);
}
