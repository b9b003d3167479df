import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { attachmentOf } from '../../../src/core/transcript/attachment-names';

const folder = (path) => ({ kind: 'path', path });
const file = (path) => ({ kind: 'path', path, name: path.slice(1) });
const attachAll = (sources) => sources.reduce((all, source) => [...all, attachmentOf(source, all)], []);
const labelsOf = (...sources) => attachAll(sources).map(({ label }) => label);

describe('the label of an attachment', () => {
  it('tells files of one name apart by their folders', () => {
    assert.deepEqual(labelsOf(file('/app/a/index.ts'), file('/app/b/index.ts'), folder('/app')), [
      'app/a/index.ts',
      'app/b/index.ts',
      'app',
    ]);
  });

  it('is numbered where it would stand for a file of another folder', () => {
    assert.deepEqual(labelsOf(folder('/app/app'), file('/app/setup.py')), ['app', 'app (2)/setup.py']);
    assert.deepEqual(labelsOf(file('/app/setup.py'), folder('/app/app')), ['app/setup.py', 'app (2)']);
  });

  it('stays on one line', () => {
    assert.deepEqual(labelsOf({ kind: 'text', name: '/a\n/./b\\c', text: '' }, folder('/')), [
      'a/b c',
      'attachment',
    ]);
  });

  it('never shows two files under one path', () => {
    const folders = ['/a', '/b', '/a/a', '/a/b', '/b/a', '/a/a/b'];
    const files = folders.map((path) => `${path}/x`);
    fc.assert(
      fc.property(fc.shuffledSubarray([...folders, ...files]), (paths) => {
        const shown = new Map();
        const sources = paths.map((path) => (files.includes(path) ? file(path) : folder(path)));
        for (const { label, source } of attachAll(sources)) {
          for (const path of files.filter((each) => `${each}/`.startsWith(`${source.path}/`))) {
            const name = label + path.slice(source.path.length);
            assert.equal(shown.get(name) ?? path, path, name);
            shown.set(name, path);
          }
        }
      }),
      { seed: 3, numRuns: 500 },
    );
  });
});
