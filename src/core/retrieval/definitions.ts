import { termOf } from './scanner';

const NAME = String.raw`([A-Za-z_$][\w$]{0,79})`;
const MODIFIERS = String.raw`(?:(?:export|default|declare|pub(?:\(\w+\))?|public|private|protected|internal|static|abstract|final|sealed|open|override|async|suspend|unsafe|inline|data|case|partial|local|typedef|const(?= fn)) ){0,4}`;
const KEYWORD = String.raw`(?:def[pn]?|defmodule|class|function\*?|fn|func|fun|sub|struct|enum|union|interface|trait|protocol|record|object|module|namespace|type|message|service|#define|CREATE (?:TABLE|VIEW|FUNCTION))`;
const STATEMENT = String.raw`(?!(?:if|else|elif|for|foreach|while|do|switch|case|catch|return|new|throw|await|yield|assert|with|using|try|match|when|raise|print|not|and|or|go|defer)\b)`;

// Each form begins a line and captures a name. Every repeat is bounded, so that a huge line is cheap.
/** `def parse(`, `export class Parser`, `func (p *Parser) Parse(` */
const WITH_KEYWORD = String.raw`[ \t]{0,16}${MODIFIERS}${KEYWORD} (?:\([^)\n]{1,80}\) |self\.)?${NAME}(?= ?[^\w ]| (?:extends|implements|struct|interface|func|do)\b|$)`;
/** `export const parse =`, and `LIMIT =` at the margin */
const ASSIGNED = String.raw`${MODIFIERS}(?:(?:const|let|var|val) )?${NAME}(?:: [^=\n]{1,80})? :?= `;
/** Methods and functions that have no keyword: `static int parse(char *text) {`, `parse(text): Tree {` */
const WITH_BRACE = String.raw`[ \t]{0,8}${STATEMENT}(?:[\w<>[\],?*&:]{1,60} ){0,6}[*&]{0,2}(?:\w{1,60}::)?${NAME}(?:<[^>\n]{1,60}>)?\((?:[^'"();\n]{0,200}\)[^;=(\n]{0,80}\s{0,10}\{\r?$)`;
/** `Parser.prototype.parse = function (`, `parse: function (`, `parse = (text) => {` */
const AS_VALUE = String.raw`[ \t]{0,8}(?:(?:const|let|var) )?(?:[\w$]{1,60}\.){0,4}${NAME}(?::| =) (?:async )?(?:function\b|\([^)\n]{0,120}\) => \{)`;
/** Methods whose parameters run over several lines: `public Tree parse(` */
const WITH_MODIFIER = String.raw`[ \t]{0,8}(?:public|private|protected|internal|static|override|async) (?:[\w<>[\],?*&:]{1,60} ){0,6}[*&]{0,2}${NAME}\(`;

const anyOf = (...forms: string[]) => new RegExp(forms.join('|'), 'my');
/** The forms that a line can have, going by its first and last character. Trying all on each line is slower. */
const PATTERNS = {
  indented: anyOf(WITH_KEYWORD, WITH_MODIFIER),
  atMargin: anyOf(WITH_KEYWORD, ASSIGNED, WITH_MODIFIER),
  beforeBrace: anyOf(WITH_KEYWORD, ASSIGNED, AS_VALUE, WITH_BRACE, WITH_MODIFIER),
};
const [TAB, SPACE, BRACE] = [0x09, 0x20, 0x7b];

export interface Definition {
  name: string;
  /** Where its line begins. */
  start: number;
}

/** The names that a piece of code defines, in any common language, going by the look of each line alone. */
export function definitionsIn(text: string): Definition[] {
  const definitions: Definition[] = [];
  for (let start = 0, end = 0; start < text.length; start = end + 1) {
    end = text.indexOf('\n', start);
    if (end < 0) end = text.length;
    if (end - start < 3) continue;
    let next = end + 1;
    while (next < end + 10 && text.charCodeAt(next) <= SPACE) next++;
    const first = text.charCodeAt(start);
    const hasBrace = text.charCodeAt(end - 1) === BRACE || text.charCodeAt(next) === BRACE;
    const pattern = hasBrace
      ? PATTERNS.beforeBrace
      : first === SPACE || first === TAB
        ? PATTERNS.indented
        : PATTERNS.atMargin;
    pattern.lastIndex = start;
    const match = pattern.exec(text);
    if (match) definitions.push({ name: (match[1] ?? match[2] ?? match[3] ?? match[4] ?? match[5])!, start });
  }
  return definitions;
}

/** The term that marks the passage in which a name is defined. */
export function definitionTerm(name: string): number {
  return termOf(`=${name}`);
}
