import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { toJson } from '../../../src/core/transfer/export';
import { parseImport } from '../../../src/core/transfer/import';
import { readExportFile, writeExportFile } from '../../../src/storage/export-file';
import { exportText } from '../../support/export-text';
import { folderOf } from '../files/fixtures';
import { chain, message } from '../transfer/sample';

const entries = chain(message('user', 'Été, '.repeat(200_000)), message('model', ']}'));
const read = (text) => readExportFile(join(folderOf({ 'chat.json': text }), 'chat.json'));

describe('writing an export', () => {
  it('writes every piece', async () => {
    const path = join(folderOf({}), 'chat.json');
    await writeExportFile(path, toJson(entries));
    assert.equal(readFileSync(path, 'utf8'), exportText(entries));
  });
});

describe('reading an export by lines', () => {
  it('gives what reading it whole does', async () => {
    assert.deepEqual(parseImport(await read(exportText(entries))), parseImport(exportText(entries)));
  });

  for (const [what, change] of Object.entries({
    'cut short': (text) => text.slice(0, -4),
    'cut in a line': (text) => text.slice(0, 500),
    'followed by more': (text) => `${text}{}\n`,
    reformatted: (text) => JSON.stringify(JSON.parse(text), null, 2),
    'saved with CRLF': (text) => text.replaceAll('\n', '\r\n'),
  })) {
    it(`leaves a file that is ${what} to the general reader`, async () => {
      assert.equal(await read(change(exportText(entries))), undefined);
    });
  }
});
