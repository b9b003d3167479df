import assert from 'node:assert/strict';
import { parseImport } from '../../../src/core';
import { exportText } from '../../support/export-text';
import { folderOf } from '../../unit/files/fixtures';
import {
  CHAT_MODEL,
  ask,
  attach,
  closeRigs,
  conversation,
  draft,
  itemsOf,
  meterOf,
  noticesOf,
  prose,
  sources,
  startRig,
} from './rig';

afterEach(closeRigs);

describe('the meter', () => {
  it('equals the server’s count of the next request, replayed thoughts included', async () => {
    const rig = await startRig({
      server: { reply: () => ({ text: prose(300), thoughts: 'Hmm.', thinkingTokens: 2000 }) },
    });
    for (const text of ['First question', prose(5000), 'Third question']) {
      const { tokens, breakdown } = await meterOf(rig.chat, text);
      await ask(rig.chat, text);
      assert.equal(tokens, rig.last().tokens);
      assert.equal(
        Object.values(breakdown).reduce((a, b) => a + b),
        tokens,
      );
    }
    const meter = await meterOf(rig.chat);
    assert.equal(meter.measured, meter.tokens);
    assert.ok(meter.tokens > 3 * 2000 + 5000);
  });

  for (const countScale of [1.15, 0.85]) {
    it(`comes within 1% of a server that counts ${countScale} times ours, after three replies`, async () => {
      const rig = await startRig({ server: { countScale } });
      for (const text of ['Hello', 'How are you?', 'Tell me more']) await ask(rig.chat, text);
      const { tokens } = await meterOf(rig.chat, prose(50_000));
      await ask(rig.chat, prose(50_000));
      assert.ok(Math.abs(tokens / rig.last().tokens - 1) < 0.01, `${tokens} against ${rig.last().tokens}`);
    });
  }

  it('anchors on what the server reports, however far it is from our count', async () => {
    const usage = { promptTokenCount: 799_000, candidatesTokenCount: 1000, thoughtsTokenCount: 0 };
    const rig = await startRig({ server: { reply: () => ({ text: 'Fine.', usage }) } });
    await ask(rig.chat, 'Hello');
    const meter = await meterOf(rig.chat);
    assert.deepEqual([meter.tokens, meter.level], [800_001, 'warning']);
  });

  for (const usage of [null, { promptTokenCount: 0 }, { promptTokenCount: 7 }]) {
    it(`counts locally, and drops nothing, when the usage is ${JSON.stringify(usage)}`, async () => {
      const rig = await startRig({ server: { window: 100_000, reply: () => ({ text: 'Fine.', usage }) } });
      const chat = await rig.importing(conversation(20, 1000));
      await ask(chat, 'One');
      const { measured, tokens } = await meterOf(chat, 'Two');
      await ask(chat, 'Two');
      assert.deepEqual([measured, tokens, rig.last().body.contents.length], [0, rig.last().tokens, 43]);
    });
  }

  it('does not add cached tokens to the context', async () => {
    const rig = await startRig({ server: { window: 87_500 } });
    const chat = await rig.importing(conversation(19, 1000));
    await ask(chat, 'One');
    await ask(chat, 'Two');
    assert.ok(rig.last().usage.cachedContentTokenCount > 37_000);
    assert.ok((await meterOf(chat)).tokens < 40_000);
    await ask(chat, 'Three');
    assert.deepEqual(itemsOf(chat, 'checkpoint'), []);
  });

  it('moves while a reply streams, and names the largest items', async () => {
    const rig = await startRig({ server: { chunkDelayMs: 10 } });
    const events = [];
    rig.chat.subscribe((event) => event.kind === 'meter' && events.push(event));
    await ask(rig.chat, prose(900));
    assert.deepEqual([...new Set(events.map(({ moment }) => moment))], ['send', 'stream', 'reply']);
    assert.equal(events[0].meter.tokens, rig.last().tokens);
    assert.ok(events.every(({ meter }) => meter.costUsd > 0));
    assert.equal(events.at(-1).meter.largest[0].id, itemsOf(rig.chat, 'question')[0].id);
  });

  it('works from the bundled table while signed out', async () => {
    const rig = await startRig();
    rig.signedIn = false;
    assert.equal((await meterOf(rig.chat)).budget.tokens, 1_048_576);
    assert.ok((await rig.leeway.models()).some(({ id }) => id === CHAT_MODEL));
    assert.deepEqual(rig.server.log, []);
  });
});

