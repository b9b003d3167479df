export function markdownTable(headings: string[], body: string[][]): string {
  const widths = headings.map((heading, column) =>
    Math.max(heading.length, ...body.map((row) => row[column].length)),
  );
  return [headings, widths.map((width) => '-'.repeat(width)), ...body]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`)
    .join('\n');
}
