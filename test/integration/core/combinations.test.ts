import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { quotaExceeded } from '../../gemini-server';
import { folderOf } from '../../unit/files/fixtures';
import {
  CHAT_MODEL,
  LITE_MODEL,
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

const isSummary = ({ system }) => system.startsWith('You summarise');
const partsRead = (rig) =>
  rig.server.requests
    .filter(({ system, status }) => system.startsWith('You read one') && status === 200)
    .flatMap(({ text }) => text.match(/function feature\d+/g) ?? []);

describe('a new branch', () => {
  async function marked() {
    const rig = await startRig({ server: { reply: () => 'Fine.' } });
    const attachment = attach(rig.chat, folderOf(sources(2, 50)));
    await ask(rig.chat, 'My diary opens with rhubarb.');
    await ask(rig.chat, 'Keep this.');
    await ask(rig.chat, 'Last', attachment);
    const [hidden, kept, last] = itemsOf(rig.chat, 'question');
    await rig.chat.mark(hidden.id, 'leftOut');
    await rig.chat.mark(attachment.id, 'leftOut');
    await rig.chat.mark(kept.id, 'pinned');
    await rig.chat.mark(last.id, 'pinned');
    return { rig, last, answer: itemsOf(rig.chat, 'answer').at(-1) };
  }
  const ways = {
    regenerating: async ({ rig, answer }) => (await rig.chat.regenerate(answer.id), rig.chat),
    editing: async ({ rig, last }) => (await rig.chat.send(draft('Other'), { replace: last.id }), rig.chat),
    async forking({ rig, answer }) {
      const fork = await rig.leeway.forkChat(rig.chat, answer.id, rig.host);
      await ask(fork, 'Elsewhere');
      return fork;
    },
  };
  for (const [way, branch] of Object.entries(ways)) {
    it(`made by ${way} keeps what was pinned or left out since`, async () => {
      const given = await marked();
      const chat = await branch(given);
      assert.equal(given.rig.questions().length, 4);
      assert.doesNotMatch(given.rig.last().text, /rhubarb|feature0/);
      const marks = itemsOf(chat, 'question').map(({ mark }) => mark);
      assert.deepEqual(marks.slice(0, 3), ['leftOut', 'pinned', 'pinned']);
    });
  }

  it('keeps an edit of the summary, and an Undo', async () => {
    const rig = await startRig();
    const chat = await rig.importing(conversation(30, 300));
    await chat.applyCompression(await chat.previewCompression({}));
    await ask(chat, 'Go on');
    const again = () => chat.regenerate(itemsOf(chat, 'answer').at(-1).id);
    await chat.editSummary(itemsOf(chat, 'checkpoint')[0].id, 'We chose tangerine.');
    await again();
    assert.match(rig.last().text, /tangerine/);
    await chat.undoCompression();
    await again();
    assert.equal(rig.last().text.match(/Answer \d+\./g).length, 30);
  });

  it('sends the attachments of a blocked question that was edited', async () => {
    const rig = await startRig();
    rig.server.fail('blockedPrompt');
    await rig.chat.send(draft('Forbidden', attach(rig.chat, folderOf(sources(2, 50)))));
    await rig.chat.send(draft('Harmless'), { replace: itemsOf(rig.chat, 'question')[0].id });
    assert.match(rig.last().text, /feature0/);
  });
});

describe('asking again', () => {
  for (const [how, next] of Object.entries({
    Continue: (chat) => chat.continueReply(),
    'the same words': (chat) => chat.send(draft('More')),
  })) {
    it(`with ${how} goes on from each part of a reply that keeps meeting the output limit`, async () => {
      let part = 0;
      const reply = () => ({ text: `Part ${++part}.`, finishReason: 'MAX_TOKENS' });
      const rig = await startRig({ server: { reply } });
      await rig.chat.send(draft('Write a book'));
      for (let times = 0; times < 3; times++) await next(rig.chat);
      assert.deepEqual(rig.last().text.match(/Part \d/g), ['Part 1', 'Part 2', 'Part 3']);
    });
  }

  it('leaves a blocked question out if the cost of retrying it is declined', async () => {
    const rig = await startRig();
    rig.server.fail('blockedPrompt');
    await rig.chat.send(draft('Forbidden'));
    rig.settings.confirmAboveUsd = 0;
    rig.consent = 'no';
    assert.equal((await rig.chat.retry()).kind, 'refused');
    assert.equal(itemsOf(rig.chat, 'question')[0].mark, 'leftOut');
  });

  it('stays within a smaller budget when the attachment has been deleted since', async () => {
    const rig = await startRig();
    const root = folderOf(sources(20, 1000));
    rig.server.fail('opaque');
    await rig.chat.send(draft('Explain', attach(rig.chat, root)));
    rmSync(root, { recursive: true });
    rig.settings.maxContextTokens = 8000;
    assert.equal((await rig.chat.retry()).kind, 'answered');
    assert.ok(rig.last().tokens <= 8000, String(rig.last().tokens));
  });
});

describe('a rejection', () => {
  it('is not said to be retried when nothing smaller can be sent', async () => {
    const rig = await startRig();
    rig.server.fail('overflowWithoutNumbers');
    await rig.chat.send(draft('Hi'));
    assert.doesNotMatch(noticesOf(rig.chat), /retrying/);
  });

  it('with no numbers is not blamed on a pinned attachment that fits the budget', async () => {
    const rig = await startRig();
    const attachment = attach(rig.chat, folderOf(sources(20, 1000)));
    await ask(rig.chat, 'Explain', attachment);
    await rig.chat.mark(attachment.id, 'pinned');
    rig.server.fail('overflowWithoutNumbers');
    await rig.chat.send(draft('Again'));
    assert.doesNotMatch(noticesOf(rig.chat), /no room in the budget/);
    assert.equal(rig.last().text.match(/function feature/g).length, 20);
  });

  it('gives the server’s figures before it names the pins that no longer fit', async () => {
    const rig = await startRig({ server: { enforcedWindow: 5000 } });
    const chat = await rig.importing(conversation(2, 6000));
    await chat.mark(chat.items()[0].id, 'pinned');
    await chat.send(draft('Go on'));
    assert.match(noticesOf(chat), /Tokens used: 24,\d{3} \/ 5,000[^]*The pinned items take 6,\d{3}/);
    assert.doesNotMatch(noticesOf(chat), /retrying/);
  });

  it('has its fit told once, however many attempts follow', async () => {
    const rig = await startRig();
    const chat = await rig.importing(conversation(30, 500));
    rig.server.fail('overflowWithoutNumbers');
    rig.server.fail('overloaded', { times: 3 });
    await ask(chat, 'Go on');
    assert.equal(noticesOf(chat).match(/older messages:/g).length, 1);
  });
});

describe('a fallback with a smaller window', () => {
  const server = { window: { [CHAT_MODEL]: 100_000, [LITE_MODEL]: 20_000 } };

  it('makes no checkpoint and no summary, and keeps its prefix while it stands in', async () => {
    const rig = await startRig({ server });
    const chat = await rig.importing(conversation(50, 500));
    rig.server.fail('dailyQuota');
    await ask(chat, 'Go on');
    await ask(chat, 'Again');
    assert.deepEqual([itemsOf(chat, 'checkpoint'), rig.summaries(), rig.last().model], [[], [], LITE_MODEL]);
    assert.ok(rig.last().sharedPrefix > 8000);
    rig.clock.time += 2 * 3_600_000;
    await ask(chat, 'Later');
    assert.equal(rig.last().text.match(/Answer \d+\./g).length, 50);
  });

  for (const step of ['You merge', 'You are Leeway']) {
    it(`finishes a complete reading when it takes over at "${step}"`, async () => {
      const rig = await startRig({ server });
      let parts = 0;
      rig.server.set({
        reply({ system }) {
          if (!system.startsWith('You read one')) return prose(500);
          if (++parts === 3) rig.server.fail('dailyQuota');
          return { text: [prose(step === 'You merge' ? 20_000 : 10_000, parts)] };
        },
      });
      const attachment = attach(rig.chat, folderOf(sources(200, 1000)), { mode: 'everything' });
      await ask(rig.chat, 'List it all', attachment);
      assert.deepEqual([rig.rejections().length, rig.last().model], [1, LITE_MODEL]);
      assert.ok(rig.rejections()[0].system.startsWith(step));
      assert.equal(/only their start and end/.test(noticesOf(rig.chat)), step !== 'You merge');
    });
  }
});

describe('a complete reading', () => {
  it('goes on in a new process with another budget, and gives each part the question whole', async () => {
    const rig = await startRig({
      settings: { fallbackModels: [], maxContextTokens: 20_000 },
      server: { requestsPerDay: 2, reply: () => 'Noted.' },
    });
    const first = await rig.importing(conversation(1, 1000));
    const question = `List every feature. ${prose(1200)}`;
    await first.send(draft(question, attach(first, folderOf(sources(60, 1000)), { mode: 'everything' })));

    rig.server.set({ requestsPerDay: undefined });
    rig.clock.time += 2 * 86_400_000;
    rig.settings.maxContextTokens = 12_000;
    const chat = await rig.restart().openChat(first.id, rig.host);
    assert.equal((await chat.retry()).kind, 'answered');
    assert.deepEqual([partsRead(rig).length, new Set(partsRead(rig)).size], [60, 60]);
    assert.ok(rig.server.requests.every(({ text }) => text.includes(question)));
  });

  for (const [kind, settings] of Object.entries({
    cost: { confirmAboveUsd: 0.1 },
    dailyCap: { dailyCapUsd: 0.4 },
  })) {
    it(`asks about the ${kind} when its findings run far above the estimate, and can go on`, async () => {
      const reply = ({ system }) => ({
        text: [system.startsWith('You read one') ? prose(15_000) : 'Merged.'],
      });
      const rig = await startRig({ settings, server: { window: 20_000, maxOutput: 16_000, reply } });
      const attachment = attach(rig.chat, folderOf(sources(90, 1000)), { mode: 'everything' });
      rig.chat.subscribe((event) => event.kind === 'accepted' && (rig.consent = 'no'));
      assert.equal((await rig.chat.send(draft('List it all', attachment))).kind, 'failed');
      assert.match(noticesOf(rig.chat), /Leeway stopped after.*Parts read so far/);
      assert.deepEqual([rig.asked.at(-1).kind, partsRead(rig).length < 90], [kind, true]);
      rig.consent = 'yes';
      assert.equal((await rig.chat.retry()).kind, 'answered');
      assert.equal(partsRead(rig).length, 90);
    });
  }
});

describe('a tool step', () => {
  it('does not bring back thoughts that the budget has no room for', async () => {
    const rig = await startRig({ server: { window: 8000 } });
    const chat = await rig.importing(conversation(30, 300));
    const thinking = [3000, 9000];
    const calls = [{ name: 'read', args: { message: 5 } }];
    rig.server.set({
      reply: (request) =>
        isSummary(request) || thinking.length === 0
          ? undefined
          : { text: '', thinkingTokens: thinking.shift(), calls },
    });
    await ask(chat, 'Find it');
    rig.assertNoRejection();
    assert.equal(itemsOf(chat, 'tool').length, 2);
  });

  it('is not promised to the user when the cost rules it out', async () => {
    const rig = await startRig({ settings: { dailyCapUsd: 0.13 }, server: { window: 20_000 } });
    await ask(rig.chat, 'Explain', attach(rig.chat, folderOf(sources(40, 1000))));
    assert.deepEqual(rig.last().body.toolConfig.functionCallingConfig.allowedFunctionNames, ['edit']);
    assert.doesNotMatch(noticesOf(rig.chat), /can search and read/);
  });
});

describe('a checkpoint', () => {
  it('says that it moved an attachment to Focus', async () => {
    const rig = await startRig({
      settings: { focusTokens: 3000 },
      server: { window: 50_000, reply: (request) => (isSummary(request) ? undefined : 'Fine.') },
    });
    await ask(rig.chat, 'Explain', attach(rig.chat, folderOf(sources(25, 1000))));
    while (itemsOf(rig.chat, 'checkpoint').length === 0) await ask(rig.chat, prose(3000));
    assert.match(noticesOf(rig.chat), /sending what bears most on the question/);
  });

  it('keeps a pinned attachment that can no longer be read', async () => {
    const rig = await startRig({ server: { window: 20_000 } });
    const root = folderOf(sources(3, 1000));
    const attachment = attach(rig.chat, root);
    await ask(rig.chat, 'Explain', attachment);
    await rig.chat.mark(attachment.id, 'pinned');
    rmSync(root, { recursive: true });
    while (itemsOf(rig.chat, 'checkpoint').length === 0) await ask(rig.chat, prose(2000));
    assert.equal(rig.last().text.match(/function feature/g)?.length, 3);
  });

  it('is not made from a preview that a message has been left out of since', async () => {
    const rig = await startRig();
    const chat = await rig.importing(conversation(30, 300));
    const preview = await chat.previewCompression({});
    await chat.mark(chat.items()[4].id, 'leftOut');
    await assert.rejects(chat.applyCompression(preview), /has changed/);
  });
});

describe('a summary', () => {
  it('is part of the cost of the answer that it was made for', async () => {
    const rig = await startRig({ server: { window: 20_000 } });
    const chat = await rig.importing(conversation(50, 500));
    await ask(chat, 'Go on');
    const { spentUsd } = await meterOf(chat);
    assert.ok(Math.abs(itemsOf(chat, 'answer').at(-1).costUsd - spentUsd) < 1e-9);
  });

  it('is not bought unasked for a quota that was learned in the middle of a send', async () => {
    const rig = await startRig({ settings: { tier: 'paid' } });
    const chat = await rig.importing(conversation(34, 500));
    rig.server.fail(quotaExceeded(CHAT_MODEL, [{ metric: 'tokens', per: 'minute', limit: 40_000 }], 5));
    await ask(chat, 'Go on');
    assert.deepEqual([rig.summaries().length, rig.last().tokens < 20_000], [0, true]);
  });

  it('is shortened, not lost, when it no longer fits its room', async () => {
    const rig = await startRig();
    const chat = await rig.importing(conversation(50, 300));
    rig.server.set({ reply: () => `## Goal\n${prose(2100)}\n## Decisions\nNone.` });
    const first = await chat.previewCompression({ targetTokens: 12_000 });
    assert.ok(first.summary.tokens > 2000);
    await chat.applyCompression(first);
    rig.server.set({ reply: undefined });
    const preview = await chat.previewCompression({ targetTokens: 8000 });
    assert.ok(preview.summary?.tokens < 2000);
  });

  it('that came late is in the meter and in Show Next Request', async () => {
    let arrive;
    const slow = new Promise((resolve) => (arrive = resolve));
    const rig = await startRig({ server: { window: { [CHAT_MODEL]: 40_000 } } });
    rig.server.set({
      reply: (request) => (isSummary(request) ? ((rig.clock.impatient = true), slow) : 'Ok'),
    });
    const chat = await rig.importing(conversation(100, 300));
    await ask(chat, 'Go on');
    arrive(undefined);
    while (!chat.entries().some(({ through }) => through)) await setImmediate();

    const { body } = await chat.nextRequest(draft('And on'));
    const { tokens } = await meterOf(chat, 'And on');
    await ask(chat, 'And on');
    assert.deepEqual([JSON.parse(JSON.stringify(body)), tokens], [rig.last().body, rig.last().tokens]);
  });

  it('that was prepared still serves after a later message is left out', async () => {
    const rig = await startRig({ server: { window: { [CHAT_MODEL]: 40_000 } } });
    rig.host.background = true;
    const chat = await rig.importing(conversation(48, 300));
    await ask(chat, 'Go on');
    while (!chat.entries().some(({ through }) => through)) await setImmediate();
    await chat.mark(itemsOf(chat, 'question').at(-1).id, 'leftOut');
    while (itemsOf(chat, 'checkpoint').length === 0) await ask(chat, prose(1000));
    assert.equal(rig.summaries().filter(({ text }) => text.includes('Question 3.')).length, 1);
  });

  it('is prepared again after the next checkpoint, although one failed in the background', async () => {
    const rig = await startRig({ server: { window: { [CHAT_MODEL]: 40_000 } } });
    rig.host.background = true;
    const chat = await rig.importing(conversation(48, 300));
    rig.server.fail('overloaded', { model: LITE_MODEL });
    while (itemsOf(chat, 'checkpoint').length === 0) await ask(chat, prose(1000));
    const before = rig.summaries().length;
    while ((await meterOf(chat)).level !== 'warning') await ask(chat, prose(1000));
    await rig.clock.sleep(1000);
    assert.deepEqual([itemsOf(chat, 'checkpoint').length, rig.summaries().length], [1, before + 1]);
  });

  it('is not started in the background once the chat is closed', async () => {
    const rig = await startRig({ server: { window: { [CHAT_MODEL]: 40_000 } } });
    rig.host.background = true;
    const chat = await rig.importing(conversation(48, 300));
    rig.host.instructions = () => setImmediate(undefined);
    await ask(chat, 'Go on');
    await chat.dispose();
    await rig.clock.sleep(1000);
    assert.deepEqual(rig.summaries(), []);
  });
});

describe('Stop', () => {
  for (const method of ['countParts', 'whole', 'index']) {
    it(`ends a send that is waiting for the library’s ${method}`, async () => {
      const rig = await startRig({ server: { window: 20_000 } });
      const chat = await rig.importing(conversation(40, 300));
      rig.leeway.worker[method] = () => (chat.stop(), new Promise(() => {}));
      const sent = await chat.send(draft('Explain', attach(chat, folderOf(sources(1, 50)))));
      assert.deepEqual([sent, chat.activity], [{ kind: 'stopped' }, { kind: 'idle' }]);
    }).timeout(5000);
  }
});
