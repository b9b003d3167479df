import { parseRegExpLiteral, type AST } from '@eslint-community/regexpp';
import { LookupError } from './lookup-error';

const LONGEST_PATTERN = 4000;

const POSIX_CLASSES = new Map(
  Object.entries({
    alnum: 'a-zA-Z0-9',
    alpha: 'a-zA-Z',
    blank: ' \\t',
    cntrl: '\\x00-\\x1f\\x7f',
    digit: '0-9',
    graph: '!-~',
    lower: 'a-z',
    print: ' -~',
    punct: '!-\\/:-@\\[-`{-~',
    space: '\\s',
    upper: 'A-Z',
    word: '\\w',
    xdigit: '0-9a-fA-F',
  }).map(([name, members]) => [`[:${name}:]`, members]),
);

/** What grep, RE2 and Python spell differently from JavaScript. */
const SPELLINGS = new Map(
  Object.entries({
    '\\<': '\\b(?=\\w)',
    '\\>': '\\b(?<=\\w)',
    '\\A': '^',
    '\\z': '$',
    '\\Z': '$',
    '(?P<': '(?<',
    '{': '\\{',
    '}': '\\}',
    ']': '\\]',
  }),
);

const TOKEN =
  /\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\\[pPux]\{[^}]*\}|\\.|\{(?:\d+,?\d*|,\d+)\}|\(\?P<|[{}\]]/gsu;
const TOKEN_IN_CLASS = /\[:\w+:\]|\\[pPux]\{[^}]*\}|\\[dswDSW]-|-(?=\\[dswDSW])|\\.|\]/gsu;

/** A regular expression that is tried on one line at a time. */
export interface Pattern {
  regex: RegExp;
  syntax: AST.Pattern;
}

/** Takes JavaScript's syntax, and the spellings of other dialects that models write. */
export function parsePattern(written: string, ignoreCase = false): Pattern {
  if (written.length > LONGEST_PATTERN)
    throw new LookupError(`A pattern may have at most ${LONGEST_PATTERN} characters.`);
  const body = written.replace(/^\(\?i\)/, '');
  const source = body.replace(TOKEN, respell);
  try {
    const regex = new RegExp(source, ignoreCase || body !== written ? 'isu' : 'su');
    const { pattern: syntax } = parseRegExpLiteral(regex);
    return { regex, syntax };
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const reason = error.message.slice(error.message.lastIndexOf(': ') + 2);
    throw new LookupError(
      `That is no regular expression (${reason}). Escape punctuation with a backslash to match it literally.`,
    );
  }
}

function respell(token: string): string {
  if (token.startsWith('[')) return `[${token.slice(1, -1).replace(TOKEN_IN_CLASS, respellInClass)}]`;
  if (token === '\\n') throw new LookupError('A pattern matches within one line, so it cannot hold \\n.');
  return SPELLINGS.get(token) ?? respellEscape(token.replace('{,', '{0,'));
}

function respellInClass(token: string): string {
  if (token === ']') return '\\]';
  if (token.endsWith('-')) return token === '\\-' ? token : `${token.slice(0, -1)}\\-`;
  if (!token.startsWith('[:')) return respellEscape(token);
  const members = POSIX_CLASSES.get(token);
  if (!members) throw new LookupError(`There is no character class ${token}.`);
  return members;
}

/** In Unicode mode, JavaScript refuses a backslash before punctuation that needs none. */
function respellEscape(token: string): string {
  return /^\\[^\da-zA-Z^$\\.*+?()[\]{}|/]$/u.test(token) ? token.slice(1) : token.replace('\\x{', '\\u{');
}

export function escapePattern(text: string): string {
  return text.replace(/[\^$\\.*+?()[\]{}|]/g, '\\$&');
}

/** The pattern of a name that is no part of a longer one. */
export function wordPattern(name: string): Pattern {
  return parsePattern(`(?<![\\p{L}\\p{N}_])${escapePattern(name)}(?![\\p{L}\\p{N}_])`);
}
