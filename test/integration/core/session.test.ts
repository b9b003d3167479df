import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LeewayError } from '../../../src/core/util/errors';
import { parseImport } from '../../../src/core/transfer/import';
import { openStorage } from '../../../src/storage';
import { exportText } from '../../support/export-text';
import { memoryStorage } from './memory-storage';
import { ask, closeRigs, conversation, draft, itemsOf, meterOf, noticesOf, prose, startRig } from './rig';

afterEach(closeRigs);

const said = (chat) => chat.items().flatMap(({ text }) => text ?? []);
const echo = { reply: ({ body }) => `Re: ${body.contents.at(-1).parts.at(-1).text}` };

describe('a chat', () => {
  it('streams, and keeps the identity of items that did not change', async () => {
    const { chat } = await startRig({ server: echo });
    let streamed = '';
    chat.subscribe((event) => event.kind === 'delta' && !event.thinking && (streamed += event.text));
    await ask(chat, 'One');
    const [first] = chat.items();
    await ask(chat, 'Two');
    assert.deepEqual([streamed, chat.title, chat.items()[0] === first], ['Re: OneRe: Two', 'One', true]);
    await chat.rename('  Counting\nup ');
    assert.equal(chat.title, 'Counting up');
  });

  it('records why a request did not begin with the one before it', async () => {
    const rig = await startRig();
    await ask(rig.chat, 'One');
    await ask(rig.chat, 'Two');
    rig.instructions = { name: 'AGENTS.md', text: 'Be brief.' };
    await ask(rig.chat, 'Three');
    await rig.chat.mark(rig.chat.items()[0].id, 'leftOut');
    await ask(rig.chat, 'Four');
    rig.settings.model = 'gemini-3.6-flash';
    await ask(rig.chat, 'Five');
    const breaks = rig.storage.records.flatMap(({ kind, prefixBreak }) =>
      kind === 'turn' ? [prefixBreak] : [],
    );
    assert.deepEqual(breaks, [undefined, undefined, 'instructions', 'edit', 'model']);
  });

  it('keeps the question while signed out, and answers it on Retry', async () => {
    const rig = await startRig({ server: echo });
    rig.signedIn = false;
    assert.ok((await rig.chat.send(draft('One'))).notice.actions.some(({ kind }) => kind === 'setApiKey'));
    rig.signedIn = true;
    await rig.chat.retry();
    assert.deepEqual(said(rig.chat), ['One', 'Re: One']);
    assert.equal((await rig.chat.retry()).kind, 'refused');
    assert.equal((await rig.chat.send(draft(' \n'))).kind, 'refused');
  });

  it('keeps the partial reply on Stop, and refuses other work until then', async () => {
    const { chat } = await startRig({
      server: { reply: () => ({ text: ['Half', ' of', ' it'], fault: 'stall' }) },
    });
    const streaming = new Promise((resolve) =>
      chat.subscribe(({ kind }) => kind === 'delta' && resolve(undefined)),
    );
    const sent = chat.send(draft('One'));
    await streaming;
    assert.match((await chat.send(draft('Two'))).notice.text, /busy/);
    await chat.dispose();
    assert.deepEqual(await sent, { kind: 'stopped' });
    const [{ text, finish }] = itemsOf(chat, 'answer');
    assert.deepEqual([text.startsWith('Half'), finish, chat.streaming], [true, 'stopped', undefined]);
  });

  it('edits, regenerates and forks without losing a branch', async () => {
    const rig = await startRig({ server: echo });
    const { chat } = rig;
    for (const text of ['One', 'Two', 'Three']) await ask(chat, text);
    const second = itemsOf(chat, 'question')[1];
    await chat.send(draft('Deux'), { replace: second.id });
    await chat.regenerate(itemsOf(chat, 'answer')[1].id);
    assert.deepEqual(said(chat), ['One', 'Re: One', 'Deux', 'Re: Deux']);
    assert.equal(itemsOf(chat, 'question')[1].versions.ids.length, 3);

    await chat.switchTo(second.id);
    const whole = ['One', 'Re: One', 'Two', 'Re: Two', 'Three', 'Re: Three'];
    assert.deepEqual(said(await rig.restart().openChat(chat.id, rig.host)), whole);
    const fork = await rig.leeway.forkChat(chat, itemsOf(chat, 'answer')[0].id, rig.host);
    await ask(fork, 'Elsewhere');
    assert.deepEqual([said(fork).length, said(chat)], [4, whole]);
    await assert.rejects(chat.switchTo('nothing'), /no longer/);
  });

  it('comes back from its own export, but not over a chat that exists', async () => {
    const rig = await startRig({ server: echo });
    await ask(rig.chat, 'One');
    const exported = parseImport(exportText(rig.chat.entries()));
    assert.deepEqual(said(await rig.leeway.importChat(exported, rig.host)), ['One', 'Re: One']);
    await assert.rejects(rig.leeway.importChat(exported, rig.host, rig.chat.id), /already/);
  });

  it('shows a reply that could not be saved, and the cause', async () => {
    const storage = memoryStorage();
    const open = storage.chats.open.bind(storage.chats);
    let full = false;
    storage.chats.open = (id) => {
      const log = open(id);
      return {
        ...log,
        append: (entries) =>
          full ? Promise.reject(new LeewayError('The disk is full.')) : log.append(entries),
      };
    };
    const { chat } = await startRig({ storage, server: { reply: () => ((full = true), 'Precious words') } });
    assert.equal((await chat.send(draft('One'))).kind, 'failed');
    assert.match(noticesOf(chat), /Precious words[^]*The disk is full/);
    assert.equal((await chat.send(draft('Two'))).kind, 'refused');
  });
});

