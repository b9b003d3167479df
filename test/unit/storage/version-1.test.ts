import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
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
    assert.deepEqual(await chats.list('which port'), [{ id, title: 'Ports', updatedAt: 1767225610000 }]);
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
});
