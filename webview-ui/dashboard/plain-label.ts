/**
 * A label is the start of a message, on one line and cut anywhere, so a Markdown parser would find neither its
 * headings nor the marks that close its last span. Marks are told from text by what stands beside them.
 */

/** An escaped mark, a fence with its language, or a span of code. Code may have lost its end. */
const LITERAL = /\\([*_`#~>[\]])|(?:`{3,}|~{3,})[\w+#-]*(.*?)(?:`{3,}|~{3,}|$)|(`{1,2})(.*?)(?:\3|$)/g;

/** Literal pieces wait in a list, and this character, which text does not use, holds their places. */
const HELD = '\uffff';

const MARKS: [pattern: RegExp, text: string][] = [
  [/^(?:>+ ?|[-*+] (?:\[[ x]\] )?|#{1,6} )+/, ''],
  // Further on, a lone # is more often a number sign or a comment than a heading.
  [/ (?:#{2,6}|-{3,}|\*{3,})(?= |$)|(?<=[.:!?]) [#*>](?= )/g, ''],
  [/!?\[([^\]]*)\]\([^)]*(?:\)|$)/g, '$1'],
  [/(?<![\w*])(\*{2,3}|~~)(?=[^\s*/])(.*?)(?:\1|\*?$)/g, '$2'],
  // The cut may fall right after the marks that open a span.
  [/ (?:\*{1,3}|~~)$/, ''],
  // Underscores around one word are more often a name in code, as in __init__.
  [/(?<![\w*])\*(?=[^\s*./])([^*]*[^\s*])\*(?!\w)|\b(__?)([^\s_][^_]* [^_]*[^\s_])\2\b/g, '$1$3'],
];

export function plainLabel(markdown: string): string {
  const held: string[] = [];
  const hold = (text: string) => `${HELD}${held.push(text) - 1}${HELD}`;
  const prose = markdown.replace(
    LITERAL,
    (_, escaped?: string, block?: string, _ticks?: string, span?: string) =>
      hold(escaped ?? block ?? span ?? ''),
  );
  const plain = MARKS.reduce((text, [pattern, rest]) => text.replace(pattern, rest), prose)
    .replace(/\uffff(\d+)\uffff/g, (_, place: string) => held[Number(place)] ?? '')
    .replace(/\s+/g, ' ')
    .trim();
  return plain || markdown;
}
