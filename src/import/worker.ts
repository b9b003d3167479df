// Reads and checks a saved chat for the editor, since one JSON.parse of a large file would hold up its thread.
import { readFile, stat } from 'node:fs/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { checkImportSize, parseImport } from '../core/transfer/import';
import { decodeJson } from '../readers/decode';
import { readExportFile } from '../storage/export-file';
import { loadTranslations } from '../translations';
import type { ImportJob } from '.';

async function readSource(file: ImportJob['file']): Promise<string | object> {
  if (typeof file !== 'string') return decodeJson(Buffer.from(file.buffer, file.byteOffset, file.length));
  const exported = await readExportFile(file);
  if (exported) return exported;
  checkImportSize((await stat(file)).size);
  return decodeJson(await readFile(file));
}

async function run({ file, items }: ImportJob): Promise<void> {
  const chat = parseImport(await readSource(file));
  for (const item of (chat.kind === 'entries' ? chat.entries : chat.contents).splice(0))
    items.postMessage(item);
  parentPort!.postMessage(chat);
}

loadTranslations();
// A rejection ends the thread, and reaches its parent as an `error` event.
void run(workerData as ImportJob);
