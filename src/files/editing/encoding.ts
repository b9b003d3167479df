import type { EditedFile } from '../../core/ports';

type Encoding = EditedFile['encoding'];

const UTF_8 = /^utf-?8(?:bom)?$/i;

/** A file's text with its line ends as they are, and no byte order mark. */
export async function decodeAsSaved(bytes: Buffer, { name }: Encoding): Promise<string> {
  if (UTF_8.test(name)) return new TextDecoder().decode(bytes);
  return (await import('iconv-lite')).decode(bytes, name);
}

export async function encode(text: string, { name, hasMark }: Encoding): Promise<Buffer> {
  const marked = hasMark ? `\ufeff${text}` : text;
  if (UTF_8.test(name)) return Buffer.from(marked);
  return Buffer.from((await import('iconv-lite')).encode(marked, name, { addBOM: false }));
}
