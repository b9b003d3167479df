import type { DigestFormat } from '../core/types';
import { phrase } from '../core/util';
import { unpack } from './gzip';
import { imageTypeOf, readImage } from './image';
import { Unreadable, type Body, type Digester, type Input, type Reader } from './reader';
import { readText } from './text';

/** By the end of a file's name. Each is loaded on first use. */
const READERS: [name: RegExp, load: () => Promise<Reader>][] = [
  [/\.ipynb$/i, async () => (await import('./notebook')).readNotebook],
  [/\.doc[xm]$/i, async () => (await import('./office/word')).readWord],
  [/\.ppt[xm]$/i, async () => (await import('./office/slides')).readSlides],
  [/\.xls[xm]$/i, async () => (await import('./office/workbook')).readWorkbook],
];

const DIGESTERS: Record<DigestFormat, () => Promise<Digester>> = {
  log: async () => (await import('./log/digest')).digestLog,
  table: async () => (await import('./table/digest')).digestTable,
  workbook: async () => (await import('./table/digest')).digestWorkbook,
  json: async () => (await import('./json-shape')).digestJson,
};

/** Hands a file to the reader of its kind. Gzip, images and PDFs are known by their first bytes, whatever the name. */
export async function readBody(packed: Input): Promise<Body> {
  const isPacked = packed.head[0] === 0x1f && packed.head[1] === 0x8b;
  const body = await readUnpacked(isPacked ? await unpack(packed) : packed);
  return isPacked && body.kind === 'text' ? { ...body, facts: { ...body.facts, unpacked: true } } : body;
}

async function readUnpacked(input: Input): Promise<Body> {
  const start = input.head.toString('latin1', 0, 32);
  if (/^\s*%PDF-\d/.test(start)) return (await import('./pdf')).readPdf(input);
  const imageType = input.isNamed && imageTypeOf(start);
  if (imageType) return readImage(input, imageType);
  if (/\.(?:png|jpe?g|webp|hei[cf]|pdf)$/i.test(input.name))
    throw new Unreadable(phrase('damaged, or not the image or PDF that its name says'));
  const load = READERS.find(([name]) => name.test(input.name))?.[1];
  return load ? (await load())(input) : readText(input);
}

export function loadDigester(format: DigestFormat): Promise<Digester> {
  return DIGESTERS[format]();
}
