import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { LeewayError } from '../core/errors';
import { MAX_IMPORT_MEGABYTES } from '../core/transfer/format';
import { parseImport, type ImportedChat } from '../core/transfer/import';
import { decode, markedEncoding } from '../files/decode';
import { MEGABYTE } from '../files/limits';
import { readingNamed, Unreadable } from '../files/unreadable';
import { tell } from './terminal';

export async function readQuestion(argument: string, encoding: string | undefined): Promise<string> {
  if (argument !== '-') return argument;
  if (process.stdin.isTTY) tell('Type the question, then press Ctrl-D on an empty line.');
  const text = await readingNamed('stdin', async () => decode(await readAll(process.stdin), encoding));
  if (text.trim() === '') throw new LeewayError('The question on stdin is empty.');
  return text;
}

/** `--encoding` is for attachments: JSON is UTF-8 unless its byte order mark says otherwise. */
export async function readImport(file: string): Promise<ImportedChat> {
  const text = await readingNamed(file, async () => {
    const bytes = await readAll(createReadStream(file));
    if (markedEncoding(bytes) || isUtf8(bytes)) return decode(bytes);
    throw new Unreadable('not valid UTF-8; save it as UTF-8 to import it');
  });
  try {
    return parseImport(text);
  } catch (error) {
    throw error instanceof LeewayError ? new LeewayError(`Cannot import ${file}. ${error.message}`) : error;
  }
}

/** Counts as it reads, since a pipe has no size to ask for and may never end. */
async function readAll(stream: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MAX_IMPORT_MEGABYTES * MEGABYTE)
      throw new Unreadable(`larger than ${MAX_IMPORT_MEGABYTES} MB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