describe('fitting before sending', () => {
  it('answers a history of five windows, keeps its opening, and says so once', async () => {
    const rig = await startRig({ server: { window: 50_000 } });
    const chat = await rig.importing(conversation(250, 500));
    await ask(chat, 'Where were we?');
    rig.assertNoRejection();
    assert.ok(rig.last().tokens <= 40_000);
    assert.match(rig.last().text, /^Question 0\.[^]*left out[^]*Answer 249\.[^]*Where were we\?$/);
    assert.match(noticesOf(chat), /Made to fit\. Tokens in full: 25\d,\d{3} \/ 50,000 \(50\d%\)/);
    await ask(chat, prose(38_000));
    assert.equal(noticesOf(chat).match(/Made to fit/g).length, 1);
    assert.equal(itemsOf(chat, 'question').length, 252);
    assert.deepEqual(
      rig.storage.records.filter(({ kind }) => kind === 'overflow').map(({ how }) => how),
      ['prevented', 'prevented'],
    );
  });

  for (const countScale of [1, 1.15]) {
    it(`sends a paste of 35% word for word on top of 70%, to a server counting ${countScale} times ours`, async () => {
      const rig = await startRig({ server: { window: 100_000, countScale } });
      const chat = await rig.importing(conversation(35, 1000));
      const paste = prose(35_000, 7);
      await ask(chat, paste);
      rig.assertNoRejection();
      assert.ok(rig.last().text.endsWith(paste));
      assert.match(rig.last().text, /Answer 34\./);
    });
  }

  for (const { countScale, fault, whole } of [
    { countScale: 1, whole: true },
    { countScale: 1.15, whole: false },
    { countScale: 1, fault: 'server', whole: true },
    { countScale: 1, fault: { status: 200, body: { totalTokens: 0 } }, whole: true },
  ]) {
    it(`sends a first question of 95% ${whole ? 'whole' : 'cut'} when the server counts ${fault ? 'nothing' : `${countScale} times ours`}`, async () => {
      const rig = await startRig({ server: { window: 50_000, countScale } });
      if (fault) rig.server.fail(fault, { method: 'countTokens' });
      const paste = prose(47_500);
      await ask(rig.chat, paste);
      assert.equal(rig.last().text === paste, whole);
      rig.assertNoRejection();
    });
  }

  it('keeps the ends of a paste of two windows, and what the question asks about', async () => {
    const rig = await startRig({ server: { window: 50_000 } });
    const lines = Array.from(
      { length: 7000 },
      (_, at) => `INFO worker ${at % 7} finished batch ${at} without trouble`,
    );
    lines[3500] = 'FATAL checksum mismatch in shard zanzibar';
    lines[5000] = 'WARN the thermostat of rack quokka is stuck';
    await ask(rig.chat, `Here is a log.\n${lines.join('\n')}\nWhy was there a checksum mismatch?`);
    assert.match(rig.last().text, /shard zanzibar/);
    assert.match(rig.last().text, /Here is a log\.[^]*Why was there a checksum mismatch\?$/);
    assert.match(noticesOf(rig.chat), /Made to fit.*start, the end and the passages/);
    assert.equal(itemsOf(rig.chat, 'question')[0].standing, 'abridged');

    await ask(rig.chat, 'And the thermostat?');
    assert.match(rig.last().text, /rack quokka/);
    assert.deepEqual(itemsOf(rig.chat, 'checkpoint'), []);
    rig.assertNoRejection();
  });

  it('has a useful budget in a window of 16,384 with no known output limit', async () => {
    const rig = await startRig({
      settings: { model: 'tiny', summaryModel: 'tiny' },
      server: { models: ['tiny'], window: 16_384 },
    });
    const paste = prose(10_000);
    await ask(rig.chat, paste);
    assert.equal(rig.last().text, paste);
  });

  it('names instructions that cannot fit, and sends nothing', async () => {
    const rig = await startRig({ server: { window: 20_000 } });
    rig.instructions = { name: 'GEMINI.md', text: prose(25_000) };
    const { notice } = await rig.chat.send(draft('Hello'));
    assert.match(notice.text, /The instructions in GEMINI\.md take 25,\d{3} tokens/);
    assert.deepEqual(rig.server.requests, []);

    rig.instructions = { name: 'GEMINI.md', text: 'Be brief.' };
    assert.equal((await rig.chat.retry()).kind, 'answered');
    assert.match(rig.last().system, /Be brief\./);
  });

  it('names a cap that is too small for any request', async () => {
    const rig = await startRig({ settings: { maxContextTokens: 50 } });
    assert.match((await rig.chat.send(draft('Hello'))).notice.text, /budget of 50 tokens is too small/);
  });

  it('keeps pins through compression, and refuses when they alone are too much', async () => {
    const rig = await startRig({ server: { window: 20_000 } });
    const contents = conversation(40, 1000);
    const chat = await rig.importing(contents);
    const answers = itemsOf(chat, 'answer');
    await chat.mark(answers[5].id, 'pinned');
    await ask(chat, 'Go on');
    assert.ok(rig.last().text.includes(contents[11].parts[0].text));

    for (const { id } of answers.slice(0, 25)) await chat.mark(id, 'pinned');
    assert.match((await chat.send(draft('And now?'))).notice.text, /The pinned items take 25,\d{3} tokens/);
    assert.equal(rig.questions().length, 1);
  });

  it('shows the next request exactly, and stores nothing for it', async () => {
    const compression = { strategy: 'relevance', preserveRecent: 4, summaryRatio: 0.2 };
    const rig = await startRig({ settings: { compression }, server: { window: 20_000 } });
    const chat = await rig.importing(conversation(40, 500));
    const next = await chat.nextRequest(draft('What was Answer 7?'));
    assert.deepEqual([chat.entries().length, rig.server.requests.length], [80, 0]);
    await ask(chat, 'What was Answer 7?');
    assert.deepEqual(JSON.parse(JSON.stringify(next.body)), rig.last().body);
    assert.equal(next.tokens, rig.last().tokens);
  });
});

