import { definitionsIn } from './definitions';

// Whole files are sent without line numbers, which cost several tokens a line. The model cites a
// name or a few words instead, and the line is found when the link is opened.

const QUALIFIED_NAME = /^[\p{L}_$][\p{L}\p{N}_$]*(?:(?:\.|::|#)[\p{L}_$][\p{L}\p{N}_$]*)*$/u;
const COMMENT = /^\s*(?:\/\/|\/?\*|#(?!define)|--|>>>|\.\.\. )/;
/** Longer lines are minified code or data. */
const LONGEST_LINE = 1000;

/** `['Context', 'ClientIP']` for `Context.ClientIP()`, and nothing for words that are not a name. */
export function namesIn(cited: string): string[] {
  const bare = cited.replace(/^\(\*?(\w+)\)/, '$1').replace(/\(\)$/, '');
  return QUALIFIED_NAME.test(bare) ? bare.split(/\.|::|#/) : [];
}

/** The line, from 1, that defines a cited name, or else the first that holds the cited words or heading. */
export function citedLine(text: string, cited: string): number | undefined {
  const lines = text.split(/\r\n?|\n/);
  const names = namesIn(cited);
  const slug = slugOf(cited);
  const holds = (line: string) =>
    names.length > 0 ? wordsOf(line).includes(names.at(-1)!) : line.includes(cited);
  const index =
    definitionIndex(lines, names) ??
    indexWhere(lines, (line) => /^#{1,6} /.test(line) && slugOf(line) === slug) ??
    indexWhere(lines, (line) => !COMMENT.test(line) && holds(line)) ??
    indexWhere(lines, holds);
  return index === undefined ? undefined : index + 1;
}

function indexWhere(lines: string[], matches: (line: string) => boolean): number | undefined {
  const index = lines.findIndex(matches);
  return index < 0 ? undefined : index;
}

function slugOf(heading: string): string {
  return heading.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
}

function wordsOf(line: string): string[] {
  return line.match(/[\p{L}\p{N}_$]+/gu) ?? [];
}

function indentOf(line: string): number {
  return line.search(/\S/);
}

/** Of the lines that hold the name, the one that most looks like its definition in the right class. */
function definitionIndex(lines: string[], names: string[]): number | undefined {
  const [name, owner] = names.toReversed();
  if (!name) return undefined;
  const given = new RegExp(String.raw`(?<![\w$])${name.replaceAll('$', '\\$')}["'?]?\s*(?::|=(?![=>]))`);
  let best: { index: number; score: number } | undefined;
  /** The lines that the present one is indented under. */
  const enclosing: string[] = [];
  for (const [index, line] of lines.entries()) {
    // A bracket that closes a long heading does not end what the heading opened.
    if (line.length > LONGEST_LINE || /^\s*(?:[{)\]]|where\b|$)/.test(line) || COMMENT.test(line)) continue;
    while (enclosing.length > 0 && indentOf(enclosing.at(-1)!) >= indentOf(line)) enclosing.pop();
    if (line.includes(name) && wordsOf(line).includes(name)) {
      const isDefined = definitionsIn(`${line}\n`).some((definition) => definition.name === name);
      const heads = [line.slice(0, line.lastIndexOf(name)), enclosing.at(-1) ?? ''];
      const isPlaced = owner ? heads.some((head) => wordsOf(head).includes(owner)) : enclosing.length === 0;
      const look = isDefined ? 3 : given.test(line) ? 2 : 0;
      const score = look + (look > 0 && isPlaced ? 2 : 0);
      if (score > (best?.score ?? 0)) best = { index, score };
    }
    enclosing.push(line);
  }
  return best?.index;
}
