import type { MarkdownIt, StateBlock, StateInline } from 'markdown-it';
import math from 'markdown-it-math/no-default-renderer';

/** Adds `math_inline` tokens, whose `info` is their whole source and whose `block` says that they are displayed. */
export function maths(parser: MarkdownIt): void {
  parser.use(math, {
    inlineDelimiters: ['$', '$$', ['\\(', '\\)'], ['\\[', '\\]']],
    inlineAllowWhiteSpacePadding: true,
    inlineEnableCloseDelimiterEscapes: true,
    // Its blocks run on to the end of the reply when a full stop follows the closing sign.
    blockDelimiters: [],
  });
  const { ruler } = parser.inline;
  const find = ruler.__rules__[ruler.__find__('math_inline')]!.fn;
  ruler.at('math_inline', (state, silent) => {
    const start = state.pos;
    if (!find(state, true)) return false;
    const [source, isAccepted] = [state.src.slice(start, state.pos), isFormula(state, start)];
    if (isAccepted && silent) return true;
    state.pos = start;
    if (!isAccepted) return false;
    find(state, false);
    Object.assign(state.tokens.at(-1)!, { info: source, block: /^(\$\$|\\\[)/.test(source) });
    return true;
  });
  ruler.before('emphasis', 'product', keepProductSign);
  parser.block.ruler.after('fence', 'formula_lines', keepInParagraph, {
    alt: ['paragraph', 'blockquote', 'list'],
  });
}

const LONGEST_FORMULA = 4000;

/**
 * The plug-in takes whatever stands between two signs. In a chat about code, most dollar signs are prices and
 * variables, and escaped brackets are ordinary Markdown.
 */
function isFormula({ src, pos: end, posMax }: StateInline, start: number): boolean {
  const source = src.slice(start, end);
  if (end > posMax || source.length > LONGEST_FORMULA || source.includes('`')) return false;
  if (source.startsWith('$$')) return true;
  if (source.startsWith('\\[')) return /\\[a-z]|[\^=]/.test(source);
  if (source.startsWith('\\(')) return /^\\\(\s*\w\s*\\\)$|\\[a-z]|[\^_=+]/.test(source);
  const touchesName = /[\w$]/.test(src.charAt(start - 1)) || /[\w${(]/.test(src.charAt(end));
  return !touchesName && !/^\$[\s{]|\s\$$|\n/.test(source);
}

const PRODUCT_SIGN = /(?<=[a-z\d)])(?:\*(?=[a-z\d(])(?![a-z]+\*(?![\w(]))|\*\*(?=\d))/iy;

/** CommonMark takes the stars of `2*3 + 4*5` for emphasis, and shows `23 + 45`. Those of `6*k*` are emphasis. */
function keepProductSign(state: StateInline, silent: boolean): boolean {
  PRODUCT_SIGN.lastIndex = state.pos;
  const [sign] = PRODUCT_SIGN.exec(state.src) ?? [];
  if (!sign) return false;
  if (!silent) state.pending += sign;
  state.pos += sign.length;
  return true;
}

const MOST_FORMULA_LINES = 100;

/**
 * Keeps the lines of a displayed formula in one paragraph, where the plug-in finds it. Otherwise one that
 * begins with a minus would start a list, and an equals sign alone would make a heading.
 */
function keepInParagraph(state: StateBlock, start: number, end: number, silent: boolean): boolean {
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
