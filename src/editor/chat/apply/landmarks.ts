import { indentOf, isDefinition, reindent } from './statements';

const CLASS = /^\s*(\w+ )*(class|interface|impl|trait) /;
const METHOD = /^(public|private|protected) [^=]*\(|^(async )?def \w+\((self|cls)\b/;

/** The line of the definition that names lead to, each looked for from the one before: a class, then its method. */
export function findNamed(lines: string[], names: string[]): number | undefined {
  let found: number | undefined;
  for (const name of names) {
    const defines = (line: string) =>
      line.includes(name) &&
      isDefinition(line.trim()) &&
      line
        .split('(', 1)[0]!
        .split(/[^\w$]+/)
        .includes(name);
    const at = lines.findIndex((line, index) => index > (found ?? -1) && defines(line));
    if (at >= 0) found = at;
  }
  return found;
}

/** The file's only class, for a block that can stand nowhere but in one, unless the cursor is in a body. */
export function findOwner(lines: string[], block: string[], cursor?: number): number | undefined {
  const opening = block.map((line) => line.trim()).find(isDefinition) ?? '';
  if (!METHOD.test(opening) || CLASS.test(opening)) return undefined;
  if (cursor !== undefined && indentOf(lines.findLast((line, at) => at <= cursor && line.trim()) ?? ''))
    return undefined;
  const classes = lines.flatMap((line, at) => (CLASS.test(line) && !indentOf(line) ? at : []));
  return classes.length === 1 ? classes[0] : undefined;
}

/** Puts a new definition last in the class that opens at a line, or else after the function that does. */
export function withDefinitionAt(lines: string[], block: string[], at: number): string[] {
  const indent = indentOf(lines[at]!);
  const isOutside = (line: string) =>
    line.trim() && indentOf(line).length <= indent.length && !/^\s*[){]/.test(line);
  const outside = lines.findIndex((line, index) => index > at && isOutside(line));
  const last = lines.findLastIndex((line, index) => (outside < 0 || index < outside) && line.trim());
  const isClass = CLASS.test(lines[at]!);
  const member = lines
    .slice(at + 1, last + 1)
    .find((line) => indentOf(line).length > indent.length && line.trim());
  const end = !isClass && lines[outside]?.startsWith(`${indent}}`) ? outside : last;
  const own = indentOf(block.find((line) => line.trim()) ?? '');
  const fitted = reindent(block, own, isClass ? indentOf(member ?? `${indent}    x`) : indent);
  return [...lines.slice(0, end + 1), '', ...fitted, ...lines.slice(end + 1)];
}
