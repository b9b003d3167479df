import type { Count } from '../core/retrieval/text';
import type { Pause } from './pause';

const STEP = 256 * 1024;

/** No token spans the end of a run of newlines or, for data on one line, the end of a number. */
const JOINT = /\n(?!\n)|\d(?=[ ,;"])/g;

/** Counts a text of any length in steps, pausing between them. */
export async function countLong(text: string, count: Count, pause: Pause): Promise<number> {
  let tokens = 0;
  for (let start = 0; start < text.length;) {
    JOINT.lastIndex = start + STEP;
    const end = JOINT.test(text) ? JOINT.lastIndex : text.length;
    tokens += count(text.slice(start, end));
    start = end;
    await pause();
  }
  return tokens;
}
