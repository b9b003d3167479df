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

export const docx = (body: string, more = {}, options = {}) =>
  zip(
    {
      'word/document.xml': `<?xml version="1.0"?><w:document><w:body>${body}</w:body></w:document>`,
      ...more,
    },
    options,
  );

export const notebook = (...cells: object[]) =>
  JSON.stringify({ cells, metadata: { kernelspec: { language: 'python' } }, nbformat: 4 });
