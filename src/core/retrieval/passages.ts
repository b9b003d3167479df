import { safeCut, wordBreakIn } from './text';

/**
 * Where the passage that begins at `start` ends: between half of `size` and `size` characters on, at the most
 * natural break there. Only that stretch is read, so a file of one huge line costs no more than any other.
 */
export function passageEnd(text: string, start: number, size: number): number {
  if (text.length - start <= size) return text.length;
  const from = start + Math.floor(size / 2);
  const stretch = text.slice(from, start + size);
  return safeCut(text, from + (lineBreakIn(stretch) || wordBreakIn(stretch) || stretch.length));
}

/** Prefers a line that follows a blank one and is little indented, as a definition or a paragraph is. */
function lineBreakIn(stretch: string): number {
  let best = 0;
  let leastDepth = Infinity;
  let followsBlank = false;
  for (let line = stretch.indexOf('\n') + 1; line > 0; line = stretch.indexOf('\n', line) + 1) {
    let first = line;
    while (stretch[first] === ' ' || stretch[first] === '\t') first++;
    const isBlank = first === stretch.length || stretch[first] === '\n' || stretch[first] === '\r';
    const depth = isBlank ? 2000 : Math.min(first - line, 999) + (followsBlank ? 0 : 1000);
    if (depth <= leastDepth) {
      best = line;
      leastDepth = depth;
    }
    followsBlank = isBlank;
  }
  return best;
}
