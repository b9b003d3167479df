import { memoized } from '../core/util/memoized';
import { CREDENTIAL_WORD, strengthOf, type Strength } from './credential-names';
import type { Range } from './range';
import {
  couldBeKey,
  couldBePassword,
  isAboutCredentials,
  isCodeName,
  looksLikeKey,
  looksLikeShortToken,
  looksLikePassword,
} from './secret-values';

// Finds a literal value beside a credential's name. No language is parsed: from each name, a few patterns step
// over the syntax that languages put between a name and its value.

/** In these a value needs no quotes, so a bare word is a literal. In source code it is a variable. */
const SETTINGS_FILE =
  /\.(?:ya?ml|properties|ini|cfg|conf|cnf|config|env|xml|service)(?:\.(?:example|sample|dist|template))?$/i;

const SOURCE_FILE =
  /\.(?:[cm]?[jt]sx?|py[iw]?|java|kts?|scala|go|rs|rb|php|cs|swift|dart|[ch](?:pp)?|cc|lua|exs?|vue|svelte)$/i;

const LONGEST_NAME = 80;
/** How much of its line before a name is looked at. */
const LOOK_BACK = 120;

const QUOTE = String.raw`\\{0,3}["'\x60]`;
/** What closes a name that is in quotes, brackets or Markdown's bold. */
const CLOSE = String.raw`(?:${QUOTE})?(?:\]|\[\d*\]|\*\*)?`;
/** A type, or the accessors of a C# property. */
const TYPE = String.raw`(?:\??:[ \t]*[&A-Za-z][\w&'<>[\]|.?; ]{0,40}?|[ \t]+(?:string|As String|\{ get;[\w; ]{0,20}\}))(?=[ \t]*=[^=>])`;
const ASSIGN = String.raw`(?:[:?+|]{0,2}=>?|[!=]==?|<-|:-?|：)(?![:=])`;
const sticky = (source: string, flags = '') => new RegExp(source, `y${flags}`);

/** Each leads from the end of a name to the start of its value. */
const ASSIGNMENT = sticky(String.raw`${CLOSE}(?:${TYPE})?[ \t]{0,40}${ASSIGN}(?:\*\*(?= ))?[ \t]{0,40}`);
const FALLBACK = sticky(
  String.raw`${CLOSE}\)?\s{0,40}(?:\|\||\?\?|\?:|or\b|\{|\.(?:unwrap_or|orElse|getOrElse)\w*\((?:\|_?\| ?)?)\s{0,40}`,
);
const CALL = sticky(String.raw`\(\s{0,40}`);
const NEXT_ARGUMENT = sticky(
  String.raw`${QUOTE}\)?(?:,\s{0,40}(?:default\w*\s?[:=]\s?)?|\.(?:fill|type|send_?[kK]eys)\()`,
);
const ELEMENT = sticky(String.raw`(?:["'](?: [\w:]+="[^"\n]{0,40}"){0,3})?>\s{0,40}(?:<!\[CDATA\[|<value>)?`);
const SPACE = sticky(
  String.raw`(?:[ \t]+(?:is|was|to)(?: now| set to)?:?|[는은가]|是|は)?[ \t]{1,40}|[是は]`,
);
/** From the name in a pair such as `name: X` and `value: Y`, over other fields of the same item. */
const PAIRED_VALUE = sticky(
  String.raw`(?:(?!\b(?:name|key|variable)["']?\s*[:=]|[}]|\/?>\s*<(?!value|string)|\n[+-]?\s*- )[^]){0,200}?(?:\b(?:parameter)?(?:value|default)["']?\s*[:=]\s*|<(?:string|value)>)`,
  'i',
);
/** Up to a literal that calls and conversions wrap, or that stands on the next line. */
const WRAPPERS = sticky(
  String.raw`\s{0,60}(?:(?:new |await |\[\])?[\w.:$!-]{1,40}(?:\(\s{0,40}|(?<=String) )|\(\s{0,40}|\[){0,3}`,
);
const SETTING_SEPARATOR = sticky(String.raw`[ \t]{0,40}(?:[:?]=(?= )|[=:])[ \t]{0,40}`);
const BLANKS = sticky(String.raw`[ \t]{0,40}`);
const BLOCK_SCALAR = sticky(String.raw`[>|][+-]?\r?\n[+-]?[ \t]+`);

