import { createReadStream, fstatSync } from 'node:fs';
import { MAX_IMPORT_MEGABYTES, parseImport, type ImportedChat } from '../core';
import { formatCount, LeewayError } from '../core/common';
import { readingNamed } from '../files/unreadable';
import { decode, decodeJson } from '../readers/decode';
import { MEGABYTE } from '../readers/limits';
import { Unreadable } from '../readers/reader';
import { readExportFile } from '../storage/export-file';
import { tell } from './terminal';

export async function readQuestion(argument: string, encoding: string | undefined): Promise<string> {
  if (argument !== '-') return argument;
  return readStdin('question', encoding);
}

export async function readStdin(
  what: 'question' | 'attachment',
  encoding: string | undefined,
): Promise<string> {
  if (process.stdin.isTTY) tell(`Type the ${what}, then press Ctrl-D on an empty line.`);
  const { text, unreadable } = await readingNamed('stdin', async () =>
    decode(await readAll(process.stdin), encoding),
  );
  if (text.trim() === '') throw new LeewayError(`The ${what} on stdin is empty.`);
  if (unreadable === 0) return text;
  const note = `${formatCount(unreadable)} of the characters on stdin could not be read, and stand as \ufffd. Name its encoding with --encoding.`;
  tell(`warning: ${note}`);
  return `${text.trimEnd()}\n[${note}]\n`;
}

/** Reading it unasked would hang under a program that leaves it open, and would eat the input of a shell loop. */
export function tellOfUnreadStdin(): void {
  const input = fstatSync(0);
  if (input.isFIFO() || (input.isFile() && input.size > 0))
    tell('note: what is piped to stdin is not sent. Add --attach - to send it.');
}

export async function readImport(file: string): Promise<ImportedChat> {
  const source =
    (await readExportFile(file)) ??
    (await readingNamed(file, async () => decodeJson(await readAll(createReadStream(file)))));
  try {
    return parseImport(source);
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
