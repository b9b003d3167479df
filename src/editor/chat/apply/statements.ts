/** A line with its indented body and whatever closes it. Indentation shows this in nearly every language. */
export interface Statement {
  /** The blank lines above it. */
  space: string[];
  comments: string[];
  decorators: string[];
  body: string[];
  /** The first line of `body`, trimmed. */
  opening: string;
}

const CONTINUES = /^([)\]}{]|<\/|(end|else|elif|elsif|except|rescue|catch|finally)\b)/;
const BRANCH = /^(\}\s*)?(else|elif|elsif|except|rescue|catch|finally)\b/;
const DEFINES =
  /^(\w+ )*(def|class|fn|fun|func|interface|struct|enum|impl|trait) |\bfunction\b.*[{(]$|\).*\{$/;
const COMMENT = /^(\/\/+|\{?\/\*+|#(?=\s|\.|$)|--(?=\s)|<!--)\s*/;
const DECORATOR = /^(@[\w.]+(\(|$)|#\[)/;
/** An ellipsis alone, around a remark, or as all of a docstring. Before a name, it spreads that. */
const BARE_GAP = /^(""" ?)?(\.{3}|…)( [([]?[\w ]+[)\]]? (\.{3}|…)| [([][\w ]+[)\]])?( ?""")?$/;
const ELLIPSIS = /^[([]?(\.{3}|…)/;
const LEFT_OUT =
  /^\(?((the )?(rest of|existing|remaining|other|previous|keep)\b.*\b(code|unchanged|same|here|as is|as before)|(the )?rest of (the|your) \w+|unchanged|same as before|no changes?( here| needed)?)\W*$/i;
const TYPE = /^(?:\w+ )*?(?:class|interface|struct|enum|impl|trait|namespace) (\w+)/;
/** A key of JSON or YAML that has others under it, or the brace around them all. */
const SECTION = /^(("[^"]+": [{[])|[\w.-]+:|\{)$/;
const CONTROL = /^(if|for|while|switch|with|try|return|raise|throw)\b/;

export function indentOf(line: string): string {
  return line.slice(0, line.length - line.trimStart().length);
}

export function reindent(lines: string[], from: string, to: string): string[] {
  return lines.map((line) => (line && line.startsWith(from) ? to + line.slice(from.length) : line));
}

/** Whether a line opens a function, a class or the like. */
export function isDefinition(text: string): boolean {
  return DEFINES.test(text) && !CONTROL.test(text) && !CONTINUES.test(text) && !COMMENT.test(text);
}

export function isComment(text: string): boolean {
  return COMMENT.test(text);
}

export function isSection(text: string): boolean {
  return SECTION.test(text) && !CONTROL.test(text) && !BRANCH.test(text);
}

/** Whether a line opens a list of members, of which a reply shows only those that it changes. */
export function isContainer(text: string): boolean {
  return TYPE.test(text) || isSection(text);
}

/** Whether a line is a whole import, at the top level. */
export function isImport(line: string): boolean {
  return /^(import|from \S+ import|use|using|#include|const .* = require)\b.*[^({,\\]$/.test(line);
}

/** Whether a line opens a further branch of an `if` or a `try`. */
export function isBranch(opening: string): boolean {
  return BRANCH.test(opening);
}

/** Whether a line stands for code that the reply did not repeat, as `// ... existing code ...` does. */
export function isGap(line: string): boolean {
  const text = line.trim();
  if (!COMMENT.test(text)) return BARE_GAP.test(text);
  const remark = text.replace(COMMENT, '');
  return ELLIPSIS.test(remark) || LEFT_OUT.test(remark);
}

/** A keyword such as `if`, which many unrelated statements share. */
export function keywordOf(opening: string): string | undefined {
  return CONTROL.exec(opening)?.[0];
}

/** An opening line short of parameters or a value, which a new version is likely to share. */
export function nameOf(opening: string): string | undefined {
  const head = opening
    .replace(/^func \(.*?\)/, '')
    .replace(/([(=]|: ).*/s, '')
    .trim();
  // The modifiers and the type before a function's name may change.
  const name = TYPE.exec(opening)?.[1] ?? (isDefinition(opening) ? /[\w.$]+$/.exec(head)?.[0] : head) ?? head;
  return /\p{L}/u.test(name) && !keywordOf(name) ? name : undefined;
}

/**
 * What tells the statement at a line from siblings of the same build: the name that it defines, or the title
 * that it passes to a call of several lines, as a test, a route or an option does.
 */
export function titleAt(lines: string[], at: number): string | undefined {
  const text = lines[at]?.trim() ?? '';
  if (!/[{(:]$/.test(text)) return undefined;
  const call = /^[\w.]+\((['"`]).*?\1/.exec(text.endsWith('(') ? text + lines[at + 1]?.trim() : text);
  return call?.[0] ?? (isDefinition(text) ? nameOf(text) : undefined);
}

export function linesOf({ space, comments, decorators, body }: Statement): string[] {
  return [...space, ...comments, ...decorators, ...body];
}

/** Cuts before each outermost line, unless it `continues` the one before. Blank lines at the end are dropped. */
export function split(lines: string[], continues: (text: string) => boolean): Statement[] {
  const depth = indentOf(lines.find((line) => line.trim()) ?? '').length;
  const parts: Statement[] = [];
  let space: string[] = [];
  for (const line of lines) {
    const text = line.trim();
    const open = parts.at(-1);
    space.push(line);
    if (!text) continue;
    if (open && (indentOf(line).length > depth || continues(text)))
      for (const held of space) open.body.push(held);
    else parts.push({ space: space.slice(0, -1), comments: [], decorators: [], body: [line], opening: text });
    space = [];
  }
  return parts;
}

/** The outermost statements, each with the comments and decorators that stand directly above it. */
export function statementsOf(lines: string[]): Statement[] {
  const statements: Statement[] = [];
  for (const part of split(lines, (text) => CONTINUES.test(text)).reverse()) {
    const { opening, body, space } = part;
    const below = statements.at(-1);
    const touches = below?.space.length === 0 && !isGap(opening) && !isGap(below.opening);
    if (touches && COMMENT.test(opening)) below.comments = [...body, ...below.comments];
    else if (touches && DECORATOR.test(opening) && below.comments.length === 0)
      below.decorators = [...body, ...below.decorators];
    else {
      statements.push(part);
      continue;
    }
    below.space = space;
  }
  return statements.reverse();
}
