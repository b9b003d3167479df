import type { StateBlock, StateCore, StateInline } from 'markdown-it';

// What Gemini writes besides CommonMark.

const DISPLAYED = /\$\$([^$`]{1,4000})\$\$/y;
/**
 * In a chat about code, most dollar signs are prices and variables, which the usual plugins take for
 * formulas. So this one has no space inside either sign, holds no code, and is followed by no name.
 */
const INLINE = /(?<![\w$])\$(?![\s{])([^$`\n]{1,400})(?<![\s\\])\$(?![\w${(])/y;

/** Escaped brackets are ordinary Markdown too, so these must hold something that only TeX would. */
const BRACKETED = /\\\((?=\w\\\)|(?:(?!\\[()])[^`\n]){0,400}?(?:\\[a-z]|[\^_=+]))([^`\n]{1,400}?)\\\)/y;
const BRACKETED_DISPLAY = /\\\[(?=(?:(?!\\[[\]])[^`]){0,4000}?(?:\\[a-z]|[\^=]))([^`]{1,4000}?)\\\]/y;

/** Makes a `formula` token, whose `markup` is its whole source and whose `block` says that it is displayed. */
export function formulaRule(state: StateInline, silent: boolean): boolean {
  for (const pattern of [DISPLAYED, INLINE, BRACKETED_DISPLAY, BRACKETED]) {
    pattern.lastIndex = state.pos;
    const [markup, content] = pattern.exec(state.src) ?? [];
    if (!markup || pattern.lastIndex > state.posMax) continue;
    const block = pattern === DISPLAYED || pattern === BRACKETED_DISPLAY;
    if (!silent) Object.assign(state.push('formula', 'math', 0), { markup, content, block });
    state.pos = pattern.lastIndex;
    return true;
  }
  return false;
}

const MOST_FORMULA_LINES = 100;

/**
 * Keeps the lines of a displayed formula in one paragraph, where `formulaRule` finds it. Otherwise one that
 * begins with a minus would start a list, and an equals sign alone would make a heading.
 */
export function formulaBlockRule(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  const lineAt = (line: number) =>
    state.src.slice((state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0), state.eMarks[line]);
  const opening = lineAt(start).replace(/`[^`]*`/g, '');
  // Inside a sentence, `$$` is more often the shell's process id.
  const isDollars = /^\$\$|\$\$\s*$/.test(opening) && opening.split('$$').length === 2;
  const closer = isDollars ? '$$' : opening.trim() === '\\[' ? '\\]' : undefined;
  if (!closer || (!opening.startsWith('$$') && /^(?:[-*+>#]|\d+[.)])/.test(opening))) return false;
  let last = start + 1;
  const isInside = () =>
    last < Math.min(end, start + MOST_FORMULA_LINES) && !state.isEmpty(last) && !lineAt(last).includes('`');
  while (isInside() && !lineAt(last).includes(closer)) last++;
  if (!isInside()) return false;
  if (silent) return true;
  state.line = last + 1;
  const map: [number, number] = [start, state.line];
  state.push('paragraph_open', 'p', 1).map = map;
  const content = state.getLines(start, state.line, state.blkIndent, false).trim();
  Object.assign(state.push('inline', '', 0), { content, map, children: [] });
  state.push('paragraph_close', 'p', -1);
  return true;
}

/** Puts a `task` token, whose `markup` is what stood between the brackets, before the text of each task. */
export function taskRule({ tokens, Token }: StateCore): void {
  for (const [index, { children }] of tokens.entries()) {
    const first = tokens[index - 2]?.type === 'list_item_open' ? children?.[0] : undefined;
    const markup = first?.type === 'text' ? /^\[([ x])\] /i.exec(first.content)?.[1] : undefined;
    if (!first || !markup) continue;
    first.content = first.content.slice('[ ] '.length);
    children?.unshift(Object.assign(new Token('task', 'input', 0), { markup }));
  }
}
