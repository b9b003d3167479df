import markdownIt, { type MarkdownIt, type Token } from 'markdown-it';
import cjkFriendly from 'markdown-it-cjk-friendly';
import githubAlerts from 'markdown-it-github-alerts';
import { maths } from './maths';
import { hidePipes, restorePipes } from './table-pipes';
import { taskRule } from './tasks';

/** Raw HTML stays text. Link targets are kept as written, and judged by `destinationOf` when they are drawn. */
export const markdown = markdownIt({ html: false, linkify: true })
  .use(cjkFriendly)
  .use(maths)
  // Its types name one that this version of the parser no longer exports.
  .use(githubAlerts as (parser: MarkdownIt) => void);
// Otherwise `main.py` and `README.md` would be taken for web sites.
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
markdown.validateLink = () => true;
markdown.normalizeLink = (url) => url;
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
 * at its end as at its start.
 */
export function parseBlocks(text: string, earlier?: Parsed): Parsed {
  const settled = earlier && text.startsWith(earlier.text) ? settledIn(earlier) : 0;
  if (!earlier || settled <= 0) return { text, blocks: blocksFrom(text, 0) };
  const reopened = blocksFrom(text, earlier.blocks[settled]!.offset);
  return { text, blocks: [...earlier.blocks.slice(0, settled), ...reopened] };
}

/**
 * How many blocks no further text can change. A half-written line may yet join the block before it, and a closing
 * sign may make one formula of the lines since the last blank one.
 */
function settledIn({ text, blocks }: Parsed): number {
  const lastBlank = Math.max(0, text.lastIndexOf('\n\n'), text.lastIndexOf('\n\r\n'));
  const hasSign = /\$\$|\\\[/.test(text.slice(lastBlank));
  const beforeSign = hasSign ? blocks.findLastIndex(({ offset }) => offset <= lastBlank) : Infinity;
  return Math.min(blocks.length - 2, beforeSign);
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
