const TITLE_LENGTH = 80;
/** A shorter first line, such as a greeting, says too little by itself. */
const SHORTEST_LINE = 20;

/** What a chat is called until it is renamed: the first line of its first message, cut between words. */
export function titleOf(opening: string): string {
  const text = opening.trimStart().slice(0, 10 * TITLE_LENGTH);
  const end = text.indexOf('\n', SHORTEST_LINE);
  const line = end < 0 ? text : text.slice(0, end);
  const characters = Array.from(
    line
      .replace(/^#{1,6} /, '')
      .replace(/\s+/g, ' ')
      .trim(),
  );
  if (characters.length <= TITLE_LENGTH) return characters.join('');
  const start = characters.slice(0, TITLE_LENGTH - 1).join('');
  return `${start.replace(/ \S{0,20}$/, '')}…`;
}

/** The start of a text, on one line. */
export function labelOf(text: string): string {
  return text
    .slice(0, TITLE_LENGTH * 4)
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, TITLE_LENGTH)
    .replace(/[\ud800-\udbff]$/, '');
}
