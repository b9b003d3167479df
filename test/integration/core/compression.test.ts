import assert from 'node:assert/strict';
import { setImmediate } from 'node:timers/promises';
import { compressionStatisticsOf } from '../../../src/core/monitor/compressions';
import { STRATEGIES } from '../../../src/core/types/settings';
import {
  CHAT_MODEL,
  LITE_MODEL,
  ask,
  closeRigs,
  conversation,
  draft,
  itemsOf,
  meterOf,
  noticesOf,
  prose,
  startRig,
} from './rig';

afterEach(closeRigs);

const using = (strategy) => ({ compression: { strategy, preserveRecent: 4, summaryRatio: 0.2 } });
const summarising = (script) => (request) =>
  request.system.startsWith('You summarise') ? script(request) : undefined;
const hasSummary = (request) => request.text.includes('[Summary of the earlier conversation]');
const nextBody = async (chat) => (await chat.nextRequest(draft('Next'))).body;

async function until(condition) {
  while (!condition()) await setImmediate();
}

describe('compression', () => {
  it('previews no more as going than the request holds', async () => {
    const rig = await startRig();
    const contents = conversation(6, 100);
    contents[9].parts[0].text += prose(4000);
    const chat = await rig.importing(contents);
    const preview = (targetTokens) => chat.previewCompression({ strategy: 'recent-first', targetTokens });
    await chat.applyCompression(await preview(2500));
    const { report, dropped, kept } = await preview(450);
    assert.ok(dropped.tokens > 0);
    assert.ok(dropped.tokens <= report.before.tokens, `${dropped.tokens} of ${report.before.tokens}`);
    assert.ok(kept.tokens <= report.after.tokens);
  });

  for (const strategy of STRATEGIES) {
    it(`${strategy} fits one and a half windows, in requests that all fit`, async () => {
      const rig = await startRig({ settings: using(strategy), server: { window: 40_000 } });
      const contents = conversation(100, 300);
      contents[41].parts[0].text += '\nThe staging database is called heliotrope.';
      const chat = await rig.importing(contents);
      await ask(chat, 'What is the staging database called?');

      rig.assertNoRejection();
      const summarises = !['recent-first', 'relevance'].includes(strategy);
      assert.equal(hasSummary(rig.last()), summarises);
      assert.equal(rig.last().text.includes('heliotrope'), ['auto', 'relevance'].includes(strategy));
      assert.ok(rig.summaries().every(({ model }) => model === LITE_MODEL));
      assert.equal(
        rig.summaries().filter(({ text }) => text.includes('heliotrope')).length,
        Number(summarises),
      );
      const [{ report }] = itemsOf(chat, 'checkpoint');
      assert.deepEqual(
        [report.strategy, report.before.messages, report.costUsd > 0],
        [strategy, 201, summarises],
      );
      assert.ok(report.after.tokens <= 16_000 && report.ratio < 0.3);
    });
  }

  const unusable = {
    'longer than its input': ({ text }) => `## Goal\n## Decisions\n${text}${text}`,
    'longer than its room': () => `## Goal\n## Decisions\n${prose(5000)}`,
    'cut off': () => ({ text: '## Goal\nA goal.\n## Decisions\nBAD', finishReason: 'MAX_TOKENS' }),
    'only thoughts': () => ({ text: '', thoughts: 'BAD', thinkingTokens: 50, finishReason: 'MAX_TOKENS' }),
    'a refusal': () => 'I’m sorry, but I cannot help with that BAD request.',
    'cut short by the network': () => ({
      text: '## Goal\nBAD goal, and more words to stream.',
      fault: 'cut',
    }),
  };
  for (const [what, script] of Object.entries(unusable)) {
    it(`fits at 101% with the goal kept, and without a summary that is ${what}`, async () => {
      const rig = await startRig({
        server: { window: { [CHAT_MODEL]: 40_000 }, reply: summarising(script) },
      });
      const chat = await rig.importing(conversation(67, 300));
      await ask(chat, 'Go on');
      assert.deepEqual(
        [rig.summaries().length, rig.questions().length, hasSummary(rig.last())],
        [1, 1, false],
      );
      assert.match(rig.last().text, /^Question 0\./);
      assert.match(noticesOf(chat), /without a new summary/);
    });
  }

  it('answers at once when the summariser fails and the history still fits', async () => {
    const rig = await startRig({ server: { window: 40_000 } });
    rig.server.fail('overloaded', { times: Infinity, model: LITE_MODEL });
    const chat = await rig.importing(conversation(54, 300));
    const started = rig.clock.now();
    await ask(chat, 'Go on');
    assert.deepEqual([rig.clock.now() - started, rig.summaries().length > 0], [0, true]);
  });

  it('waits ten seconds for a summary, goes without it, and takes it in once it is there', async () => {
    const { promise: slow, resolve } = withResolvers();
    const rig = await startRig({ server: { window: { [CHAT_MODEL]: 40_000 } } });
    rig.server.set({ reply: summarising(() => ((rig.clock.impatient = true), slow)) });
    const chat = await rig.importing(conversation(100, 300));
    const started = rig.clock.now();
    await ask(chat, 'Go on');
    assert.deepEqual([rig.clock.now() - started, hasSummary(rig.last())], [10_000, false]);

    resolve(undefined);
    await until(() => chat.entries().some(({ through }) => through));
    await ask(chat, 'And on');
    assert.deepEqual([hasSummary(rig.last()), rig.summaries().length], [true, 1]);
  });

  it('prepares the summary from the warning level on, and pays for it once', async () => {
    const rig = await startRig({ server: { window: { [CHAT_MODEL]: 40_000 } } });
    rig.host.background = true;
    const chat = await rig.importing(conversation(48, 300));
    await ask(chat, 'Go on');
    await until(() => chat.entries().some(({ through }) => through));
    assert.deepEqual(itemsOf(chat, 'checkpoint'), []);

    const reopened = await rig.restart().openChat(chat.id, rig.host);
    while (itemsOf(reopened, 'checkpoint').length === 0) await ask(reopened, prose(1000));
    assert.deepEqual([hasSummary(rig.last()), rig.summaries().length], [true, 1]);
    assert.ok(itemsOf(reopened, 'checkpoint')[0].report.costUsd > 0);
  });

  it('splits its summaries again when the server enforces less than it advertised', async () => {
    const rig = await startRig({
      server: { window: { [CHAT_MODEL]: 40_000 }, enforcedWindow: { [LITE_MODEL]: 20_000 } },
    });
    await ask(await rig.importing(conversation(100, 300)), 'Go on');
    assert.deepEqual([rig.rejections().length, hasSummary(rig.last())], [1, true]);
  });

  it('leaves a small free quota to the questions', async () => {
    const rig = await startRig({ settings: { tier: 'free' }, server: { window: 20_000 } });
    const chat = await rig.importing(conversation(200, 300));
    await ask(chat, 'Go on');
    assert.deepEqual(rig.summaries(), []);
    assert.match(noticesOf(chat), /too much of the daily quota/);
  });

  it('stubs old tool output before it drops or summarises anything', async () => {
    const rig = await startRig({ server: { window: 40_000 } });
    const turns = Array.from({ length: 12 }, (_, turn) => [
      { role: 'user', parts: [{ text: `Question ${turn}.` }] },
      {
        role: 'model',
        parts: ['a', 'b'].map((id) => ({ functionCall: { id, name: 'open', args: { turn } } })),
      },
      {
        role: 'user',
        parts: ['a', 'b'].map((id) => ({
          functionResponse: { id, name: 'open', response: { body: prose(2000) } },
        })),
      },
      { role: 'model', parts: [{ text: `Answer ${turn}.` }] },
    ]);
    await ask(await rig.importing(turns.flat()), 'Go on');
    rig.assertNoRejection();
    assert.deepEqual([rig.summaries().length, rig.last().text.match(/Answer \d+\./g).length], [0, 12]);
    assert.equal(JSON.stringify(rig.last().body).match(/functionResponse/g).length, 24);
  });
});

