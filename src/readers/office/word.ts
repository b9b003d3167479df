import type { Input, TextBody } from '../reader';
import { OfficeArchive, prefixed } from './archive';
import { textOfPart } from './paragraphs';

/** The parts that follow the body, by the type of their relationship. */
const FURTHER_PARTS = new Map([
  ['footnotes', 'Footnotes'],
  ['endnotes', 'Endnotes'],
  ['comments', 'Comments'],
  ['header', 'Page header'],
  ['footer', 'Page footer'],
]);

/** The text of a Word document, as it reads with every tracked change accepted. */
export async function readWord(input: Input): Promise<TextBody> {
  const archive = await OfficeArchive.open(input);
  const main = await archive.mainPart('word/document.xml');
  const related = await archive.relationshipsOf(main);
  const styles = related.find(({ type }) => type === 'styles');
  const sections = new Set([
    await textOfPart(archive, main, styles && (await headingLevels(archive, styles.part))),
  ]);
  for (const [wanted, title] of FURTHER_PARTS) {
    for (const { part } of related.filter(({ type }) => type === wanted)) {
      const text = await textOfPart(archive, part);
      if (text) sections.add(`[${title}]\n${text}`);
    }
  }
  return { kind: 'text', text: [...sections].join('\n'), facts: { format: 'document' } };
}

/** A style's id is in the author's language, while the name of a built-in one is always English. */
async function headingLevels(archive: OfficeArchive, part: string): Promise<Map<string, number>> {
  const levels = new Map<string, number>();
  let style = '';
  await archive.parse(part, {
    open(name, attributes) {
      if (name === 'style') style = prefixed(attributes, 'styleId') ?? '';
      const heading = name === 'name' && /^(?:heading (\d)|title)$/i.exec(prefixed(attributes, 'val') ?? '');
      if (heading) levels.set(style, Number(heading[1] ?? 1));
    },
  });
  return levels;
}
