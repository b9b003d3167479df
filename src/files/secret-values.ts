// Tells a credential from the code, label or placeholder that may stand in its place. Generated passwords hold
// any symbol anywhere, so each pattern here describes a whole value or a run too long to occur by chance.

const NAME = String.raw`(?:[A-Z][A-Z\d_]*|[a-z_][a-z\d_.-]*(?:[A-Z][a-z]{2,}){0,3}|(?:[A-Z][a-z]{2,}){1,3})`;
const REFERENCE = new RegExp(
  [
    String.raw`^(?:[$:@&*!]${NAME}|\$env:\w+|%${NAME}%|@${NAME}@|__\w+__|<${NAME}>|<[\w-]+ [\w -]+>|\[${NAME}\]|%\w|%\(\w+\)s|<[%?].*[%?]>)$`,
    // A template, such as `${name}`, `{{ name }}` or `{name}`.
    String.raw`^[$#%]?\{${NAME}?\}$|^\$[{(]${NAME}[:)}]|\{(?=[A-Za-z_.]{4})${NAME}\}|[$#][{(](?=[\w.]{4})${NAME}[\s:.)([]|\$\{[A-Za-z]{4}[\w.]*\}|^\{[a-z]{3,}\.[\w.]+\}$|\{\{ |^\{\{.*\}\}$`,
  ].join('|'),
);
const STAND_IN =
  /xxxx|XXXX|\*{4}|^[\w.]+\.[a-z]{3,}\(\)$|^[\w-]{0,12}(?:\.{3}|…)\w{0,4}$|^(?:[Yy]our|YOUR)|[_-](?:[Yy]our|YOUR)[_-]|[_ -](?:here|HERE)$|[Ee]xample|EXAMPLE|[Dd]ummy|[Pp]laceholder|PLACEHOLDER|masked|ABCDEFGH|abcdefgh|[Rr]edacted|REDACTED|^(?:change|replace|CHANGE|REPLACE)[_-]?(?:me|ME|this|THIS)/;
/** A URL or a path says where a secret is kept. */
const ADDRESS =
  /^(?:\w+:\/\/|arn:|[.~]{1,2}\/\w|\/[a-z]{3,}\d?\/[\w.-]{1,20}(?:\/[\w.-]{1,20})*\/?$|[A-Z]:\\[\w\\])/;

const WORD = /[A-Z]?[a-z]{3,}|[A-Z]{4,}/g;
const JOINED_NAME = /^(?:[A-Z]+(?:_(?:[A-Z]+|[A-Z]?\d{1,3}[A-Z]?))+|[a-z]+(?:[_.-](?:[a-z]+|\d{1,3}))+)$/;
const CAMEL_CASE = /^[a-z]*(?:[A-Z][a-z]+)+[A-Z]{0,4}$/;
const UNSPEAKABLE = /^[^aeiouy]+$|[^aeiouy]{5}/i;
/** Words make up four fifths or more of a name, and about a fifth of a generated key. */
const MOST_IN_WORDS = 0.65;

/** Types, settings and stock words that stand beside the name of a credential. */
const KEYWORD =
  /^(?:true|false|null|none|undefined|string|number|boolean|object|required|optional|hidden|enabled|disabled|default|include|inherit|unknown|invalid|missing|empty|prompt|plain|bcrypt|sha\d+|base64|utf-?8|test\w{0,3}|foo(?:bar)?|value|write|sample|\d{1,5}|[~^]?\d+\.\d+\.[\dx]+)$/i;
const SPEAKS_OF_CREDENTIALS =
  /[Pp]ass|[Pp]wd|[Ss]ecret|[Tt]oken|[Kk]ey|[Cc]redential|[Aa]uth|PASS|PWD|SECRET|TOKEN|KEY|AUTH/;

export function isPlaceholder(value: string): boolean {
  return ADDRESS.test(value) || STAND_IN.test(value) || REFERENCE.test(value);
}

/** A name such as `resetPasswordOrKey` or `[type=password]`, which says what a credential is for. */
export function isAboutCredentials(value: string): boolean {
  const words = value.match(/[A-Z][a-z]+|[a-z]{3,}/g) ?? [];
  return (
    /^[\w.=[\]]+$/.test(value) &&
    !/\d$/.test(value) &&
    SPEAKS_OF_CREDENTIALS.test(value) &&
    words.length > 1 &&
    words.join('').length > 0.75 * value.length
  );
}

/** A variable or a chain of members, as people name them. */
export function isCodeName(value: string): boolean {
  return /^(?!\$(?:[A-Z][a-z]+){4}|[A-Z]{5,}[a-z])[$@_]{0,2}(?:[a-z]+|[A-Z][a-z]{2,}|[A-Z]+(?![a-z]))(?:[A-Z][a-z]{2,}|(?:\??\.|_+|::|->)(?:[a-z]+|[A-Z][a-z]{2,}|[A-Z]+(?![a-z])))*[\d$]?$/.test(
    value,
  );
}

