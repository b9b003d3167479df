/** What a diff says of one file. */
export interface DiffSection {
  /** Before and after, as the diff gives them: with git's `a/` and `b/`. */
  paths: string[];
  /** The changed lines and their context, as offsets in the text. */
  start: number;
  end: number;
}

const COLOUR = String.raw`(?:\x1b\[[\d;]*m)*`;
const NAMES = String.raw`${COLOUR}--- (.+)\r?\n${COLOUR}\+\+\+ (.+)\r?\n(?=${COLOUR}@@)`;
const DETAILS = String.raw`(?:${COLOUR}(?:index|old|new|deleted|mode|similarity|dissimilarity|rename|copy) .*\r?\n)*`;
const HEADING = new RegExp(
  String.raw`^${COLOUR}diff --(?:git|cc) (.+)\r?\n${DETAILS}(?:${NAMES})?|^${NAMES}`,
  'gm',
);

/** The next commit, or a heading or fence around the diff. */
const TRAILER = String.raw`^${COLOUR}(?:commit [\da-f]{7}|diff -|Index: |\x60{3}|# \w+ (?:changes|files) in )`;
/** Prose after a blank line ends a diff too, but not a word diff, whose lines have no sign before them. */
const END_OF_LINE_DIFF = new RegExp(String.raw`${TRAILER}|(?<=\n)\r?\n(?![ +\\@\x1b\r\n-])`, 'm');
const END_OF_WORD_DIFF = new RegExp(TRAILER, 'm');

/** Finds the diffs of git and of `diff -u` anywhere in a text. */
export function diffSections(text: string): DiffSection[] {
  if (!text.includes('+++ ') && !text.includes('diff --')) return [];
  const headings = [...text.matchAll(HEADING)];
  return headings.map(({ 0: heading, 1: both = '', index, ...groups }, at) => {
    const names = [groups[2], groups[3], groups[4], groups[5]].filter((name) => name !== undefined);
    const start = index + heading.length;
    const rest = text.slice(start, headings[at + 1]?.index);
    const ending = /\+\}|-\]/.test(rest) ? END_OF_WORD_DIFF : END_OF_LINE_DIFF;
    const paths = (names.length > 0 ? names : both.split(/ (?="?[bw]\/)/)).map(unquote);
    return {
      paths: paths.filter((path) => path !== '/dev/null'),
      start,
      end: start + (ending.exec(rest)?.index ?? rest.length),
    };
  });
}

/** A time may follow a name after a tab. Git puts an unusual name in quotes, with its bytes in octal. */
function unquote(name: string): string {
  // oxlint-disable-next-line no-control-regex
  const bare = name.replace(/[\t\x1b].*/, '');
  if (!bare.startsWith('"')) return bare;
  const bytes = Buffer.from(bare.slice(1, -1))
    .toString('latin1')
    .replace(/\\(?:([0-7]{3})|(.))/g, (_, octal?: string, other = '') =>
      octal ? String.fromCharCode(parseInt(octal, 8)) : String(other),
    );
  return Buffer.from(bytes, 'latin1').toString();
}