describe('compression on demand', () => {
  async function compressed(options = {}) {
    const rig = await startRig({ server: { window: 200_000 } });
    const contents = conversation(100, 300);
    contents[41].parts[0].text += '\nThe migration renames the ledger table.';
    const chat = await rig.importing(contents);
    const before = await nextBody(chat);
    const preview = await chat.previewCompression({ targetTokens: 12_000, ...options });
    assert.deepEqual(await nextBody(chat), before);
    await chat.applyCompression(preview);
    return { rig, chat, before, preview };
  }

  it('previews what stays, is summarised and goes, and then does just that', async () => {
    const { chat, preview } = await compressed();
    const { kept, shortened, summarised, dropped } = preview;
    assert.equal(kept.messages + shortened.messages + summarised.messages + dropped.messages, 200);
    assert.ok(preview.summarised.messages > 150 && preview.report.after.tokens <= 12_000);
    assert.equal((await meterOf(chat)).tokens, preview.report.after.tokens);
    assert.equal(
      chat.items().filter(({ standing }) => standing === 'compressed').length,
      200 - kept.messages - shortened.messages,
    );
  });

  it('counts as saved only what the server was spared, although passages are recalled', async () => {
    const question = 'What was said of the river, the garden and the ledger table?';
    const { rig, chat, before } = await compressed();
    await ask(chat, question);
    const sent = rig.last().tokens;
    const records = await rig.leeway.ledger.read(0);
    assert.ok(records.find(({ kind }) => kind === 'turn').recalledTokens > 1000);
    await ask(await rig.importing(before.contents.slice(0, -1)), question);
    const { saved, summaries } = compressionStatisticsOf(records, 0, () => undefined);
    const spared = rig.last().tokens - sent - (summaries.input + summaries.output + summaries.thinking);
    assert.ok(Math.abs(saved.tokens - spared) < 200, `${saved.tokens} against ${spared}`);
  });

  it('previews as shortened the very messages that are then cut', async () => {
    const rig = await startRig();
    const chat = await rig.importing(conversation(6, 2000));
    const preview = await chat.previewCompression({ strategy: 'recent-first', targetTokens: 4000 });
    await chat.applyCompression(preview);
    await ask(chat, 'Go on');
    assert.equal(rig.last().text.match(/characters left out/g).length, preview.shortened.messages);
  });

  it('previews only what is still in the request, the second time', async () => {
    const { chat, preview: first } = await compressed();
    const { kept, shortened, summarised, dropped } = await chat.previewCompression({ targetTokens: 4000 });
    assert.equal(
      kept.messages + shortened.messages + summarised.messages + dropped.messages,
      first.kept.messages + first.shortened.messages,
    );
  });

  it('favours a focus, in the summary and in what stays', async () => {
    const { rig, chat } = await compressed({ focus: 'keep the migration details' });
    assert.match(rig.summaries()[0].system, /keep the migration details/);
    assert.match(JSON.stringify(await nextBody(chat)), /renames the ledger table/);
  });

  it('sends an edited summary, and merges later spans into it', async () => {
    const { rig, chat } = await compressed();
    const [{ id }] = itemsOf(chat, 'checkpoint');
    await chat.editSummary(id, 'We chose tangerine.');
    await ask(chat, prose(9000));
    assert.match(rig.last().text, /We chose tangerine\./);
    await chat.applyCompression(await chat.previewCompression({ targetTokens: 3000 }));
    assert.match(rig.summaries().at(-1).text, /<summary>\nWe chose tangerine\./);
    assert.deepEqual(
      itemsOf(chat, 'checkpoint').map(({ state }) => state),
      ['superseded', 'active'],
    );
    await assert.rejects(chat.editSummary(id, 'Late'), /latest compression/);
    await chat.undoCompression();
    await chat.undoCompression();
    assert.equal(itemsOf(chat, 'checkpoint')[0].summary, 'We chose tangerine.');
  });

  it('is undone with later turns kept, and is not paid for again', async () => {
    const { rig, chat, before } = await compressed();
    assert.equal(await chat.undoCompression(), true);
    assert.deepEqual(await nextBody(chat), before);
    await chat.applyCompression(await chat.previewCompression({ targetTokens: 12_000 }));
    assert.equal(rig.summaries().length, 1);

    await ask(chat, 'A later turn');
    await chat.undoCompression();
    assert.equal((await nextBody(chat)).contents.length, 203);
    assert.equal(await chat.undoCompression(), false);
  });

  it('is redone as it was, edited summary included, until another is made', async () => {
    const { rig, chat } = await compressed();
    await chat.editSummary(itemsOf(chat, 'checkpoint')[0].id, 'We chose tangerine.');
    const before = await nextBody(chat);
    await chat.undoCompression();
    assert.equal(itemsOf(chat, 'checkpoint')[0].canRedo, true);
    assert.deepEqual([await chat.redoCompression(), await chat.redoCompression()], [true, false]);
    assert.deepEqual(await nextBody(chat), before);
    assert.equal((await rig.leeway.ledger.read(0)).filter(({ kind }) => kind === 'redo').length, 1);
    await chat.undoCompression();
    await chat.applyCompression(await chat.previewCompression({ targetTokens: 12_000 }));
    assert.equal(await chat.redoCompression(), false);
  });

  it('summarises no message twice, however often it is undone and done again', async () => {
    const { rig, chat } = await compressed();
    for (const targetTokens of [5000, 3000]) {
      for (let turn = 0; turn < 5; turn++) await ask(chat, `Topic ${targetTokens + turn}. ${prose(1500)}`);
      await chat.applyCompression(await chat.previewCompression({ targetTokens }));
    }
    while (await chat.undoCompression());
    await ask(chat, 'One more');
    await chat.applyCompression(await chat.previewCompression({ targetTokens: 12_000 }));
    const summarised = rig.summaries().flatMap(({ text }) => text.match(/User: (Topic|Question) \d+/g) ?? []);
    assert.ok(summarised.length > 100 && new Set(summarised).size === summarised.length);
  });

  it('after an Undo, waits until the budget would be exceeded', async () => {
    const rig = await startRig({ server: { window: 40_000 } });
    const chat = await rig.importing(conversation(54, 300));
    await ask(chat, 'One');
    await chat.undoCompression();
    await ask(chat, 'Two');
    assert.ok(rig.last().tokens > 32_000);
    await ask(chat, prose(8000));
    assert.deepEqual(
      itemsOf(chat, 'checkpoint').map(({ state }) => state),
      ['undone', 'active'],
    );
    rig.assertNoRejection();
  });

  it('refuses a stale preview, a senseless target and an empty chat', async () => {
    const { rig, chat } = await compressed();
    const preview = await chat.previewCompression({ strategy: 'recent-first' });
    await ask(chat, 'Meanwhile');
    await assert.rejects(chat.applyCompression(preview), /has changed/);
    await assert.rejects(chat.previewCompression({ targetTokens: -1 }), /positive/);
    assert.equal(await rig.chat.previewCompression({}), undefined);
  });

  it('can be stopped while it summarises', async () => {
    const rig = await startRig();
    const chat = await rig.importing(conversation(50, 300));
    rig.server.set({ reply: () => (chat.stop(), new Promise(() => {})) });
    assert.equal(await chat.previewCompression({}), undefined);
    assert.equal(chat.activity.kind, 'idle');
  });
});

function withResolvers() {
  let resolve;
  return { promise: new Promise((given) => (resolve = given)), resolve };
}

describe('the tokens that compression has saved', () => {
  it('count in a fork that inherits it, and not on a branch from before it', async () => {
    const rig = await startRig();
    const chat = await rig.importing(conversation(10, 400));
    const saved = () => compressionStatisticsOf(rig.storage.records, 0, () => undefined).saved.tokens;
    const preview = await chat.previewCompression({ strategy: 'recent-first', targetTokens: 3000 });
    await chat.applyCompression(preview);
    await ask(chat, 'Thanks');
    const once = saved();
    assert.ok(once > 3000);
    await ask(await rig.leeway.forkChat(chat, itemsOf(chat, 'answer').at(-1).id, rig.host), 'Thanks');
    assert.equal(saved(), 2 * once);
    await chat.regenerate(itemsOf(chat, 'answer')[8].id);
    assert.equal(saved(), 2 * once);
  });
});