export function looksRandom(value: string): boolean {
  const isMixed = /\d/.test(value) ? /[a-z]/i.test(value) : /[a-z][A-Z].*[a-z][A-Z]/.test(value);
  if (!isMixed || JOINED_NAME.test(value) || CAMEL_CASE.test(value) || new Set(value).size < 7) return false;
  // A name seldom holds more than two numbers.
  if ((value.match(/[a-z]\d/gi) ?? []).length > 2) return true;
  const words = (value.match(WORD) ?? []).filter((word) => !UNSPEAKABLE.test(word));
  return words.join('').length < MOST_IN_WORDS * value.replace(/[-_./: ]/g, '').length;
}

/** Generated with symbols, where a digit may be missing and letters may fall into what looks like words. */
function looksScrambled(value: string): boolean {
  if (value.length < 12 || !/[a-z]/i.test(value) || JOINED_NAME.test(value)) return false;
  if (/[!@#$%^&*?+~]/.test(value)) return !isCodeName(value);
  // Names are made of words, so few of their pieces are only one or two letters long.
  const pieces = value.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  return pieces.filter((piece) => piece.length < 3 || UNSPEAKABLE.test(piece)).length > pieces.length / 2;
}

/** A generated key, which needs only a hint from its name. */
export function looksLikeKey(value: string): boolean {
  // WordPress puts spaces in its keys.
  const isOneRun =
    !/\s/.test(value) || (value.length === 64 && !/[a-z]{3} [a-z]{2}.*[a-z]{3} [a-z]{2}/.test(value));
  return (
    value.length >= 16 &&
    isOneRun &&
    isAscii(value) &&
    !(value.length < 40
      ? isPlaceholder(value)
      : ADDRESS.test(value) || /\$\{\w+[.}]|xxxx|ABCDEFGH|abcdefgh/.test(value)) &&
    looksRandom(value)
  );
}

/** Easily taken for a name at this length, so it must mix both cases with numbers, and hold no word. */
export function looksLikeShortToken(value: string): boolean {
  return (
    /^(?!.*[A-Z][a-z]{3})(?=.*[a-z])(?=.*[A-Z])(?=.*\d\D+\d)[A-Za-z\d]{12,15}$/.test(value) &&
    looksRandom(value)
  );
}

/** A password that could not be taken for a name or a word: generated, or a word with a number or a symbol. */
export function looksLikePassword(value: string): boolean {
  if (looksLikeKey(value)) return true;
  // Chinese, Japanese and Thai put no spaces between the words of a sentence.
  if (
    value.length < 7 ||
    /[\s\u0e00-\u0e7f\u3000-\u9fff]/.test(value) ||
    isPlaceholder(value) ||
    KEYWORD.test(value)
  )
    return false;
  if (/^[a-z]{12,}$/.test(value)) return UNSPEAKABLE.test(value) || /[jqxz].*[jqxz]/.test(value);
  return (
    (isAscii(value) && (looksRandom(value) || looksScrambled(value))) ||
    (/\p{L}{3}/u.test(value) &&
      /\d\d$|\d[A-Za-z]+\d|\d.*[!@#$%*?]|[!@#$%*?].*\d|^[a-z]{3,}(?:_[a-z]{3,})?\d$/.test(value) &&
      !/^(?:pass(?:word|wd)?|secret|token|key)\d$/i.test(value))
  );
}

/** Whatever can be a key, for a literal that is certainly given as one. */
export function couldBeKey(value: string): boolean {
  const isOneWord =
    /^[A-Za-z\d]{14,}$/.test(value) && !isCodeName(value) && !SPEAKS_OF_CREDENTIALS.test(value);
  return looksLikePassword(value) || (isOneWord && !isPlaceholder(value));
}

/** Whatever can be a password, for a literal that is certainly given as one. Labels and names are not. */
export function couldBePassword(value: string): boolean {
  if (looksLikePassword(value)) return true;
  if (value.length < 5 || isPlaceholder(value) || KEYWORD.test(value) || !/[A-Za-z\d]/.test(value))
    return false;
  // A phrase in lower case can be a passphrase; a sentence is a label.
  if (/\s/.test(value))
    return (
      /^[a-z]{3,}(?: [a-z]{3,}){3,}$/.test(value) &&
      !/\b(?:the|and|for|not|you|your|must|with|pass\w*|secret)\b/.test(value)
    );
  if (/^[A-Z]?[a-z]+[:.…]?$/.test(value) && /^[A-Z]/.test(value)) return false;
  if (!isAscii(value) || isAboutCredentials(value)) return false;
  const isName = /^[#.-]{0,2}[A-Za-z]+(?:[_.:/-]+[A-Za-z]+)*$/.test(value) && !looksRandom(value);
  return (
    !isName ||
    !(SPEAKS_OF_CREDENTIALS.test(value) && (isCodeName(value) || /^[#.-]|^[a-z]+-[a-z]+$/.test(value)))
  );
}

/** Nothing but a password stands in a URL's login, so all that is not a stock word or a placeholder counts. */
export function looksLikeLogin(login: string): boolean {
  const password = login.slice(login.indexOf(':') + 1);
  return password.length >= 6 && couldBePassword(password);
}

function isAscii(value: string): boolean {
  return /^[ -~]*$/.test(value);
}
