import assert from 'node:assert/strict';
import {
  appendFileSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { deserialize } from 'node:v8';
import { inflateRawSync } from 'node:zlib';
import { IndexCache } from '../../../src/files/index-cache';
import { createWorkerPort } from '../../../src/worker/worker-port';
import { tokenizer } from '../../support/tokenizer';
import { attach, folderOf, GOOGLE_KEY } from '../files/fixtures';

const BULK = Array.from({ length: 12_000 }, (_, at) => `item${at}x\n`).join('');
const FILES = { 'bulk.txt': BULK, 'a.py': 'def alpha(): pass\r\n', 'b.py': `beta = '${GOOGLE_KEY}'\n` };
const sent = async (worker, attachment) =>
  (await worker.whole(attachment, [])).map(({ text }) => text).join('');

function rewrite(path, text) {
  writeFileSync(path, text);
  utimesSync(path, 1e9, 1e9);
}

describe('the index cache', () => {
  let root, folder, build;
  beforeEach(() => {
    root = folderOf(FILES);
    folder = join(folderOf({}), 'cache');
    build = join(folderOf({ build: 'one' }), 'build');
  });
  const stored = () => readdirSync(folder).map((name) => join(folder, name));

  /** One run of the program. `read` is the texts that it had to count. */
  async function run({ options = {}, attachment = attach(root), limits = undefined as any } = {}) {
    const read: string[] = [];
    const count = (text) => (/^(?:item0x|def |beta)/.test(text) && read.push(text), tokenizer.count(text));
    const worker = createWorkerPort({ count, cache: new IndexCache(folder, build, limits) });
    const scan = await worker.scan(attachment, options);
    return { scan, read: [...read], text: await sent(worker, attachment), worker };
  }

  it('gives a second run the same result without reading any file', async () => {
    const [first, second] = [await run(), await run()];
    assert.deepEqual([first.read.length, second.read.length], [3, 0]);
    assert.deepEqual([second.scan, second.text], [first.scan, first.text]);
    const query = { question: 'alpha', room: 900, held: [], mediaBytes: 0 };
    assert.deepEqual(
      await second.worker.focus([attach(root)], query),
      await first.worker.focus([attach(root)], query),
    );
  });

  it('reads only the file that changed, even at the same size and date', async () => {
    await run();
    await setTimeout(20);
    rewrite(join(root, 'a.py'), 'def gamma(): pass\r\n');
    const { read, text } = await run();
    assert.deepEqual(read, ['def gamma(): pass\n']);
    assert.match(text, /gamma/);
    assert.deepEqual((await run()).read, []);
  });

  it('still lets grep see, masked, what a cached note stands for', async () => {
    rewrite(join(root, 'yarn.lock'), `${'left-pad@1.3.0\n'.repeat(40)}token ${GOOGLE_KEY}\n`);
    const grep = async () =>
      (await run()).worker.lookUp([attach(root)], { kind: 'grep', pattern: '^token' }, 500);
    const first = await grep();
    assert.match(JSON.stringify(first), /token \[masked\]/);
    assert.deepEqual(await grep(), first);
  });

  it('forgets a file that is deleted or ignored', async () => {
    await run();
    rmSync(join(root, 'a.py'));
    rewrite(join(root, '.geminiignore'), 'b.py\n');
    assert.doesNotMatch((await run()).text, /alpha|beta/);
    for (const path of stored()) assert.doesNotMatch(readFileSync(path, 'latin1'), /[ab]\.py/);
  });

  it('is private, and holds no credential, no unsaved text and no file that goes unmasked', async () => {
    await run({ options: { unsaved: { [join(root, 'a.py')]: 'def draft(): pass' } } });
    const secret = join(folderOf({ '.env': BULK + GOOGLE_KEY }), '.env');
    await run({ attachment: attach(secret, '.env', { allowSecret: true }) });
    const entries = stored().flatMap((path) => deserialize(readFileSync(path).subarray(32)));
    const texts = entries.map(({ path, compressed }) => [
      path,
      compressed && String(inflateRawSync(compressed)),
    ]);
    assert.deepEqual(Object.fromEntries(texts), { 'bulk.txt': undefined, 'b.py': "beta = '[masked]'\n" });
    if (process.platform === 'win32') return;
    for (const path of [folder, ...stored()]) assert.equal(statSync(path).mode & 0o077, 0);
  });

  for (const [what, spoil] of Object.entries({
    deleted: () => rmSync(folder, { recursive: true }),
    'cut short': () => stored().forEach((path) => writeFileSync(path, readFileSync(path).subarray(0, 40))),
    altered: () => stored().forEach((path) => appendFileSync(path, 'x')),
    'from another build': () => writeFileSync(build, 'two'),
    'not writable': () => (rmSync(folder, { recursive: true }), writeFileSync(folder, '')),
  })) {
    it(`reads everything again when it is ${what}`, async () => {
      const { text } = await run();
      spoil();
      const again = await run();
      assert.deepEqual([again.read.length, again.text], [3, text]);
    });
  }

  it('drops the least recently used to stay within its size', async () => {
    await run();
    const size = () => stored().reduce((sum, path) => sum + statSync(path).size, 0);
    const limits = { bytes: size() * 1.5, ageMs: Infinity };
    for (const path of stored()) utimesSync(path, 1e9, 1e9);
    const attachment = attach(folderOf(FILES));
    await run({ attachment, limits });
    assert.ok(size() <= limits.bytes);
    assert.deepEqual((await run({ attachment, limits })).read, []);
  });
});

describe('text that is not kept in memory', () => {
  let root, worker;
  beforeEach(async () => {
    root = folderOf(FILES);
    worker = createWorkerPort({ count: tokenizer.count, keptCharacters: 0 });
    await worker.scan(attach(root), {});
  });

  it('is sent as if it had been kept', async () => {
    assert.equal(await sent(worker, attach(root)), await sent(createWorkerPort(tokenizer), attach(root)));
  });

  it('is scanned and masked again if it changed after the scan', async () => {
    rewrite(join(root, 'a.py'), `key = '${GOOGLE_KEY}'\n`);
    assert.match(await sent(worker, attach(root)), /key = '\[masked\]'/);
  });

  it('keeps its version for Read everything while the file only grows', async () => {
    const version = { attachment: attach(root), scan: await worker.scan(attach(root), {}) };
    const slice = () => worker.slice([version], 0, 200, 0, []);
    const before = await slice();
    appendFileSync(join(root, 'a.py'), 'more\n');
    assert.deepEqual(await slice(), before);
    rewrite(join(root, 'a.py'), 'other\n');
    await assert.rejects(slice(), /a\.py has changed since it was counted/);
  });
});
