import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { IndexCache } from '../../src/files/index-cache';
import { createWorkerPort } from '../../src/worker/worker-port';
import { tokenizer } from '../support/tokenizer';
import { attach, folderOf, GOOGLE_KEY } from '../unit/files/fixtures';
import { below, damageBytes, pick, randomFrom, runs } from './support';

const NAMES = ['a.py', 'b.py', 'c.ts', 'd.ts', 'e.md', 'f.csv', 'g.log', 'yarn.lock'];
const WORDS = ['alpha', 'gamma', 'delta', 'omega'];
/** Only an attachment of some size is cached. */
const BULK = Array.from({ length: 12_000 }, (_, at) => `item${at}x\n`).join('');

describe('the index cache, while files change and it is damaged', function () {
  this.timeout(900_000);

  it('always gives what a run without it gives', async () => {
    const random = randomFrom(2034);
    const [root, folder] = [folderOf({ 'bulk.txt': BULK }), folderOf({})];
    const anyFile = () => join(root, pick(NAMES, random));
    const anyShard = () => join(folder, pick(readdirSync(folder), random));
    const anyLine = () =>
      `def ${pick(WORDS, random)}(): return '${random() < 0.1 ? GOOGLE_KEY : below(9, random)}'`;
    const earlier: [string, Buffer][] = [];
    const write = () =>
      writeFileSync(
        anyFile(),
        Array.from({ length: below(4, random) }, anyLine).join(pick(['\n', '\r\n'], random)),
      );
    const changes = [
      write,
      write,
      () => rmSync(anyFile(), { force: true }),
      (from = anyFile()) => existsSync(from) && renameSync(from, anyFile()),
      () => writeFileSync(join(root, '.geminiignore'), pick(NAMES, random)),
      (shard = anyShard()) => writeFileSync(shard, damageBytes(readFileSync(shard), random)),
      () => writeFileSync(anyShard(), readFileSync(anyShard())),
      // Another process may write what it read before the files changed.
      () => writeFileSync(...(pick(earlier, random) as [string, Buffer])),
    ];

    let hits = 0;
    async function resultOf(question, cache?) {
      let isBulkCounted = false;
      const count = (text) => ((isBulkCounted ||= text.startsWith('item0x')), tokenizer.count(text));
      const worker = createWorkerPort({ count, cache });
      const attachment = attach(root);
      const scan = await worker.scan(attachment, {});
      if (!isBulkCounted) hits++;
      return [
        scan,
        await worker.whole(attachment, []),
        await worker.focus([attachment], { question, room: 600, held: [], mediaBytes: 0 }),
        await worker.lookUp([attachment], { kind: 'grep', pattern: question }, 500),
      ];
    }

    for (let run = 0; run < runs(40); run++) {
      const question = pick(WORDS, random);
      const cached = await resultOf(question, new IndexCache(folder, __filename));
      assert.deepEqual(cached, await resultOf(question), `Run ${run}`);
      const shard = anyShard();
      earlier.push([shard, readFileSync(shard)]);
      for (let left = below(4, random); left >= 0; left--) pick(changes, random)();
    }
    assert.ok(hits > runs(40) / 4, `The cache was used only ${hits} times.`);
  });
});
