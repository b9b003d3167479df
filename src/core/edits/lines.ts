/** A line in the three parts that matching treats differently. A blank line has only `trailing`. */
export interface Line {
  indent: string;
  body: string;
  trailing: string;
}

export const BLANK: Line = { indent: '', body: '', trailing: '' };

export function parseLine(text: string): Line {
  const start = text.trimEnd();
  const body = start.trimStart();
  return { indent: start.slice(0, start.length - body.length), body, trailing: text.slice(start.length) };
}

/** A text that ends with a line end has an empty last line. */
export function parseLines(text: string): Line[] {
  return text.split(/\r\n?|\n/).map(parseLine);
}

export function formatLine({ indent, body, trailing }: Line): string {
  return indent + body + trailing;
}

/** The lines as matching sees them. */
export function bodiesOf(lines: Line[]): string {
  return lines.map(({ body }) => body).join('\n');
}