describe('what fills the window', () => {
  const largest = async (chat) => (await meterOf(chat)).largest[0];

  it('lists a folder whose Focus must be made again', async () => {
    const rig = await startRig({ server: { window: 20_000 } });
    const folder = attach(rig.chat, folderOf(sources(30, 2000)));
    await ask(rig.chat, 'What does feature3 do?', folder);
    await rig.chat.untick(folder.id, ['src/module3.ts']);
    const {
      largest: [first],
      breakdown,
    } = await meterOf(rig.chat);
    assert.deepEqual([first.id, first.tokens], [folder.id, breakdown.attachments]);
  });

  it('lists what an import kept of a folder, which can be left out, alone or with its question', async () => {
    const rig = await startRig();
    const folder = attach(rig.chat, folderOf(sources(3, 2000)));
    await ask(rig.chat, 'What is here?', folder);
    for (const target of [folder.id, itemsOf(rig.chat, 'question')[0].id]) {
      const chat = await rig.leeway.importChat(parseImport(exportText(rig.chat.entries())), rig.host);
      assert.equal((await largest(chat)).id, folder.id);
      await chat.mark(target, 'leftOut');
      await ask(chat, 'And now?');
      assert.doesNotMatch(rig.last().text, /feature1/);
    }
  });

  it('takes a lower count of the server from every part, and not from the messages alone', async () => {
    const rig = await startRig({ server: { countScale: 0.9 } });
    await ask(rig.chat, prose(300), attach(rig.chat, folderOf(sources(3, 2000))));
    const { tokens, breakdown } = await meterOf(rig.chat);
    assert.equal(
      Object.values(breakdown).reduce((total, part) => total + part),
      tokens,
    );
    assert.ok(breakdown.messages > 300 && breakdown.messages < 400, String(breakdown.messages));
  });
});
