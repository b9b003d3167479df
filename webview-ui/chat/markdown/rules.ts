import type { StateCore, StateInline } from 'markdown-it';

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
