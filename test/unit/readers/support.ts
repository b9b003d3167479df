import { buffer } from 'node:stream/consumers';
import { ZipFile } from 'yazl';
import { inWholeLines } from '../../../src/files/streamed-file';
import { loadDigester, readBody } from '../../../src/readers';
import { tokenizer } from '../../support/tokenizer';
import { noPause } from '../files/fixtures';

/** What the reader of its kind makes of a file. */
export function read(name: string, content: string | Buffer, more = {}): Promise<any> {
  const mask = async (text) => ({ text, count: 0 });
  return readBody({
    name,
    head: Buffer.from(content),
    isNamed: true,
    encoding: undefined,
    mask,
    pause: noPause,
    ...more,
  });
}

export async function digest(format, text: string, room = 20_000, blockLength = 300_000): Promise<string> {
  const pieces = Array.from({ length: Math.ceil(text.length / blockLength) }, (_, at) => ({
    text: text.slice(at * blockLength, (at + 1) * blockLength),
    unreadable: 0,
  }));
  const describe = await (await loadDigester(format))(() => inWholeLines(pieces));
  return describe?.(room, (each) => tokenizer.count(each)) ?? '';
}

export const linesOf = (count: number, lineOf: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => `${lineOf(index)}\n`).join('');

/** A different word of letters alone for each number. */
export const wordOf = (number: number): string =>
  `z${number.toString(20).replace(/./g, (digit) => String.fromCharCode(103 + parseInt(digit, 20)))}`;

export function zip(parts: Record<string, string>, options = {}): Promise<Buffer> {
  const archive = new ZipFile();
  for (const [name, text] of Object.entries(parts)) archive.addBuffer(Buffer.from(text), name, options);
  archive.end();
  return buffer(archive.outputStream);
}

export const paragraph = (text: string) => `<w:p><w:r><w:t xml:space="preserve">${text}</w:t></w:r></w:p>`;

const wordDocument = (body: string) =>
  `<?xml version="1.0"?><w:document><w:body>${body}</w:body></w:document>`;

export const docx = (body: string, more = {}, options = {}) =>
  zip({ 'word/document.xml': wordDocument(body), ...more }, options);

export const notebook = (...cells: object[]) =>
  JSON.stringify({ cells, metadata: { kernelspec: { language: 'python' } }, nbformat: 4 });

const related = (...links: [type: string, target: string][]) =>
  `<Relationships>${links.map(([type, target], at) => `<Relationship Id="r${at}" Type="http://x/${type}" Target="${target}"/>`).join('')}</Relationships>`;
const cell = (text) => `<w:tc>${text ? paragraph(text) : '<w:p/>'}</w:tc>`;
const slide = (text) =>
  `<p:sld><a:p><a:r><a:t>${text}</a:t></a:r><a:fld type="slidenum"><a:t>7</a:t></a:fld></a:p></p:sld>`;

/** The parts of a Word, a PowerPoint and an Excel file that use what each reader knows. */
export const OFFICE_PARTS = {
  'a.docx': {
    'word/document.xml': wordDocument(
      '<w:p><w:pPr><w:pStyle w:val="berschrift2"/><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>Backups &amp; logs</w:t></w:r></w:p>' +
        '<w:p><w:r><w:t>Kept </w:t></w:r><w:del><w:r><w:delText>30</w:delText></w:r></w:del><w:ins><w:r><w:t>45</w:t></w:r></w:ins><w:r><w:tab/><w:t>days</w:t></w:r></w:p>' +
        `<mc:AlternateContent><mc:Choice>${paragraph('Box')}</mc:Choice><mc:Fallback>${paragraph('Box')}</mc:Fallback></mc:AlternateContent>` +
        `<w:tbl><w:tr>${cell('Gold')}${cell('')}${cell('90')}</w:tr></w:tbl>`,
    ),
    'word/_rels/document.xml.rels': related(['styles', 'styles.xml'], ['footnotes', '/word/footnotes.xml']),
    'word/styles.xml':
      '<w:styles><w:style w:styleId="berschrift2"><w:name w:val="heading 2"/></w:style></w:styles>',
    'word/footnotes.xml': `<w:footnotes>${paragraph('Since May')}</w:footnotes>`,
  },
  'a.pptx': {
    'ppt/presentation.xml':
      '<p:presentation><p:sldId id="256" r:id="r1"/><p:sldId id="257" r:id="r0"/></p:presentation>',
    'ppt/_rels/presentation.xml.rels': related(
      ['slide', 'slides/slide1.xml'],
      ['slide', 'slides/slide2.xml'],
    ),
    'ppt/slides/slide1.xml': slide('Last'),
    'ppt/slides/slide2.xml': slide('First'),
    'ppt/slides/_rels/slide2.xml.rels': related(['notesSlide', '../notes/n.xml']),
    'ppt/notes/n.xml': slide('Smile'),
  },
  'a.xlsx': {
    'xl/workbook.xml':
      '<workbook><sheet name="Sales" r:id="r0"/><sheet name="Old" state="hidden" r:id="r1"/></workbook>',
    'xl/_rels/workbook.xml.rels': related(
      ['worksheet', 'a.xml'],
      ['worksheet', 'b.xml'],
      ['sharedStrings', 's.xml'],
      ['styles', 't.xml'],
    ),
    'xl/s.xml':
      '<sst><si><t>day</t><rPh><t>デイ</t></rPh></si><si><r><t>a, </t></r><r><t>"b"</t></r></si></sst>',
    'xl/t.xml':
      '<styleSheet><numFmt numFmtId="164" formatCode="d.m.yy h:mm"/><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/></cellXfs></styleSheet>',
    'xl/a.xml':
      '<sheetData><row><c r="A1" t="s"><v>0</v></c><c r="C1" t="s"><v>1</v></c></row>' +
      '<row><c r="A2" s="1"><v>45351</v></c><c r="B2" t="b"><v>1</v></c><c r="C2"><f>0.1+0.2</f><v>0.30000000000000004</v></c></row>' +
      '<row><c s="2"><v>45351.5</v></c></row></sheetData>',
    'xl/b.xml': '<sheetData/>',
  },
};
