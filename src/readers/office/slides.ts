import type { Input, TextBody } from '../reader';
import { OfficeArchive, prefixed } from './archive';
import { textOfPart } from './paragraphs';

/** The parts that a slide's words may also be in, by the type of their relationship. */
const FURTHER_PARTS = new Map([
  ['diagramData', 'Diagram'],
  ['notesSlide', 'Speaker notes'],
]);

/** The text of each slide of a presentation, in the order of showing. */
export async function readSlides(input: Input): Promise<TextBody> {
  const archive = await OfficeArchive.open(input);
  const main = await archive.mainPart('ppt/presentation.xml');
  const parts = new Map((await archive.relationshipsOf(main)).map(({ id, part }) => [id, part]));
  const slides: string[] = [];
  await archive.parse(main, {
    open(name, attributes) {
      const part = name === 'sldId' && parts.get(prefixed(attributes, 'id') ?? '');
      if (part) slides.push(part);
    },
  });

  let text = '';
  for (const [index, slide] of slides.entries()) {
    text += `[Slide ${index + 1}]\n${await textOfPart(archive, slide)}`;
    for (const { type, part } of await archive.relationshipsOf(slide)) {
      const title = FURTHER_PARTS.get(type);
      const further = title && (await textOfPart(archive, part));
      if (further) text += `[${title}]\n${further}`;
    }
  }
  return { kind: 'text', text, facts: { format: 'slides', parts: slides.length } };
}
