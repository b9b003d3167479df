import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Worker } from 'node:worker_threads';
import { translate } from '../../src/core/util';
import { LeewayError } from '../../src/core/util/errors';
import { shareTranslations } from '../../src/translations';
import { startWorker } from '../../src/worker/client';
import { buildOnce } from '../support/build';
import { tokenizer } from '../support/tokenizer';
import { attach, folderOf, GOOGLE_KEY, pdf } from '../unit/files/fixtures';

const root = join(__dirname, '..', '..');
const dist = join(root, 'dist');

describe('the worker thread', () => {
  let worker: ReturnType<typeof startWorker>;
  let workers: Worker[];
  let large;
  const track = (worker) => void workers.push(worker);

  before(() => {
    buildOnce();
    const text = (at) =>
      `function step${at}(input) { return input.map((row) => row + ${at}); }\n`.repeat(1000);
    large = attach(
      folderOf(Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`${at}.js`, text(at)]))),
    );
  });
  beforeEach(() => {
    workers = [];
    process.on('worker', track);
    worker = startWorker(dist);
  });
  afterEach(() => {
    process.off('worker', track);
    worker.dispose();
  });

  it('starts on first use, and not again once disposed', async () => {
    await worker.release(['nothing']);
    await new Promise(setImmediate);
    assert.equal(workers.length, 0);
    assert.deepEqual(await worker.count(['Hello, 세계']), [tokenizer.count('Hello, 세계')]);
    const unfinished = worker.scan(large, {});
    worker.dispose();
    await assert.rejects(unfinished, /shutting down/);
    assert.equal(workers.length, 1);
  });

  it('has the libraries that it loads late', async () => {
    const folder = folderOf({ a: Buffer.from(`café ${GOOGLE_KEY} glpat-${'k3'.repeat(10)}`, 'latin1') });
    await worker.scan(attach(folder), { encoding: 'windows1252' });
    assert.match((await worker.whole(attach(folder), []))[0]!.text, /café \[masked\] \[masked\]/);
  });

  it('reads a PDF', async () => {
    const inlineData = { mimeType: 'application/pdf', data: pdf(['One', 'Two']).toString('base64') };
    assert.deepEqual(await worker.countParts([[{ inlineData }]]), [2 * 560]);
  });

  it('brings long lists across whole and in order', async () => {
    const names = Array.from({ length: 4100 }, (_, at) => `${10_000 + at}.txt`);
    const folder = folderOf(Object.fromEntries(names.map((name) => [name, 'a'])));
    const files = names.map((name) => ({ path: join(folder, name), tokens: 1 }));
    assert.deepEqual(await worker.countFiles([folder], {}), { tokens: 4100, files, skipped: [] });
    const excerpts = await worker.whole(attach(folder, 'p'), []);
    assert.deepEqual(
      excerpts.map(({ path }) => path.slice(2)),
      names,
    );
  });

  it('counts a large folder as one thread would', async () => {
    const { files } = await worker.countFiles([large.id], {});
    assert.equal(files.length, 200);
    for (const { path, tokens } of files) assert.equal(tokens, tokenizer.count(readFileSync(path, 'utf8')));
  });

  it('carries an error for the user across', () =>
    assert.rejects(
      worker.scan(attach(join(folderOf({}), 'missing')), {}),
      (error) => error instanceof LeewayError && /missing: no such file/.test(error.message),
    ));

  it('speaks the language of the editor', async () => {
    shareTranslations({ 'a binary file': '바이너리 파일' });
    try {
      const { skipped } = await worker.scan(attach(folderOf({ 'a.txt': 'Text', 'b.exe': 'MZ' })), {});
      assert.deepEqual(
        skipped.map(({ reason }) => translate(reason)),
        ['바이너리 파일'],
      );
    } finally {
      shareTranslations({});
    }
  });

  it('answers other calls while it reads and indexes', async () => {
    const job = worker.scan(large, {});
    assert.deepEqual(await Promise.race([job, worker.count(['draft'])]), [1]);
    await job;
  });

  it("rejects a stopped call with the signal's reason, and carries on", async () => {
    const controller = new AbortController();
    const reason = new Error('Stopped by the user.');
    const scan = worker.scan(large, {}, controller.signal);
    await worker.count(['draft']);
    controller.abort(reason);
    await assert.rejects(scan, (error) => error === reason);
    await assert.rejects(worker.countFiles([root], {}, controller.signal), (error) => error === reason);
    assert.equal((await worker.scan(large, {})).files, 200);
  });

  it('finishes a call in a new thread when the first dies', async () => {
    const scan = worker.scan(large, {});
    await worker.count(['draft']);
    await workers[0]!.terminate();
    assert.equal((await scan).files, 200);
    assert.equal(workers.length, 2);
  });

  it('gives a new thread the attachments, with their options', async () => {
    const folder = folderOf({ kept: 'on disk', private: '' });
    const options = {
      exclude: [{ root: folder, globs: ['private'] }],
      unsaved: { [join(folder, 'kept')]: 'edited' },
    };
    await worker.scan(attach(folder), options);
    const before = await worker.whole(attach(folder), []);
    await workers[0]!.terminate();
    assert.deepEqual(await worker.whole(attach(folder), []), before);
    assert.match(before.map(({ text }) => text).join(''), /^File project\/kept\n`+\nedited\n`+\n$/);
  });

  it('never adds the newest messages to an index that lost the older ones', async () => {
    const message = (id) => [{ id, number: 1, role: 'user' as const, text: id }];
    await worker.index('chat', message('one'), true);
    assert.equal(await worker.lastIndexed('chat'), 'one');
    await workers[0]!.terminate();
    await worker.index('chat', message('two'), false);
    assert.equal(await worker.lastIndexed('chat'), undefined);
    await worker.index('chat', message('one'), false);
    assert.equal(await worker.lastIndexed('chat'), 'one');
  });

  it('gives up with the cause when the thread dies twice', async () => {
    const broken = startWorker(folderOf({ 'worker.js': 'throw new Error("broken install")' }));
    await assert.rejects(broken.count(['a']), { name: 'LeewayError', message: /twice.*broken install/ });
    assert.equal(workers.length, 2);
  });

  it('keeps a process alive for an answer, and no longer', () => {
    const script = `require('./src/worker/client.ts').startWorker(process.argv[1]).count(['a b']).then(String).then(console.log)`;
    const output = execFileSync(process.execPath, ['--require', 'tsx/cjs', '--eval', script, dist], {
      cwd: root,
      timeout: 30_000,
    });
    assert.equal(String(output), '2\n');
  });
});