const QUOTED = sticky(
  String.raw`(?:[bruNL@]|u8)?("""|'''|${QUOTE})(?:\\")?([^\n]{1,4000}?)(?:\\"(?=\1))?(?<![^\\]\\)\1`,
);
const REST_OF_LINE = sticky(String.raw`\S{1,4000}(?=[ \t]+[#;]|[ \t]*(?:\r?\n|$))`);
/** In a query, a connection string or a command, a value ends where the next item begins. */
const INLINE = sticky(
  String.raw`(?:(?![;&][\w .-]{1,30}=|&amp;)[^\s"'\x60\\<>,(){}[\]\u3000-\ud7ff]){1,4000}`,
);
const ELEMENT_TEXT = sticky(String.raw`[^\s<]{1,4000}?(?=\s*(?:\]\]>)?<\/)`);

const STARTS_LINE = /^[+-]?[\s#;]*(?:- |export |set |ENV |ARG )?$/i;
const NAMES_A_PAIR = /\b\w*(?:name|key|variable)["']?\s*[:=>]?\s*["']?(?:[\w.]+:)*$/i;
const VALUE_BEFORE_NAME =
  /\bvalue["']?\s*[:=]\s*(["']?)([^\s"']+)\1,?\s+["']?(?:name|key)["']?\s*[:=]\s*["']?$/di;
const TAKES_A_SETTING =
  /(?:define|env|get|put|set|fetch|property|header|default|add|fill|type)\w*\(\s*\\?["'][#-]*$/i;
const CALL_OR_COMMAND =
  /^\$?[a-z_]{2,}(?:[A-Z][a-z]+|[._][a-z]+)*[([](?:["'$].*(?=[)\]])|[a-z_.]*(?:[A-Z][a-z]+)*|[A-Z_\d]+)(?:[)\]]+[,;]?)?$|^\$\([a-z]{2,}\b/;
const EXPRESSION =
  /^!+[a-z]+(?:[A-Z][a-z]+)*$|^--[a-z]|^\*\*|^[A-Z]+\||^[!~-]*(?:[\w$]+\??\.[\w$#]|[\w$]+\|\||[\w$]{1,2}[|?&=*+:-])/;
const SCHEME = /^(?:Bearer|Basic|Token|token|Bot|ApiKey|SSWS) /;
const DEFAULT_OF_VARIABLE = /^(\$\{[\w.]+:[-=]?)(.+)\}$/;

const knownStrengthOf = memoized(strengthOf, 5000);

/** A name in its text. */
interface Name {
  text: string;
  name: string;
  end: number;
  /** What precedes it on its line. */
  before: string;
  strength: Strength;
  syntax: 'settings' | 'source' | 'unknown';
}

/** `places` has, in order, at least every offset at which one of the `CREDENTIAL_STEMS` begins. */
export function findAssignedSecrets(text: string, fileName: string, places: number[]): Range[] {
  const syntax = SETTINGS_FILE.test(fileName)
    ? 'settings'
    : SOURCE_FILE.test(fileName)
      ? 'source'
      : 'unknown';
  const found: Range[] = [];
  let passed = 0;
  for (const word of places) {
    let end = word < passed ? undefined : skip(CREDENTIAL_WORD, text, word);
    if (end === undefined) continue;
    let start = word;
    while (word - start < LONGEST_NAME && /[\w.$-]/.test(text[start - 1] ?? '')) start--;
    while (end - word < LONGEST_NAME && /[\w-]/.test(text[end] ?? '')) end++;
    passed = end;
    const name = text.slice(start, end);
    const nearby = text.slice(Math.max(0, start - LOOK_BACK), start);
    // In prose, "API key" is two words.
    const strength = knownStrengthOf(/\bapi $/i.test(nearby.slice(-5)) ? `api ${name}` : name);
    // Encoded data and the members of a union type are no names.
    if (/^\d[a-z]+[A-Z]/.test(name) || nearby.endsWith('" | "')) continue;
    // Outside a cookie, a session's id is what ties the lines of a log together.
    if (!strength || (/sess(?:ion)?[_-]?(?:id)?$/i.test(name) && !/cookie/i.test(nearby))) continue;
    const before = nearby.slice(nearby.lastIndexOf('\n') + 1);
    const at: Name = { text, name, end, before, strength, syntax };
    const range =
      (STARTS_LINE.test(before) ? setting(at, end, SETTING_SEPARATOR) : undefined) ??
      valueAfter(at) ??
      valueInPair(at, nearby, start - nearby.length);
    if (!range) continue;
    found.push(range);
    passed = Math.max(end, range[1]);
  }
  return found;
}

/** Where a sticky pattern ends, if it matches at this offset. */
function skip(pattern: RegExp, text: string, offset: number): number | undefined {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

function valueAfter(at: Name): Range | undefined {
  const { text, name, end, before } = at;
  let next = skip(ASSIGNMENT, text, end);
  if (next) {
    // After the condition in `a ? password : 'b'`, the colon assigns nothing.
    const isCertain = !/\? ?["']?$/.test(before.slice(-3)) || text[end] === '=';
    return quoted(at, next, isCertain) ?? bare(at, next) ?? wrapped(at, next);
  }
  if ((next = skip(FALLBACK, text, end))) {
    const range = quoted(at, next, !text.slice(end, next).includes('{'));
    if (range) return range;
  }
  if (!/(?:^|\.)_?get/.test(name) && (next = skip(CALL, text, end)))
    return quoted(at, next, /(?:^|\.)(?:set|with)[A-Z_]|\.password$/.test(name));
  // In a list with one item a line, only a flag is followed by its value.
  const isListItem = /^\s*["']$/.test(before) && !name.startsWith('-') && !/^[A-Z_\d]+$/.test(name);
  if (!isListItem && (next = skip(NEXT_ARGUMENT, text, end))) {
    const range = quoted(
      at,
      next,
      name.startsWith('--') ? false : TAKES_A_SETTING.test(before) && /^[A-Z_\d]+$|\./.test(name),
    );
    if (range && text[range[1] + 1] !== ':') return range;
  }
  if (/<(?:\w+:)?$|<[\w:]+ [^<>]*["']$/.test(before) && (next = skip(ELEMENT, text, end)))
    return judged(at, next, skip(ELEMENT_TEXT, text, next), !/["']$/.test(before));
  if (!(next = skip(SPACE, text, end))) return undefined;
  // A flag, a directive such as Redis's `requirepass`, `#define`, SQL's `PASSWORD '…'`, or a sentence.
  const isDirective =
    text.slice(end, next).trim() === '' && (STARTS_LINE.test(before) || before.endsWith('#define '));
  return (
    quoted(at, next, isDirective || /^-|^PASSWORD$/.test(name)) ??
    (isDirective && at.syntax === 'settings' && !/[#;]/.test(before)
      ? setting(at, end, BLANKS)
      : undefined) ??
    bare(at, next)
  );
}

function valueInPair(at: Name, nearby: string, nearbyStart: number): Range | undefined {
  if (!NAMES_A_PAIR.test(at.before.slice(-50)) || !/["'<,\s]/.test(at.text[at.end] ?? '')) return undefined;
  const earlier = VALUE_BEFORE_NAME.exec(nearby)?.indices?.[2];
  const next = skip(PAIRED_VALUE, at.text, at.end);
  if (!next) return earlier && judged(at, nearbyStart + earlier[0], nearbyStart + earlier[1], true);
  if (at.text[next - 1] === '>') return judged(at, next, skip(ELEMENT_TEXT, at.text, next), true);
  return (
    quoted(at, next, true) ??
    (/\n[+-]?\s*value: *$/.test(at.text.slice(at.end, next))
      ? setting({ ...at, syntax: 'settings' }, next, BLANKS)
      : bare(at, next))
  );
}

function quoted(at: Name, offset: number, isCertain: boolean): Range | undefined {
  QUOTED.lastIndex = offset;
  const { 0: whole, 1: quote, 2: value } = QUOTED.exec(at.text) ?? [];
  if (!whole || !quote || !value || value.startsWith(quote)) return undefined;
  // In `"password=" + value + "&user="`, the quote closes the string that the name is in.
  const isInString = (at.before + at.text.slice(at.end, offset)).split(quote).length % 2 === 0;
  if ((isInString || at.before.length === LOOK_BACK) && /^[\s+.,;:)\]}]/.test(value)) return undefined;
  const start = offset + whole.indexOf(value, whole.indexOf(quote) + quote.length);
  return judged(at, start, start + value.length, isCertain);
}

/** A line of settings, whose value runs to the line's end whatever symbols it holds. */
function setting(at: Name, offset: number, separator: RegExp): Range | undefined {
  const { text, name, syntax } = at;
  const afterSeparator = skip(separator, text, offset);
  if (!afterSeparator) return undefined;
  const start = skip(BLOCK_SCALAR, text, afterSeparator) ?? afterSeparator;
  const end = skip(REST_OF_LINE, text, start);
  const value = text.slice(start, end ?? start);
  if (!value || /^[bfru]?(["'`]).*\1[,;]?$/.test(value) || CALL_OR_COMMAND.test(value)) return undefined;
  if (syntax === 'settings') return judged(at, start, end, true);
  const isVariable =
    /^=$|^ [:?]= $/.test(text.slice(offset, start)) &&
    /^[A-Z\d_]+$|^(?!self\.|this\.)[a-z]+(?:[.-][a-z]+)+$/.test(name);
  if (
    isCodeName(value.replace(/[,;]$/, '')) &&
    !(isVariable && syntax === 'unknown' && /^[a-z]+$/i.test(value))
  )
    return undefined;
  return isVariable || syntax === 'unknown'
    ? judged(at, start, end, isVariable || /^\$?[A-Za-z\d]{14,}$/.test(value))
    : undefined;
}

/** A value without quotes among other things, where it may as well be a variable. */
function bare(at: Name, offset: number): Range | undefined {
  const { text } = at;
  const start = offset + (SCHEME.exec(text.slice(offset, offset + 8))?.[0].length ?? 0);
  const inlineEnd = skip(INLINE, text, start);
  if (!inlineEnd || /[([{<]/.test(text[inlineEnd] ?? '')) return undefined;
  const value = text.slice(start, inlineEnd).replace(/(?:;.*|[.:?]|\*\*)$/, '');
  if (isCodeName(value) && !/^[a-z]+\d?$/.test(value)) return undefined;
  // Some tokens have dots in them, as a chain of members has.
  if (
    EXPRESSION.test(value) &&
    !value.split(/[.|?&=]/).some((part) => looksLikeKey(part) && !isAboutCredentials(part))
  )
    return undefined;
  const isEnvironment =
    /^[A-Z\d_]+$/.test(at.name) && text.slice(at.end, start) === '=' && value.includes('-');
  // Outside source code, a word with a number inside it is no variable.
  return judged(
    at,
    start,
    start + value.length,
    at.syntax !== 'source' && (isEnvironment || /^[A-Za-z]+\d+[a-z]+$/.test(value)),
  );
}

/** `Buffer.from('…')`, `ConvertTo-SecureString "…"`, or a value on the next line. */
function wrapped(at: Name, offset: number): Range | undefined {
  const next = skip(WRAPPERS, at.text, offset) ?? offset;
  // A literal that is passed to a getter says where the value is kept.
  return next > offset && !/\bget\w*\(\s*$/.test(at.text.slice(offset, next))
    ? quoted(
        at,
        next,
        /^\s+$|String(?:::from|\.from)?[( ]$|byte\($/.test(at.text.slice(offset, next)) &&
          !/^["'][^\n]*["']\s*:/.test(at.text.slice(next, next + 80)),
      )
    : undefined;
}

/** `isCertain` says that the value is a literal and is given to this name, so it need not look like a secret. */
function judged(at: Name, start: number, end: number | undefined, isCertain: boolean): Range | undefined {
  if (end === undefined) return undefined;
  const whole = at.text.slice(start, end);
  const fallback = DEFAULT_OF_VARIABLE.exec(whole);
  const lead = fallback?.[1] ?? SCHEME.exec(whole)?.[0] ?? '';
  const value = fallback?.[2] ?? whole.slice(lead.length);
  return isSecret(at, value, isCertain)
    ? [start + lead.length, start + lead.length + value.length]
    : undefined;
}

function isSecret({ text, name, end, strength }: Name, value: string, isCertain: boolean): boolean {
  if (strength === 'password') return isCertain ? couldBePassword(value) : looksLikePassword(value);
  if (strength === 'key')
    return isCertain ? couldBeKey(value) : value.length >= 12 && looksLikePassword(value);
  if (isCertain && /token/i.test(name) && looksLikeShortToken(value)) return true;
  // A field that is only called `key` usually holds a hash or an id.
  const isId = /^keys?$/i.test(name) && text[end] !== '=' && /^[\da-f-]+$/i.test(value);
  return (
    !isId &&
    !isAboutCredentials(value) &&
    !/^\d+:\d+:/.test(value) &&
    looksLikeKey(value) &&
    (/^[\w+/=.~%-]+$|^[^{].{31,}$/.test(value) || (isCertain && /token/i.test(name)))
  );
}
