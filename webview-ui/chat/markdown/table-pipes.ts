import type { StateCore } from 'markdown-it';

// In a table, Markdown wants every pipe of a formula or of code escaped, and drops the cells that unescaped ones
// push past the last column. Models seldom escape them, so such pipes are hidden while the blocks are parsed.

/** A character that Unicode leaves for a program's own use. */
const HIDDEN = '\ufdd0';
const PIPE = /(?<!\\)\|/g;
const DELIMITER_ROW = /^[\s>|:-]+$/;
const SPANS = /`[^`]+`|\$[^\s$](?:[^$]{0,400}[^\s$])?\$/g;

/** A pipe at either end of a row divides no cells. */
function dividersIn(row: string): number[] {
  const [first, last] = [row.search(/[^\s>]/), row.trimEnd().length - 1];
  return Array.from(row.matchAll(PIPE), ({ index }) => index).filter((at) => at !== first && at !== last);
}

function fitRow(row: string, dividers: number): string {
  if (dividersIn(row).length <= dividers) return row;
  const fitted = row.replace(SPANS, (span) => span.replace(PIPE, HIDDEN));
  const extra = new Set(dividersIn(fitted).slice(dividers));
  return fitted.replace(PIPE, (pipe, at: number) => (extra.has(at) ? HIDDEN : pipe));
}

export function hidePipes(state: StateCore): void {
  if (!state.src.includes('|')) return;
  const lines = state.src.split('\n');
  const isDelimiter = (line = '') => line.includes('|') && line.includes('-') && DELIMITER_ROW.test(line);
  let dividers = Infinity;
  for (const [index, line] of lines.entries()) {
    const next = lines[index + 1] ?? '';
    if (!line.trim()) dividers = Infinity;
    else if (isDelimiter(next)) dividers = dividersIn(next).length;
    lines[index] = fitRow(line, dividers);
  }
  state.src = lines.join('\n');
}

export function restorePipes({ tokens }: StateCore): void {
  for (const token of tokens) token.content = token.content.replaceAll(HIDDEN, '|');
}
