import { prefixed, type OfficeArchive } from './archive';

/** A second copy of a drawing for older programs, text that was deleted or moved away, tab stops and old formats. */
const SKIPPED = new Set(['Fallback', 'del', 'moveFrom', 'tabs', 'tabLst', 'pPrChange', 'rt']);
const CHARACTERS = new Map([
  ['tab', '\t'],
  ['br', '\n'],
  ['cr', '\n'],
  ['noBreakHyphen', '-'],
]);

/**
 * The text of one part, a paragraph to a line, with headings, lists and table rows marked as in Markdown. Word and
 * PowerPoint name these elements alike. `headingLevels` is by the id of a style.
 */
export async function textOfPart(
  archive: OfficeArchive,
  part: string,
  headingLevels = new Map<string, number>(),
): Promise<string> {
  /** The lines of the part, and then those of each table cell that is open. */
  const containers: string[][] = [[]];
  /** A text box puts paragraphs inside a paragraph. */
  const paragraphs: { mark: string; text: string }[] = [];
  const rows: string[][] = [];
  let skippedDepth = 0;
  let inText = false;

  await archive.parse(part, {
    open(name, attributes) {
      if (skippedDepth > 0 || SKIPPED.has(name) || attributes.type === 'slidenum') {
        skippedDepth++;
        return;
      }
      const paragraph = paragraphs.at(-1);
      if (name === 't') inText = true;
      else if (name === 'p') paragraphs.push({ mark: '', text: '' });
      else if (name === 'tr') rows.push([]);
      else if (name === 'tc') containers.push([]);
      else if (!paragraph) return;
      else if (name === 'numPr') paragraph.mark ||= '- ';
      else if (name === 'pStyle') {
        const level = headingLevels.get(prefixed(attributes, 'val') ?? '');
        if (level) paragraph.mark = `${'#'.repeat(level)} `;
      } else paragraph.text += CHARACTERS.get(name) ?? '';
    },
    text(text) {
      const paragraph = paragraphs.at(-1);
      if (inText && paragraph) paragraph.text += text;
    },
    close(name) {
      if (skippedDepth > 0) skippedDepth--;
      else if (name === 't') inText = false;
      else if (name === 'p') {
        const { mark, text } = paragraphs.pop()!;
        if (text.trim()) containers.at(-1)!.push(mark + text.trimEnd());
      } else if (name === 'tc') {
        const cell = containers.pop()!.join(' ').replaceAll('\n', ' ');
        rows.at(-1)?.push(cell);
      } else if (name === 'tr') containers.at(-1)!.push(`| ${rows.pop()!.join(' | ')} |`);
    },
  });
  return containers[0]!.map((line) => `${line}\n`).join('');
}
