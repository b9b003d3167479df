import { diffArrays } from 'diff';
import type { Excerpt, SentExcerpt } from '../types';
import { sum } from '../util';

/**
 * Block boundaries depend on the lines' content, so an edit changes only the blocks that it touches. An excerpt keeps
 * the blocks' hashes, which later show what has changed without the old text.
 */
const BLOCK_LINES = { least: 4, usual: 8, most: 40 };
/** Files that differ in more blocks than this are not worth comparing further. */
const MOST_CHANGED_BLOCKS = 500;

type BlockEdit = NonNullable<Excerpt['blockEdits']>[number];

/** Lines of an old text, and those of the new one that take their place. Both count from 0. */
export interface Hunk {
  oldLine: number;
  oldLines: number;
  line: number;
  lines: number;
}

/** Each block as its hash and its number of lines. */
export function blocksOf(text: string): string[] {
  const blocks: string[] = [];
  let [blockHash, lineHash, lines] = [0, 0, 0];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    lineHash = Math.imul(lineHash ^ code, 0x01000193) + 1;
    if (code !== 10 && at < text.length - 1) continue;
    blockHash = Math.imul((blockHash ^ (blockHash >>> 15)) + lineHash, 0x2c1b3c6d);
    const isBoundary = ++lines >= BLOCK_LINES.least && (lineHash >>> 16) % BLOCK_LINES.usual === 0;
    lineHash = 0;
    if (!isBoundary && lines < BLOCK_LINES.most && at < text.length - 1) continue;
    blocks.push(`${(blockHash >>> 0).toString(36)}:${lines}`);
    blockHash = lines = 0;
  }
  return blocks;
}

/** The blocks of the last version that was sent, from a file's excerpts in the order of sending. */
export function sentBlocks(excerpts: SentExcerpt[]): string[] | undefined {
  let version: { hash: string; blocks?: string[] } | undefined;
  for (const { hash, blocks, blockEdits } of excerpts) {
    if (blocks) version = { hash, blocks: blocks.split(' ') };
    else if (blockEdits)
      version = { hash, blocks: version?.blocks && applyEdits(version.blocks, blockEdits) };
    else if (hash !== version?.hash) version = { hash };
  }
  return version?.blocks;
}

function applyEdits(blocks: string[], edits: BlockEdit[]): string[] {
  return edits.reduceRight(
    (result, [at, removed, added]) =>
      result.slice(0, at).concat(added ? added.split(' ') : [], result.slice(at + removed)),
    blocks,
  );
}

export function compareBlocks(
  before: string[],
  after: string[],
): { hunks: Hunk[]; edits: BlockEdit[] } | undefined {
  const changes = diffArrays(before, after, { maxEditLength: MOST_CHANGED_BLOCKS });
  if (!changes) return undefined;
  const hunks: Hunk[] = [];
  const edits: BlockEdit[] = [];
  let [at, oldLine, line, isOpen] = [0, 0, 0, false];
  for (const { value, added, removed } of changes) {
    const lines = sum(value, (block) => Number(block.split(':')[1]));
    if ((added || removed) && !isOpen) {
      hunks.push({ oldLine, oldLines: 0, line, lines: 0 });
      edits.push([at, 0, '']);
    }
    isOpen = added || removed;
    if (added) [hunks.at(-1)!.lines, edits.at(-1)![2]] = [lines, value.join(' ')];
    if (removed) [hunks.at(-1)!.oldLines, edits.at(-1)![1]] = [lines, value.length];
    if (!added) [at, oldLine] = [at + value.length, oldLine + lines];
    if (!removed) line += lines;
  }
  return { hunks, edits };
}
