import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { translate } from '../../../src/core/util';
import { idsOf, message, reading } from './entries';
import { refusal, useHome } from './support';

describe('a chat log', () => {
  const home = useHome();
  const open = () => home.open().chats.open('chat');
  const path = () => home.find('log.jsonl');

  it('is empty, and leaves nothing on disk, until the first append', async () => {
    await open().append([]);
    assert.deepEqual(await open().read(), { entries: [], problems: [] });
    assert.deepEqual(home.paths(), []);
  });

  it('gives back any text exactly, under a header with the format version', async () => {
    const entries = [message('a', 'one\ntwo\r\n\u2028\0\ud83d "\\'), reading('b', '한글😀'.repeat(400_000))];
    await open().append(entries);
    assert.deepEqual(await open().read(), { entries, problems: [] });
    const { format, version } = JSON.parse(readFileSync(path(), 'utf8').split('\n')[0]);
    assert.deepEqual([format, version], ['leeway-chat', 2]);
  });

  it("reads only what is new to it: others' entries, and never its own", async () => {
    const [mine, theirs] = [open(), open()];
    await mine.append([message('a')]);
    await theirs.append([message('b')]);
    await mine.append([message('c')]);
    assert.deepEqual(idsOf((await mine.read()).entries), ['b']);
    assert.deepEqual(idsOf((await theirs.read()).entries), ['a', 'c']);
    assert.deepEqual((await mine.read()).entries, []);
  });

  it('keeps appends in the order of the calls', async () => {
    const log = open();
    const entries = Array.from({ length: 30 }, (_, index) => message(`m${index}`));
    await Promise.all(entries.map((entry) => log.append([entry])));
    assert.deepEqual((await open().read()).entries, entries);
  });

  it('refuses an entry that it could not read back', async () => {
    await assert.rejects(
      open().append([message('a'), message('b', 'text', NaN)]),
      refusal(/could not write/),
    );
    assert.deepEqual(home.paths(), []);
  });

  it('reports a torn last line once, in the same words after the log has grown past it', async () => {
    await open().append([message('a'), message('b')]);
    truncateSync(path(), readFileSync(path()).length - 10);
    const log = open();
    const torn = await log.read();
    assert.deepEqual(idsOf(torn.entries), ['a']);
    assert.deepEqual(torn.problems.map(translate), [
      `Line 3 of ${path()} is damaged or incomplete, and was passed over.`,
    ]);
    await log.append([message('c')]);
    assert.deepEqual(await log.read(), { entries: [], problems: [] });
    assert.deepEqual(await open().read(), { entries: [message('a'), message('c')], problems: torn.problems });
  });

  it('takes a line that another process was still writing', async () => {
    await open().append([message('a')]);
    const line = `\n${JSON.stringify(message('b'))}\n`;
    appendFileSync(path(), line.slice(0, 20));
    const log = open();
    await log.read();
    appendFileSync(path(), line.slice(20));
    assert.deepEqual(await log.read(), { entries: [message('b')], problems: [] });
    assert.deepEqual((await open().read()).problems, []);
  });

  for (const [what, damage] of [
    ['is not JSON', '{"kind":"mess'],
    ['is no entry', '{"kind":"message","id":"b"}'],
    ['is zeroed', '\0'.repeat(100)],
    ['is not UTF-8', JSON.stringify(message('b', '\xff'))],
  ]) {
    it(`names a line that ${what}, and loses nothing else`, async () => {
      const log = open();
      await log.append([message('a')]);
      appendFileSync(path(), `${damage}\n`, 'latin1');
      await log.append([message('c')]);
      const { entries, problems } = await open().read();
      assert.deepEqual(idsOf(entries), ['a', 'c']);
      assert.match(problems.map(translate).join('\n'), /^Line 3 of [^\n]+$/);
      assert.deepEqual((await log.read()).problems, problems);
    });
  }

  it('numbers lines rightly after an append of many chunks', async () => {
    const log = open();
    await log.append(['a', 'b', 'c'].map((id) => message(id, 'x'.repeat(300_000))));
    appendFileSync(path(), 'damage\n');
    const line = readFileSync(path(), 'utf8').split('\n').indexOf('damage') + 1;
    assert.match(translate((await log.read()).problems[0]), new RegExp(`^Line ${line} of`));
  });

  it('goes on after it was cut shorter while open', async () => {
    const log = open();
    await log.append([message('a')]);
    const backup = readFileSync(path());
    await log.append([message('b', 'long '.repeat(100))]);
    writeFileSync(path(), backup);
    await open().append([message('c')]);
    assert.deepEqual(await log.read(), { entries: [message('c')], problems: [] });
  });

  it('refuses a newer format, and leaves it untouched', async () => {
    await open().append([message('a')]);
    const newer = readFileSync(path(), 'utf8').replace('"version":2', '"version":3');
    writeFileSync(path(), newer);
    await assert.rejects(open().read(), refusal(/newer version of Leeway/));
    await assert.rejects(open().append([message('b')]), refusal(/newer version of Leeway/));
    assert.deepEqual(idsOf(await home.open().chats.list()), ['chat']);
    assert.deepEqual(home.files(), [path()]);
    assert.equal(readFileSync(path(), 'utf8'), newer);
  });

  it('keeps every line that random damage did not touch, and takes appends afterwards', async () => {
    const entries = Array.from({ length: 12 }, (_, index) => message(`entry-${index}`, '줄 '.repeat(index)));
    for (const entry of entries) await open().append([entry]);
    const sound = readFileSync(path());
    const bytes = fc.oneof(
      fc.uint8Array(),
      fc.json().map((json) => Buffer.from(`\n${json}\n`)),
    );
    const splices = fc.array(fc.tuple(fc.nat(sound.length), fc.nat(300), bytes), { maxLength: 4 });

    await fc.assert(
      fc.asyncProperty(splices, async (edits) => {
        const damaged = edits.reduce(
          (file, [at, removed, added]) =>
            Buffer.concat([file.subarray(0, at), added, file.subarray(at + removed)]),
          sound,
        );
        writeFileSync(path(), damaged);
        await open().append([message('after')]);
        const read = await open().read();
        const lines = damaged.toString().split('\n');
        const intact = entries
          .filter((entry) => lines.includes(JSON.stringify(entry)))
          .concat(message('after'));
        assert.deepEqual(
          read.entries.filter(({ id }) => idsOf(intact).includes(id)),
          intact,
        );
        // Each line is an entry, a problem, blank or the header: none is dropped in silence.
        const unaccounted = lines.filter(Boolean).length + 1 - read.entries.length - read.problems.length;
        assert.ok(unaccounted === 0 || unaccounted === 1);
      }),
      { seed: 11, numRuns: 400 },
    );
  });
});
