import assert from 'node:assert/strict';
import { join } from 'node:path';
import fc from 'fast-check';
import { read as readFile } from '../../../src/worker/lookup/read';
import { attach, folderOf, png } from '../files/fixtures';
import { awkwardText, bodyOf, count, cutsPair, linesOf, RUNS } from '../retrieval/support';
import { allRows, projectOf } from './support';

describe('list', () => {
  const files = { 'a.md': 'one', 'src/b.ts': 'one two', 'src/deep/c.ts': 'one', 'test/deep/d.ts': 'one' };

  it('gives what a folder holds directly, with sizes', async () => {
    const { list, root } = projectOf(files);
    for (const path of [undefined, '.', 'project/', root])
      assert.equal(
        await list({ path }),
        'Folder project/: 4 files, 5 tokens\na.md (1 token)\nsrc/ (2 files, 3 tokens)\ntest/ (1 file, 1 token)\n',
      );
    assert.equal(
      await list({ path: 'src' }),
      'Folder project/src/: 2 files, 3 tokens\nb.ts (2 tokens)\ndeep/ (1 file, 1 token)\n',
    );
  });

  it('gives whole paths for a glob, and for a name that several folders have', async () => {
    const { list } = projectOf(files);
    const expected = ['project/src/deep/c.ts (1 token)', 'project/test/deep/d.ts (1 token)'];
    for (const path of ['**/deep/*.ts', 'deep', '[cd].ts'])
      assert.deepEqual(await allRows(list, { path }), expected);
  });

  it('pages a large folder', async () => {
    const { list } = projectOf(Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`f${at}`, 'x'])));
    assert.match(await list({}), /\[Rows 1 to 150 of 200\./);
    assert.equal(new Set(await allRows(list, {})).size, 200);
  });
});

describe('read', () => {
  const text = linesOf(300, (at) => `line ${at + 1}`);
  const fileOf = (content) => ({ attachment: 'a', path: 'a.txt', location: undefined, tokens: 0, content });
  const read = (content, query, room = 500) =>
    readFile(fileOf(content), { kind: 'read', path: '', ...query }, room, count).output;

  it('numbers the lines asked for, as their file does', () => {
    assert.equal(
      read({ text }, { fromLine: 9, toLine: 10 }),
      'File a.txt, lines 9-10 of 300\n```\n9|line 9\n10|line 10\n```\n',
    );
    assert.equal(bodyOf(read({ text, firstLine: 101 }, { fromLine: 102, toLine: 102 })), '102|line 2\n');
  });

  it('makes the best of positions out of range', () => {
    assert.equal(read({ text }, { fromLine: 301 }), 'a.txt ends at line 300.\n');
    assert.equal(read({ text: '' }, {}), 'a.txt is empty.\n');
    assert.equal(bodyOf(read({ text }, { fromLine: 0, toLine: 0, fromColumn: 0 })), '1|line 1\n');
    assert.equal(read({ text }, {}, 3), '');
  });

  it('reaches the end of any file by its own directions, within the room', () => {
    fc.assert(
      fc.property(awkwardText.filter(Boolean), fc.integer({ min: 90, max: 500 }), (text, room) => {
        const lines = [];
        for (let query = {}; query;) {
          const answer = read({ text }, query, room);
          assert.ok(count(answer) <= room && !cutsPair(answer));
          for (const row of bodyOf(answer).split('\n').slice(0, -1)) {
            const [, number, line] = /^(\d+)\|(.*)$/s.exec(row);
            lines[Number(number) - 1] = (lines[Number(number) - 1] ?? '') + line;
          }
          const next = /Read on with fromLine (\d+)(?: and fromColumn (\d+))?\.\]\n$/.exec(answer);
          query = next && { fromLine: Number(next[1]), fromColumn: Number(next[2] ?? 1) };
        }
        assert.deepEqual(lines, text.replace(/\n$/, '').split('\n'));
      }),
      RUNS,
    );
  });

  it('names the files that a path could mean, lists a folder, and says that an image is no text', async () => {
    const project = projectOf({ 'a/x.ts': 'a', 'b/x.ts': 'b' });
    project.attachments.push(attach(join(folderOf({ 'a.png': png() }), 'a.png'), 'a.png'));
    assert.match(
      await project.read({ path: 'x.ts' }),
      /^Error: 2 files .*: project\/a\/x\.ts, project\/b\/x\.ts$/,
    );
    assert.match(await project.read({ path: 'b' }), /^Folder project\/b\//);
    assert.match(await project.read({ path: 'a.png' }), /is an image or a PDF/);
  });
});
