/** The longest passage whose repeats are noticed, in characters. */
const LONGEST_PERIOD = 4000;
const LEAST_REPEATS = 6;

/** How many characters of exact repeats make a loop. Tables, code and data repeat for good reasons, so they get more. */
const LOOP_LENGTH = { prose: 6000, data: 40_000 };

/** If the text ends in one passage over and over, gives the index at which its third copy begins. */
export function findLoop(text: string): number | undefined {
  for (let period = 1; period <= LONGEST_PERIOD; period++) {
    let start = text.length - period;
    while (start > 0 && text.charCodeAt(start - 1) === text.charCodeAt(start - 1 + period)) start--;
    const length = text.length - start;
    if (length >= Math.max(LOOP_LENGTH.prose, period * LEAST_REPEATS)) {
      if (length < LOOP_LENGTH.data && isData(text, start, period)) return undefined;
      const end = start + 2 * period;
      return /[\ud800-\udbff]/.test(text[end - 1]!) ? end - 1 : end;
    }
    // By the theorem of Fine and Wilf, no period up to this one reaches further back.
    period = Math.max(period, length - period);
  }
  return undefined;
}

function isData(text: string, start: number, period: number): boolean {
  const passage = text.slice(start, start + period);
  const inCodeBlock = (text.slice(0, start).match(/^\s*```/gm)?.length ?? 0) % 2 === 1;
  const isWords = /\p{L}/u.test(passage) && !/[|\t]/.test(passage);
  return inCodeBlock || (period > 1 && !isWords);
}
