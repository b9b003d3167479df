import markdownIt, { type MarkdownIt, type Token } from 'markdown-it';
import cjkFriendly from 'markdown-it-cjk-friendly';
import githubAlerts from 'markdown-it-github-alerts';
import { formulaBlockRule, formulaRule, taskRule } from './rules';
import { hidePipes, restorePipes } from './table-pipes';

/** Raw HTML stays text. Link targets are kept as written, and judged by `destinationOf` when they are drawn. */
export const markdown = markdownIt({ html: false, linkify: true })
  .use(cjkFriendly)
  // Its types name one that this version of the parser no longer exports.
  .use(githubAlerts as (parser: MarkdownIt) => void);
// Otherwise `main.py` and `README.md` would be taken for web sites.
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
markdown.validateLink = () => true;
markdown.normalizeLink = (url) => url;
markdown.inline.ruler.before('escape', 'formula', formulaRule);
markdown.block.ruler.after('fence', 'formula', formulaBlockRule, {
  alt: ['paragraph', 'blockquote', 'list'],
});
markdown.core.ruler.before('block', 'hide-pipes', hidePipes);
markdown.core.ruler.after('block', 'restore-pipes', restorePipes);
markdown.core.ruler.push('task', taskRule);

/** A top-level paragraph, list, table or block of code. */
export interface Block {
  /** Where it starts in the text. */
  offset: number;
  tokens: Token[];
}

export interface Parsed {
  text: string;
  blocks: Block[];
}

function blocksFrom(text: string, start: number): Block[] {
  const tail = text.slice(start);
  const lineStarts = [0, ...Array.from(tail.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
  const blocks: Block[] = [];
  for (const token of markdown.parse(tail, {})) {
    if (token.level === 0 && token.map)
      blocks.push({ offset: start + (lineStarts[token.map[0]] ?? 0), tokens: [] });
    blocks.at(-1)?.tokens.push(token);
  }
  return blocks;
}

/**
 * When the text has only grown, its settled blocks are kept as they are, so a streaming reply costs the same
 * at its end as at its start. The last two are open: a half-written line may yet join the block before it.
 */
export function parseBlocks(text: string, earlier?: Parsed): Parsed {
  const reopened = earlier && text.startsWith(earlier.text) ? earlier.blocks.at(-2) : undefined;
  if (!earlier || !reopened) return { text, blocks: blocksFrom(text, 0) };
  return { text, blocks: [...earlier.blocks.slice(0, -2), ...blocksFrom(text, reopened.offset)] };
}

/** Whether a fence's closing line is missing, since the text ends inside it. */
export function isUnclosed({ type, map, content }: Token): boolean {
  const codeLines = content === '' ? 0 : content.replace(/\n$/, '').split('\n').length;
  return type === 'fence' && map !== null && map[1] - map[0] < codeLines + 2;
}

/** The block of code that a text ends inside, from its opening fence on. */
export function openFenceOf(text: string): string | undefined {
  const last = parseBlocks(text).blocks.at(-1);
  return last?.tokens.some(isUnclosed) ? text.slice(last.offset) : undefined;
}
