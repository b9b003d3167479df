import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { LedgerRecord } from '../../src/core/types';
import { openStorage } from '../../src/storage';
import { fileNameAt } from '../../src/storage/ledger-files';

/** Each file's first record goes through the ledger, which starts the file. The rest are added in bulk. */
export async function fillLedger(home: string, records: LedgerRecord[]): Promise<void> {
  const { ledger } = openStorage(home, '');
  const files = new Map<string, string[]>();
  for (const record of records) {
    const name = fileNameAt(record.at);
    if (files.has(name)) files.get(name)!.push(`\n${JSON.stringify(record)}\n`);
    else await ledger.append(record).then(() => files.set(name, []));
  }
  for (const [name, rest] of files) await appendFile(join(home, 'ledger', name), rest.join(''));
}
