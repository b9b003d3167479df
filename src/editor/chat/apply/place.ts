import { placeByLines, type Placement } from './place-by-lines';
import { placeByNames } from './place-by-names';
import { isDefinition, isGap } from './statements';

function solid(lines: string[]): string {
  return lines.filter((line) => line.trim()).join('\n');
}

function openBraces(lines: string[]): number {
  const text = lines.join('');
  return text.split('{').length - text.split('}').length;
}

/** Places a block by its lines where they are found, and else by the names of its statements. */
export function place(lines: string[], block: string[], near: number): Placement | undefined {
  const changes = (placed: Placement | undefined) => placed && solid(placed.lines) !== solid(lines);
  const isBalanced = (placed: Placement | undefined) =>
    placed && openBraces(placed.lines) === openBraces(lines);
  const byLines = placeByLines(lines, block, near);
  if (changes(byLines) && isBalanced(byLines)) return byLines;
  const byNames = placeByNames(lines, block, near);
  if (!byLines) return changes(byNames) || isAllIn(lines, block) ? byNames : undefined;
  if (changes(byLines)) return changes(byNames) && isBalanced(byNames) ? byNames : byLines;

  // A block that adds and changes nothing can only be meant to remove what it passes over, or ends before.
  const removing = placeByLines(lines, block, near, { removesAll: true });
  if (changes(removing)) return removing;
  const isWhole = isDefinition(solid(block).split('\n', 1)[0]?.trim() ?? '') && !block.some(isGap);
  return isWhole && changes(byNames) ? byNames : { ...byLines, lines };
}

export function isAllIn(lines: string[], block: string[]): boolean {
  const known = new Set(lines.map((line) => line.trim()));
  return block.every((line) => !line.trim() || isGap(line) || known.has(line.trim()));
}
