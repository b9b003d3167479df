import assert from 'node:assert/strict';
import { chmodSync, existsSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import * as fc from 'fast-check';
import { textOf } from '../../../src/core/types/content';
import { idsOf, message } from './entries';
import { refusal, useHome } from './support';

describe('storage under faults', () => {
  const home = useHome();
  const open = () => home.open().chats.open('shared');

  it('loses no entry of processes that write at once, and shows no damage to one that reads meanwhile', async () => {
    const writers = Promise.all(['a', 'b', 'c'].map((name) => home.startWriter('append', name).ended));
    const follower = open();
    const followed: string[] = [];
    for (let done = false; !done;) {
      done = await Promise.race([writers.then(() => true), setTimeout(5, false)]);
      followed.push(...idsOf((await follower.read()).entries));
    }
    const { entries, problems } = await open().read();
    assert.equal(entries.length, 120);
    assert.deepEqual(idsOf(entries).sort(), (await writers).flat().sort());
    assert.deepEqual([followed, problems], [idsOf(entries), []]);
  });

  it('loses no record of processes that share the ledger', async () => {
    await Promise.all(['a', 'b'].map((name) => home.startWriter('record', name).ended));
    assert.equal((await home.open().ledger.read(0)).length, 80);
  });

  it('lets one process at a time take a turn', async () => {
    await Promise.all(['a', 'b', 'c'].map((name) => home.startWriter('turns', name).ended));
    const seen = (await open().read()).entries.map(
      (entry) => entry.kind === 'message' && textOf(entry.parts),
    );
    assert.deepEqual(
      seen,
      Array.from({ length: 60 }, (_, index) => String(index)),
    );
  });

  it('keeps every acknowledged entry of writers killed at random moments', async () => {
    const acknowledged: string[] = [];
    for (const [round, delay] of fc.sample(fc.nat(25), { seed: 3, numRuns: 20 }).entries()) {
      const writer = home.startWriter('forever', `round${round}`);
      await writer.started;
      await setTimeout(delay);
      acknowledged.push(...(await writer.kill()));
    }
    const stored = idsOf((await open().read()).entries);
    assert.ok(acknowledged.length >= 20);
    assert.deepEqual(
      stored.filter((id) => acknowledged.includes(id)),
      acknowledged,
    );
  });

  it('waits for a live holder of the lock until told to stop, and not for a killed one', async () => {
    const holder = home.startWriter('hold');
    await holder.started;
    // This is longer than a lock lasts unless its holder renews it.
    await assert.rejects(open().lock(AbortSignal.timeout(4500)), { name: 'TimeoutError' });
    await holder.kill();
    const release = await open().lock(AbortSignal.timeout(8000));
    await release();
    await release();
  });

  it('takes over a lock that a killed process dated two hours ahead, and says that it waits', async () => {
    const holder = home.startWriter('hold');
    await holder.started;
    await holder.kill();
    const ahead = new Date(Date.now() + 7_200_000);
    utimesSync(home.find('.lock'), ahead, ahead);
    let waits = 0;
    const release = await open().lock(AbortSignal.timeout(15_000), () => waits++);
    await release();
    assert.equal(waits, 1);
  });

  it('says that the disk is full', async function () {
    if (!existsSync('/dev/full')) this.skip();
    await open().append([message('a')]);
    const log = home.find('log.jsonl');
    rmSync(log);
    symlinkSync('/dev/full', log);
    await assert.rejects(open().append([message('b')]), refusal(/log\.jsonl: the disk is full/));
  });

  it('does not acknowledge a write that ran out of room halfway, and goes on when there is room', async function () {
    if (process.platform === 'win32') this.skip();
    const said = await home.startWriter('forever', 'a', 100).ended;
    assert.match(said.pop()!, /^LeewayError: .*largest size/);
    await open().append([message('later')]);
    const { entries, problems } = await open().read();
    assert.deepEqual([idsOf(entries), problems.length], [['a-0', 'a-1', 'a-2', 'later'], 1]);
    assert.deepEqual(said, ['a-0', 'a-1', 'a-2']);
  });

  it('names a read-only folder at each write, and still reads and searches it', async function () {
    if (process.platform === 'win32') this.skip();
    await open().append([message('a')]);
    const paths = [home.path(), ...home.paths()];
    for (const path of paths) chmodSync(path, statSync(path).isFile() ? 0o444 : 0o555);
    const said = await home.startWriter('unprivileged').ended;
    for (const path of paths) chmodSync(path, 0o700);
    assert.equal(said.pop(), '[1,1]');
    assert.equal(said.length, 5);
    for (const line of said) assert.match(line, /^LeewayError: Leeway could not write to .*read-only/);
  });

  it('names a file that stands in the place of its folder', async () => {
    writeFileSync(join(home.path(), 'chats'), '');
    await assert.rejects(open().append([message('a')]), refusal(/a file stands where a folder should be/));
    await assert.rejects(home.open().chats.list(), refusal(/could not read/));
  });
});