describe('a chat on disk', () => {
  let home;
  beforeEach(() => (home = mkdtempSync(join(tmpdir(), 'leeway-session-'))));
  afterEach(() => rmSync(home, { recursive: true, force: true }));

  it('takes turns between two windows, and loses neither’s messages', async () => {
    const rig = await startRig({ storage: openStorage(home, ''), server: echo });
    const windows = await Promise.all([1, 2].map(() => rig.leeway.openChat('shared', rig.host)));
    await Promise.all(windows.map((chat, at) => ask(chat, `Window ${at}`)));
    await Promise.all(windows.map((chat) => chat.note({ level: 'info', text: 'Noted' })));
    const all = said(await rig.leeway.openChat('shared', rig.host));
    assert.deepEqual(all.toSorted(), ['Re: Window 0', 'Re: Window 1', 'Window 0', 'Window 1']);
  });

  it('loses only a damaged line, and says so once', async () => {
    const rig = await startRig({ storage: openStorage(home, ''), server: echo });
    for (const text of ['One', 'Two', 'Three']) await ask(rig.chat, text);
    const logs = readdirSync(home, { recursive: true })
      .filter((name) => name.endsWith('.jsonl'))
      .map((name) => join(home, name));
    const log = logs.find((path) => readFileSync(path, 'utf8').includes('Re: Two'));
    writeFileSync(log, readFileSync(log, 'utf8').replace('"Re: Two"', '"Re'));

    const chat = await rig.leeway.openChat(rig.chat.id, rig.host);
    assert.deepEqual(said(chat), ['One', 'Re: One', 'Two', 'Three', 'Re: Three']);
    assert.equal(itemsOf(chat, 'notice').length, 1);
    await ask(chat, 'Four');
    assert.equal(itemsOf(await rig.leeway.openChat(chat.id, rig.host), 'notice').length, 1);
  });
});

describe('cost', () => {
  it('is confirmed before anything is saved, until the user says not to ask again', async () => {
    const rig = await startRig({ settings: { confirmAboveUsd: 0.05 } });
    rig.consent = 'no';
    assert.match((await rig.chat.send(draft(prose(40_000)))).notice.text, /\$0\.08 was not confirmed/);
    assert.deepEqual([rig.chat.entries(), rig.server.requests], [[], []]);
    rig.consent = 'always';
    await ask(rig.chat, prose(40_000));
    await ask(await rig.restart().openChat(rig.chat.id, rig.host), 'Again');
    assert.equal(rig.asked.length, 2);
    const [answer] = itemsOf(rig.chat, 'answer');
    assert.ok(answer.costUsd > 0.06 && (await meterOf(rig.chat)).spentUsd > answer.costUsd);
  });

  it('includes the summaries that a send would need', async () => {
    const rig = await startRig({ server: { window: 20_000 } });
    const chat = await rig.importing(conversation(200, 500));
    const { costUsd } = await meterOf(chat, 'Go on');
    await ask(chat, 'Go on');
    const { spentUsd } = await meterOf(chat);
    assert.ok(spentUsd > 0.07 && costUsd >= spentUsd && costUsd < 2 * spentUsd, `${costUsd} for ${spentUsd}`);
  });

  it('asks before the daily cap is passed, and starts afresh the next day', async () => {
    const rig = await startRig({ settings: { dailyCapUsd: 0.2 } });
    const send = () => rig.leeway.newChat(rig.host).send(draft(prose(40_000)));
    rig.consent = 'no';
    assert.equal((await send()).kind, 'answered');
    assert.match((await send()).notice.text, /daily cap of \$0\.20/);
    rig.consent = 'yes';
    await send();
    await send();
    rig.clock.time += 86_400_000;
    await send();
    assert.deepEqual(
      rig.asked.map(({ kind }) => kind),
      ['dailyCap', 'dailyCap', 'dailyCap'],
    );
  });
});
