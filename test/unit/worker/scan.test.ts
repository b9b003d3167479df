import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Attachment } from '../../../src/core/types/attachment';
import { phrase, translate } from '../../../src/core/util';
import { createWorkerPort } from '../../../src/worker/worker-port';
import { tokenizer } from '../../support/tokenizer';
import { attach, folderOf, GOOGLE_KEY } from '../files/fixtures';

describe('scanning an attachment', () => {
  let counted: string[];
  let worker;
  beforeEach(() => {
    counted = [];
    worker = createWorkerPort({ count: (text) => (counted.push(text), tokenizer.count(text)) });
  });
  const sent = async (attachment) => (await worker.whole(attachment, [])).map(({ text }) => text).join('');
  const timesCounted = (text) => counted.filter((each) => each === text).length;

  it('gives totals that equal what is sent', async () => {
    const files = { 'a.ts': '\n\nconst a = 1;', 'empty.md': '', 'package-lock.json': '{}\n' };
    const attachment = attach(
      folderOf({ ...files, data: Buffer.from([1, 0, 2]), 'old.txt': Buffer.from([0xe9, 32]) }),
    );
    const { hash, skipped, ...scan } = await worker.scan(attachment, {});
    assert.deepEqual(scan, {
      isFolder: true,
      files: 3,
      tokens: tokenizer.count(files['a.ts']) + tokenizer.count('{}\n'),
      wholeTokens: tokenizer.count(await sent(attachment)),
      mediaBytes: 0,
      generatedTokens: tokenizer.count('{}\n'),
      skippedCount: 2,
      masked: [],
      looksSecret: false,
    });
    assert.match(hash, /^\w+$/);
    assert.match(
      skipped.map(({ path, reason }) => [path, translate(reason)]).join('\n'),
      /^project\/data,a binary.*\nproject\/old.txt,not valid utf-8/,
    );
  });

  it('lists a thousand skipped files and counts them all', async () => {
    const root = folderOf(Object.fromEntries(Array.from({ length: 1001 }, (_, at) => [`${at}.zip`, ''])));
    const { skipped, skippedCount } = await worker.scan(attach(root), {});
    assert.deepEqual([skipped.length, skippedCount], [1000, 1001]);
  });

  it('reads again only what changed, even at the same size and date', async () => {
    const root = folderOf({ a: 'alpha', b: 'beta' });
    const first = await worker.scan(attach(root), {});
    assert.equal((await worker.scan(attach(root), {})).hash, first.hash);
    await new Promise((resolve) => setTimeout(resolve, 20));
    writeFileSync(join(root, 'b'), 'BETA');
    utimesSync(join(root, 'b'), 1e9, 1e9);
    assert.notEqual((await worker.scan(attach(root), {})).hash, first.hash);
    assert.deepEqual(['alpha', 'beta', 'BETA'].map(timesCounted), [1, 1, 1]);
  });

  it('reads again when the encoding changes', async () => {
    const attachment = attach(folderOf({ a: Buffer.from('café!', 'latin1') }));
    await worker.scan(attachment, {});
    assert.match(await sent(attachment), /caf\ufffd!/);
    await worker.scan(attachment, { encoding: 'windows1252' });
    assert.match(await sent(attachment), /café!/);
  });

  it('shares the work of scans that overlap, one of which is stopped', async () => {
    const attachment = attach(folderOf({ a: 'alpha', b: 'beta' }));
    const controller = new AbortController();
    const stopping = createWorkerPort({
      count(text) {
        counted.push(text);
        if (text === 'beta') controller.abort(new Error('stopped'));
        return 1;
      },
    });
    const stopped = stopping.scan(attachment, {}, controller.signal);
    const others = Promise.all([stopping.scan(attachment, {}), stopping.scan(attachment, {})]);
    await assert.rejects(stopped, /stopped/);
    const [one, two] = await others;
    assert.equal(one.files, 2);
    assert.equal(one, two);
    assert.equal(timesCounted('alpha'), 1);
  });

  it('sends unsaved text, masked, until it is discarded', async () => {
    const root = folderOf({ a: 'on disk', '.env': '' });
    const unsaved = { [join(root, 'a')]: `edited\r\n${GOOGLE_KEY}`, [join(root, '.env')]: 'hunter2' };
    await worker.scan(attach(root), { unsaved });
    assert.match(await sent(attach(root)), /^[^\n]*project\/a\n`+\nedited\n\[masked\]\n`+\n$/);
    await worker.scan(attach(root), {});
    assert.match(await sent(attach(root)), /on disk/);
    const never = join(root, 'never-saved');
    assert.equal((await worker.scan(attach(never), { unsaved: { [never]: 'text' } })).files, 1);
  });

  it('masks every kind of source, and tells of it', async () => {
    const text = `key: ${GOOGLE_KEY}\n`;
    const sources: Attachment['source'][] = [
      { kind: 'path', path: join(folderOf({ a: text }), 'a') },
      { kind: 'text', name: 'a', text, firstLine: 7 },
      { kind: 'bytes', name: 'a', data: btoa(text) },
    ];
    for (const source of sources) {
      const attachment = { id: source.kind, label: 'a', source };
      assert.deepEqual((await worker.scan(attachment, {})).masked, [{ path: 'a', count: 1 }]);
      assert.match(await sent(attachment), /key: \[masked\]/);
    }
  });

  it('unmasks a named file only for the chat that allowed it, and never a folder', async () => {
    const root = folderOf({ '.gitignore': '.env', '.env': GOOGLE_KEY, a: GOOGLE_KEY });
    const file = attach(join(root, '.env'), '.env');
    assert.equal((await worker.scan(file, {})).looksSecret, true);
    assert.ok((await sent({ ...file, allowSecret: true })).includes(GOOGLE_KEY));
    assert.ok(!(await sent(file)).includes(GOOGLE_KEY));
    assert.ok(!(await sent(attach(root, 'project', { allowSecret: true }))).includes(GOOGLE_KEY));
  });

  it('sees a secret behind a named link, and refuses a named pipe', async function () {
    if (process.platform === 'win32') this.skip();
    const root = folderOf({ '.env': 'A=1' });
    symlinkSync('.env', join(root, 'notes'));
    execFileSync('mkfifo', [join(root, 'pipe')]);
    assert.equal((await worker.scan(attach(join(root, 'notes')), {})).looksSecret, true);
    await assert.rejects(worker.scan(attach(join(root, 'pipe')), {}), /Cannot read .*pipe: a device, pipe/);
  });

  it('names the cause when a named file cannot be read', async () => {
    const root = folderOf({ old: Buffer.from([0xe9, 32]), 'a.zip': Buffer.from([0]) });
    for (const [name, cause] of Object.entries({
      none: 'no such file',
      old: 'not valid utf-8',
      'a.zip': 'only text',
    })) {
      const error = { name: 'LeewayError', message: new RegExp(`^Cannot read .*${name}: .*${cause}`) };
      await assert.rejects(worker.scan(attach(join(root, name)), {}), error);
      await assert.rejects(worker.countFiles([join(root, name)], {}), error);
    }
  });

  it('names a file that vanishes between the listing and the reading', async () => {
    const root = folderOf({ a: 'alpha', b: 'beta' });
    const removing = createWorkerPort({ count: () => (rmSync(join(root, 'b'), { force: true }), 1) });
    const { skipped } = await removing.scan(attach(root), {});
    assert.deepEqual(skipped, [
      { path: 'project/b', reason: phrase('no such file or folder'), mention: true },
    ]);
  });

  it('counts each file under overlapping paths once, unmasked', async () => {
    const root = folderOf({ 'src/a': GOOGLE_KEY, '.env': 'A=1', 'b.zip': '', c: Buffer.from([0]) });
    const result = await worker.countFiles([root, join(root, 'src'), join(root, '.env')], {});
    assert.deepEqual(result.files, [
      { path: join(root, 'src/a'), tokens: tokenizer.count(GOOGLE_KEY) },
      { path: join(root, '.env'), tokens: 3 },
    ]);
    assert.equal(result.tokens, tokenizer.count(GOOGLE_KEY) + 3);
    assert.deepEqual(
      result.skipped.map(({ path }) => path),
      [join(root, 'b.zip'), join(root, 'c')],
    );
  });
});
