import assert from 'node:assert/strict';
import { basename, join } from 'node:path';
import { parseImport } from '../../../src/core';
import { exportText } from '../../support/export-text';
import { folderOf } from '../../unit/files/fixtures';
import { ask, attach, closeRigs, draft, itemsOf, meterOf, noticesOf, prose, startRig } from './rig';

describe('a part of a folder that is unticked', () => {
  afterEach(closeRigs);

  it('leaves the price at once and every later request, and comes back when it is ticked', async () => {
    const rig = await startRig();
    const root = folderOf({
      'big/a.txt': `quince ${prose(5000)}`,
      'bigger.txt': 'medlar',
      'lib/big/b.txt': 'damson',
    });
    const whole = attach(rig.chat, root);
    const trimmed = { ...whole, source: { ...whole.source, leftOut: ['big'] } };
    const sent = () => ['quince', 'medlar', 'damson'].filter((word) => rig.last().text.includes(word));

    await ask(rig.chat, 'What is here?', whole);
    const [before, after] = [await meterOf(rig.chat, 'Now?'), await meterOf(rig.chat, 'Now?', trimmed)];
    assert.ok(after.tokens < before.tokens - 4500 && after.costUsd < before.costUsd);
    await ask(rig.chat, 'Now?', trimmed);
    await ask(rig.chat, 'And now?');
    assert.deepEqual(sent(), ['medlar', 'damson']);
    await ask(rig.chat, 'All of it', whole);
    assert.deepEqual(sent(), ['quince', 'medlar', 'damson']);
  });

  describe('after it was sent', () => {
    let rig, folder;
    const firstOf = (kind) => itemsOf(rig.chat, kind)[0].id;
    const lastOf = (kind) => itemsOf(rig.chat, kind).at(-1).id;
    const imported = () => rig.leeway.importChat(parseImport(exportText(rig.chat.entries())), rig.host);
    beforeEach(async () => {
      rig = await startRig();
      folder = attach(rig.chat, folderOf({ 'auth/a.txt': 'quince', 'b.txt': 'medlar' }));
      await ask(rig.chat, 'What is here?', folder);
      await ask(rig.chat, 'Sure?');
      rig.server.fail('permission');
      await rig.chat.send(draft('Really?'));
      await rig.chat.untick(folder.id, ['auth']);
    });

    it('leaves the model told of the whole folder, in an import, that it is not read again', async () => {
      await ask(await imported(), 'Now?');
      assert.ok(rig.last().question.includes(`out of date: ${folder.label}]`));
    });

    for (const [way, send] of Object.entries({
      Retry: () => rig.chat.retry(),
      Regenerate: () => rig.chat.regenerate(lastOf('answer')),
      'Regenerate of the first answer': () => rig.chat.regenerate(firstOf('answer')),
      'Edit of the first question': () => rig.chat.send(draft('And here?'), { replace: firstOf('question') }),
      'a fork': async () => ask(await rig.leeway.forkChat(rig.chat, firstOf('answer'), rig.host), 'Now?'),
      'attaching the folder again': () => ask(rig.chat, 'Again?', attach(rig.chat, folder.source.path)),
      'an import': async () => ask(await imported(), 'Now?'),
      'Regenerate in an import': async () => (await imported()).regenerate(lastOf('answer')),
      'Regenerate of the first answer in an import': async () =>
        (await imported()).regenerate(firstOf('answer')),
      'attaching the folder again in an import': async () => {
        const chat = await imported();
        await ask(chat, 'Again?', attach(chat, folder.source.path));
      },
      'a restart': async () => ask(await rig.restart().openChat(rig.chat.id, rig.host), 'Now?'),
    })) {
      it(`stays out in ${way}`, async () => {
        const before = rig.last();
        await send();
        assert.notEqual(rig.last(), before);
        assert.deepEqual([/quince/.test(rig.last().text), /medlar/.test(rig.last().text)], [false, true]);
      });
    }

    it('is listed as read only by the replies that had it', async () => {
      await rig.chat.retry();
      const listed = (id) => rig.chat.coverage(id).map(({ path }) => basename(path));
      assert.deepEqual(
        [listed(firstOf('answer')), listed(lastOf('answer'))],
        [['a.txt', 'b.txt'], ['b.txt']],
      );
    });

    for (const isImported of [false, true]) {
      it(`is passed over by a search of the workspace${isImported ? ', in an import' : ''}, which still finds the rest`, async () => {
        const root = folderOf({ 'src/auth/a.txt': 'fig quince', 'src/b.txt': 'fig medlar' });
        const host = { ...rig.host, project: () => ({ folders: [{ path: root, name: 'shop' }] }) };
        let chat = rig.leeway.newChat(host);
        const source = chat.attachment({ kind: 'path', path: join(root, 'src'), name: 'shop/src' }, []);
        await ask(chat, 'What is here?', source);
        await chat.untick(source.id, ['auth']);
        if (isImported) chat = await rig.leeway.importChat(parseImport(exportText(chat.entries())), host);
        const replies = [{ text: '', calls: [{ name: 'grep', args: { pattern: 'fig' } }] }];
        rig.server.set({ reply: () => replies.shift() ?? 'Done.' });
        await ask(chat, 'Find it');
        assert.match(JSON.stringify(rig.last().body.contents.at(-1)), /fig medlar/);
        assert.doesNotMatch(JSON.stringify(rig.last().body), /quince/);
        assert.match(noticesOf(chat), /no longer sent: 1 +shop\/src\/auth\/a\.txt$/m);
      });
    }

    it('comes back when it is ticked', async () => {
      await rig.chat.untick(folder.id, []);
      await rig.chat.retry();
      assert.match(rig.last().text, /quince/);
    });
  });
});

describe('a dependency folder that is attached beside its project', () => {
  afterEach(closeRigs);

  it('is not said to be skipped', async () => {
    const rig = await startRig();
    const root = folderOf({ 'a.py': 'a', 'one/pyvenv.cfg': 'quince', 'two/pyvenv.cfg': 'medlar' });
    await ask(rig.chat, 'What is here?', attach(rig.chat, root), attach(rig.chat, join(root, 'one')));
    assert.match(rig.last().text, /quince/);
    assert.match(noticesOf(rig.chat), /Skipped in .*: 1 +\S+\/two: a dependency folder/);
    const { skipped } = await rig.leeway.worker.countFiles([root, join(root, 'one')], {});
    assert.deepEqual(
      skipped.map(({ path }) => path),
      [join(root, 'two')],
    );
  });
});
