import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { idsOf, message, reading, title } from './entries';
import { refusal, useHome } from './support';

describe('the chat store', () => {
  const home = useHome();
  const chats = () => home.open().chats;
  const found = async (query: string) => idsOf(await chats().list(query));

  it('keeps any id apart from every other, in a folder of a safe name', async () => {
    const ids = [
      '../x',
      '..',
      '',
      '/',
      'a',
      'A',
      'a\n',
      'con',
      'a.lock',
      '대화',
      '\ud800',
      '\udc00',
      'x'.repeat(9000),
    ];
    for (const [index, id] of ids.entries())
      await chats()
        .open(id)
        .append([message(`m${index}`, 'Hi', -index)]);
    assert.deepEqual(await found(''), ids);
    for (const [index, id] of ids.entries()) {
      assert.deepEqual(idsOf((await chats().open(id).read()).entries), [`m${index}`]);
    }
    for (const path of home.files()) {
      assert.match(relative(home.path(), dirname(path)), /^chats.[0-9a-f]{32}.(chat|hash)-[a-z0-9]{1,32}$/);
    }
  });

  it('keeps workspaces apart', async () => {
    await chats()
      .open('a')
      .append([message('m')]);
    const other = home.open('../elsewhere').chats;
    assert.deepEqual(
      [await chats().exists('a'), await other.exists('a'), await other.list()],
      [true, false, []],
    );
  });

  it('lists the newest first, by the last title or else the start of the first message', async () => {
    await chats()
      .open('old')
      .append([
        message('a', `\n  Why is\nthis ${'😀'.repeat(99)}`, 1),
        { ...message('b', 'No', 2), parent: 'a' },
      ]);
    await chats()
      .open('new')
      .append([message('a', 'Hi', 3), title('b', 'First', 4), title('c', 'Second', 5)]);
    assert.deepEqual(await chats().list(), [
      { id: 'new', title: 'Second', updatedAt: 5 },
      { id: 'old', title: `Why is this ${'😀'.repeat(67)}…`, updatedAt: 2 },
    ]);
    await chats()
      .open('old')
      .append([title('c', 'Renamed', 6)]);
    assert.deepEqual((await chats().list())[0], { id: 'old', title: 'Renamed', updatedAt: 6 });
  });

  it('searches titles and messages in any case, and nothing else', async () => {
    const log = chats().open('a');
    await log.append([
      message('1', 'Die Straße, ΟΔΟΣΤΡΩΜΑ "x"'),
      reading('2', 'attached'),
      title('3', 'Café'),
    ]);
    await chats()
      .open('b')
      .append([message('1', 'other')]);
    assert.deepEqual(await found('STRASSE'), ['a']);
    await log.append([message('4', '토큰 한도')]);
    for (const query of ['한도', 'straße', 'οδος', '"X"', 'CAFE\u0301'])
      assert.deepEqual(await found(query), ['a']);
    for (const query of ['attached', 'parts', '"x"토큰', '.*']) assert.deepEqual(await found(query), []);
  });

  it('lists a chat by the first question of its current branch', async () => {
    const log = chats().open('a');
    const titleAfter = async (...entries) => {
      await log.append(entries);
      return (await chats().list())[0].title;
    };
    const after = (parent, entry) => ({ ...entry, parent });
    const notice = { kind: 'notice', id: 'n', at: 1, parent: null, notice: { level: 'info', text: 'Hi' } };
    const switchTo = (parent) => ({ kind: 'switch', id: `to ${parent}`, at: 1, parent });
    assert.equal(await titleAfter(notice, after('n', message('1', 'Old')), after('1', message('2'))), 'Old');
    assert.equal(await titleAfter(after('1', message('3', 'Later, edited'))), 'Old');
    assert.equal(await titleAfter(after('n', message('4', 'New'))), 'New');
    assert.equal(await titleAfter(switchTo('2')), 'Old');
    assert.equal(await titleAfter(after('to 2', message('5'))), 'Old');
    assert.equal(await titleAfter(switchTo('4')), 'New');
  });

  it('finds the message that has all the words, a phrase first, and quotes it', async () => {
    const log = chats().open('a');
    const long = `${'Die Straße ist groß. '.repeat(500)}We moved the Job\nqueue to Postgres.${' More.'.repeat(50)}`;
    await log.append([message('1', 'The retry delay doubles'), message('2', long)]);
    await chats().list();
    await log.append([message('3', 'Delay each retry'), message('4', 'Kafka')]);
    const matchOf = async (query: string) => (await chats().list(query))[0]?.match;
    assert.deepEqual(await matchOf('retry  delay'), { message: '1', snippet: 'The retry delay doubles' });
    assert.equal((await matchOf('delay retry')).message, '3');
    assert.match((await matchOf('postgres job')).snippet, /^….*Job queue to Postgres\..*…$/);
    for (const query of ['kafka postgres', '4']) assert.deepEqual(await found(query), []);
  });

  it('indexes a chat at the end of a turn that added a reading, so that listing need not pass over it', async () => {
    const log = chats().open('a');
    const release = await log.lock();
    await log.append([message('1'), reading('2', 'attached')]);
    await release();
    const { cursor } = JSON.parse(readFileSync(home.find('summary.json'), 'utf8'));
    assert.equal(cursor.offset, statSync(home.find('log.jsonl')).size);
  });

  for (const name of ['summary.json', 'search.txt']) {
    it(`rebuilds ${name} when it is lost or cut short`, async () => {
      await chats()
        .open('a')
        .append([message('1', 'Opening'), message('2', 'needle')]);
      await chats().list();
      rmSync(home.find(name));
      assert.deepEqual(await found('needle'), ['a']);
      writeFileSync(home.find(name), '{');
      assert.deepEqual(await found('needle'), ['a']);
    });
  }

  it('lists a chat whose header is damaged, and passes over stray files', async () => {
    await chats()
      .open('a')
      .append([message('1')]);
    const log = home.find('log.jsonl');
    writeFileSync(log, readFileSync(log).fill('?', 0, 30));
    writeFileSync(join(log, '../../.DS_Store'), '');
    assert.deepEqual(await chats().list(), [{ id: 'a', title: 'Text of 1', updatedAt: 1 }]);
  });

  it('deletes all of a chat, and work that finishes later does not bring it back', async () => {
    const log = chats().open('a');
    await log.append([message('1')]);
    await chats().list();
    await chats().delete('a');
    await chats().delete('never-made');
    await assert.rejects(log.append([message('2')]), refusal(/has been deleted/));
    assert.deepEqual([home.files(), await chats().exists('a')], [[], false]);

    await chats()
      .open('a')
      .append([message('3')]);
    await assert.rejects(log.append([message('4')]), refusal(/has been deleted/));
    assert.deepEqual((await log.read()).entries, []);
  });

  it('stores nothing that anyone but its owner can read', async function () {
    if (process.platform === 'win32') this.skip();
    const { chats, ledger, memory } = home.open();
    const release = await chats.open('a').lock();
    await chats.open('a').append([message('1')]);
    await chats.list();
    await ledger.append({ kind: 'undo', at: 1, checkpoint: 'c' });
    await memory.set('key', 1);
    assert.equal(home.files().length, 5);
    for (const path of home.paths()) assert.equal(statSync(path).mode & 0o077, 0, path);
    const lock = home.find('.lock');
    await release();
    assert.equal(existsSync(lock), false);
  });
});
