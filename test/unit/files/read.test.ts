import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createPause } from '../../../src/files/pause';
import { listSource } from '../../../src/files/read';
import { folderOf } from './fixtures';

describe('a file that changes between being listed and being read', () => {
  for (const text of ['', 'ab', 'abcd', 'abc'.repeat(1000)]) {
    it(`is read as it now is, at ${text.length} bytes`, async () => {
      const path = folderOf({ 'a.py': 'abc' });
      const { files } = await listSource({ kind: 'path', path }, {}, createPause());
      writeFileSync(join(path, 'a.py'), text);
      assert.equal((await files[0].read()).text, text);
    });
  }
});
