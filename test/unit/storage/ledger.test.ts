import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { refusal, useHome } from './support';

const record = (time: string) => ({ kind: 'undo' as const, at: Date.parse(time), checkpoint: time });

describe('the ledger', () => {
  const home = useHome();
  const [december, early, late, march] = [
    '2025-12-31T23:59Z',
    '2026-01-01',
    '2026-01-01T20:00:00Z',
    '2026-03-01',
  ].map(record);

  it("gives every workspace's records from a time on, oldest first", async () => {
    const [mine, theirs] = [home.open().ledger, home.open('other').ledger];
    assert.deepEqual(await mine.read(0), []);
    for (const each of [late, march]) await mine.append(each);
    const before = await mine.read(-Infinity);
    for (const each of [early, december]) await theirs.append(each);
    assert.deepEqual(await mine.read(0), [december, early, late, march]);
    assert.deepEqual(await mine.read(late.at), [late, march]);
    assert.deepEqual(await mine.read(march.at + 1), []);
    assert.deepEqual(before, [late, march]);
  });

  it('loses only the record on a torn line', async () => {
    const { ledger } = home.open();
    await ledger.append(early);
    appendFileSync(home.find('2026-01-01.jsonl'), '\n{"kind":"un');
    assert.deepEqual(await ledger.read(0), [early]);
    await ledger.append(late);
    assert.deepEqual(await ledger.read(0), [early, late]);
  });

  it('forgets a day whose file was removed', async () => {
    const { ledger } = home.open();
    await ledger.append(early);
    await ledger.read(0);
    rmSync(home.find('2026-01-01.jsonl'));
    await ledger.append(late);
    assert.deepEqual(await ledger.read(0), [late]);
  });

  it('gives a follower each record once, and all again when a file is removed', async () => {
    const { ledger } = home.open();
    for (const each of [december, early]) await ledger.append(each);
    const next = home.open().ledger.follow(early.at);
    assert.deepEqual(await next(), { records: [early], isRestart: true });
    for (const each of [late, march]) await ledger.append(each);
    assert.deepEqual(await next(), { records: [late, march], isRestart: false });
    assert.deepEqual(await next(), { records: [], isRestart: false });
    rmSync(home.find('2026-01-01.jsonl'));
    assert.deepEqual(await next(), { records: [march], isRestart: true });
  });

  it('refuses a newer format, and leaves it untouched', async () => {
    const { ledger } = home.open();
    await ledger.append(early);
    const newer = '{"format":"leeway-ledger","version":3}\n';
    writeFileSync(home.find('2026-01-01.jsonl'), newer);
    await assert.rejects(ledger.append(late), refusal(/newer version/));
    await assert.rejects(ledger.read(0), refusal(/newer version/));
    assert.equal(readFileSync(home.find('2026-01-01.jsonl'), 'utf8'), newer);
  });
});

describe('the memory', () => {
  const home = useHome();

  it('keeps the last value of each key, whoever set it', async () => {
    const [mine, theirs] = [home.open().memory, home.open('other').memory];
    await Promise.all([mine.set('../a', 1), theirs.set('../A', { limits: [null] }), mine.set('../a', 2)]);
    assert.deepEqual([await theirs.get('../a'), await mine.get('../A')], [2, { limits: [null] }]);
    await theirs.set('../a', undefined);
    assert.deepEqual([await mine.get('../a'), await mine.get('__proto__')], [undefined, undefined]);
  });

  it('forgets a damaged value, and learns it again', async () => {
    const { memory } = home.open();
    await memory.set('key', 1);
    writeFileSync(home.files()[0], '{"vers');
    assert.equal(await memory.get('key'), undefined);
    await memory.set('key', 2);
    assert.equal(await memory.get('key'), 2);
  });
});
