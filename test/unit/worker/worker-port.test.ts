import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createWorkerPort } from '../../../src/worker/worker-port';
import { tokenizer } from '../../support/tokenizer';
import { attach, folderOf, GOOGLE_KEY } from '../files/fixtures';

const forms = (excerpts) => excerpts.map(({ path, form }) => `${form} ${path}`);

describe('the worker port', () => {
  let worker, root, project;
  beforeEach(async () => {
    worker = createWorkerPort(tokenizer);
    root = folderOf({
      '.env': 'PASSWORD=hunter2',
      'src/index.ts': `export const apiKey = '${GOOGLE_KEY}';\n`,
      'src/cafe\u0301.ts': 'brew();\n',
      'test/index.ts': 'check();\n',
    });
    project = attach(root);
    await worker.scan(project, {});
  });
  async function write(path, text) {
    writeFileSync(join(root, path), text);
    await worker.scan(project, {});
  }

  it('sends only what the model does not have as it stands', async () => {
    const held = await worker.whole(project, []);
    const update = async () => {
      const excerpts = await worker.whole(project, held);
      held.push(...excerpts);
      return forms(excerpts);
    };
    assert.deepEqual(await update(), []);
    await write('test/index.ts', 'verify();\n');
    assert.deepEqual(await update(), ['whole project/test/index.ts']);
    assert.match(held.at(-1).text, /changed/);
    await write('test/index.ts', 'check();\n');
    assert.deepEqual(await update(), ['whole project/test/index.ts']);
    rmSync(join(root, 'test/index.ts'));
    await worker.scan(project, {});
    assert.deepEqual(await update(), ['removed project/test/index.ts']);
    assert.deepEqual(await update(), []);
    await write('test/index.ts', 'check();\n');
    assert.deepEqual(await update(), ['whole project/test/index.ts']);
  });

  it('sends whole a file that was held in part', async () => {
    const [first, ...rest] = await worker.whole(project, []);
    assert.deepEqual(await worker.whole(project, [{ ...first, form: 'passage' }, ...rest]), [first]);
  });

  it('searches and focuses on the latest scan', async () => {
    const query = { question: 'Where is brew called?', room: 2000, held: [], mediaBytes: 0 };
    const held = await worker.focus([project], query);
    rmSync(join(root, 'test/index.ts'));
    await write('src/grinder.ts', 'grindBeans();\n');
    assert.equal((await worker.search([project], 'grindBeans', 500, []))[0].path, 'project/src/grinder.ts');
    const added = await worker.focus([project], { ...query, question: 'grindBeans', held });
    assert.deepEqual(forms(added), ['removed project/test/index.ts', 'whole project/src/grinder.ts']);
  });

  it('covers every line in slices', async () => {
    const lines = Array.from({ length: 500 }, (_, at) => `entry number ${at};`);
    await write('log', lines.join('\n'));
    const version = { attachment: project, scan: await worker.scan(project, {}) };
    let text = '';
    for (let slice = { next: 0, end: 1, excerpts: [] as { text: string }[] }; slice.next < slice.end;) {
      slice = await worker.slice([version], slice.next, 400, 0, []);
      text += slice.excerpts.map((excerpt) => excerpt.text).join('');
    }
    assert.deepEqual(text.match(/entry number \d+;/g), lines);
  });

  it('refuses to slice a version that it no longer has', async () => {
    const version = { attachment: project, scan: await worker.scan(project, {}) };
    await write('test/index.ts', 'changed();\n');
    await assert.rejects(worker.slice([version], 0, 400, 0, []), /project has changed since it was counted/);
  });

  it('finds a file by its shown path, its absolute path or an unambiguous end', async () => {
    const location = join(root, 'src/index.ts');
    const twice = [project, attach(location, 'main')];
    for (const path of ['project/src/index.ts', './src/index.ts', 'src\\index.ts', location, 'main']) {
      assert.equal(await worker.locate(twice, path), location);
      assert.match((await worker.lookUp(twice, { kind: 'read', path }, 500)).output, /apiKey = '\[masked\]'/);
    }
    assert.equal(await worker.locate([project], 'café.ts'.normalize('NFC')), join(root, 'src/cafe\u0301.ts'));
  });

  it('reaches nothing else', async () => {
    const other = join(folderOf({ a: 'outside' }), 'a');
    for (const path of ['index.ts', 'dex.ts', '.env', join(root, '.env'), other, 'project/../a', '..']) {
      assert.equal(await worker.locate([project], path), undefined, path);
      assert.ok((await worker.lookUp([project], { kind: 'read', path }, 500)).error, path);
    }
  });

  it('reads a released attachment again by the same options', async () => {
    await worker.scan(project, { exclude: [{ root, globs: ['src'] }] });
    await worker.release([project.id]);
    assert.deepEqual(forms(await worker.whole(project, [])), ['whole project/test/index.ts']);
  });

  it("keeps each chat's recall index until it is reset or released", async () => {
    const say = (id, text) => [{ id, number: 1, role: 'user', text }];
    const recalled = async (question) =>
      (await worker.recall('chat', { question, room: 100, exclude: [] })).ids;
    void worker.index('chat', say('one', 'The password hint is walrus.'), false);
    assert.equal(await worker.lastIndexed('chat'), 'one');
    assert.deepEqual(await recalled('walrus'), ['one']);
    await worker.index('chat', say('two', 'A penguin.'), true);
    assert.deepEqual([await recalled('walrus'), await recalled('penguin')], [[], ['two']]);
    await worker.release(['chat']);
    assert.deepEqual([await worker.lastIndexed('chat'), await recalled('penguin')], [undefined, []]);
  });
});
