import assert from 'node:assert/strict';
import { appendFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openStorage } from '../../../src/storage';
import { message } from './entries';
import { useHome } from './support';

// The sample is what users of the first release have on their disks. Never write it again: if this fails,
// their data no longer opens.
describe('data stored in format 1', () => {
  const home = useHome();
  const id = 'Notes 메모';
  const kindsOf = (items: readonly { kind: string }[]) => items.map(({ kind }) => kind).join(' ');

  beforeEach(() => cpSync(join(__dirname, 'version-1'), home.path(), { recursive: true }));

  it('lists, opens and extends the chat', async () => {
    const { chats } = home.open();
    const [{ match, ...listing }, ...others] = await chats.list('which port');
    assert.deepEqual([listing, ...others], [{ id, title: 'Ports', updatedAt: 1767225610000 }]);
    assert.match(match.snippet, /which port/i);
    await chats.open(id).append([message('later')]);
    const { entries, problems } = await chats.open(id).read();
    assert.deepEqual(problems, []);
    assert.equal(
      kindsOf(entries),
      'message reading message mark digest checkpoint revision undo notice repair switch consent title message',
    );
  });

  it('reads the ledger and the memory', async () => {
    const { ledger, memory } = home.open();
    assert.equal(kindsOf(await ledger.read(0)), 'request turn compression undo overflow alert');
    assert.deepEqual(await memory.get('sample'), { limit: 250000 });
  });

  describe('by an editor as well as the CLI', () => {
    const month = (editor: string) => join(home.path(), editor, 'ledger', '2026-01.jsonl');
    const open = (editor: string) => openStorage(join(home.path(), editor), '', { sharedHome: home.path() });
    const sourcesIn = async ({ ledger } = home.open()) =>
      (await ledger.read(0)).flatMap((record) => (record.kind === 'request' ? [record.source!] : [])).sort();

    /** Each file that Leeway starts has a nonce of its own. */
    function install(editor: string) {
      cpSync(join(__dirname, 'version-1'), join(home.path(), editor), { recursive: true });
      writeFileSync(month(editor), readFileSync(month(editor), 'utf8').replace('65ba9a34', editor));
    }

    it('merges the ledgers once, however many windows start at a time, and leaves the originals', async () => {
      install('stable');
      install('insiders');
      const before = readFileSync(month('stable'), 'utf8');
      await Promise.all(['stable', 'stable', 'insiders', 'stable'].map((editor) => sourcesIn(open(editor))));
      assert.deepEqual(await sourcesIn(open('stable')), ['cli', 'editor', 'editor']);
      assert.equal((await home.open().ledger.read(0)).length, 18);
      assert.equal(readFileSync(month('stable'), 'utf8'), before);
      assert.deepEqual(await open('stable').memory.get('sample'), { limit: 250000 });
    });

    it('takes in what a window of the old version added later, and survives a torn line', async () => {
      install('stable');
      const cli = home.open();
      await sourcesIn(open('stable'));
      assert.deepEqual(await sourcesIn(cli), ['cli', 'editor']);
      const request = readFileSync(month('stable'), 'utf8').split('\n')[1];
      appendFileSync(month('stable'), `\n{"kind":"requ\n${request}\n`);
      await sourcesIn(open('stable'));
      assert.deepEqual(await sourcesIn(cli), ['cli', 'editor', 'editor']);
    });
  });
});
