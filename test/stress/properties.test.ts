import assert from 'node:assert/strict';
import fc from 'fast-check';
import { STRATEGIES } from '../../src/core/types/settings';
import { folderOf } from '../unit/files/fixtures';
import {
  CHAT_MODEL,
  LITE_MODEL,
  attach,
  closeRigs,
  draft,
  itemsOf,
  prose,
  sources,
  startRig,
} from '../integration/core/rig';

afterEach(closeRigs);

const size = fc.oneof({ weight: 6, arbitrary: fc.nat(300) }, { weight: 1, arbitrary: fc.nat(12_000) });
const role = fc.constantFrom('user', 'model');
const text = fc.oneof(
  fc.tuple(size, fc.nat()).map(([tokens, seed]) => prose(tokens, seed)),
  fc.string({ unit: 'grapheme', maxLength: 200 }),
);
const calls = (outputs) => ({
  role: 'model',
  parts: outputs.map((_, id) => ({
    functionCall: { id: `c${id}`, name: 'open', args: {} },
    thoughtSignature: 'stale',
  })),
});
const results = (outputs) => ({
  role: 'user',
  parts: outputs.map((output, id) => ({
    functionResponse: { id: `c${id}`, name: 'open', response: { output } },
  })),
});
const outputs = fc.array(text, { minLength: 1, maxLength: 3 });

/** Messages in any order of roles, with whole tool steps and with halves of them. */
const transcript = fc
  .array(
    fc.oneof(
      { weight: 8, arbitrary: fc.tuple(role, text).map(([role, text]) => [{ role, parts: [{ text }] }]) },
      { weight: 2, arbitrary: outputs.map((given) => [calls(given), results(given)]) },
      { weight: 1, arbitrary: outputs.map((given) => [calls(given)]) },
      { weight: 1, arbitrary: outputs.map((given) => [results(given)]) },
    ),
    { minLength: 1, maxLength: 40, size: 'max' },
  )
  .map((steps) => steps.flat());

const compression = fc.record({
  strategy: fc.constantFrom(...STRATEGIES),
  preserveRecent: fc.nat(12),
  summaryRatio: fc.constantFrom(0.05, 0.2, 0.5),
});

const RUNS = {
  seed: Number(process.env.LEEWAY_TEST_SEED ?? 7),
  numRuns: Number(process.env.LEEWAY_TEST_RUNS ?? 150),
};

describe('any transcript, budget and strategy', () => {
  it('gives views that fit, are valid, and hold the question and the pins', async () => {
    const rig = await startRig();
    const folders = [undefined, undefined, folderOf(sources(3, 300)), folderOf(sources(30, 800))];
    const budgets = fc.integer({ min: 1500, max: 30_000 });
    const questions = fc.array(size, { minLength: 1, maxLength: 3 });
    await fc.assert(
      fc.asyncProperty(
        transcript,
        budgets,
        compression,
        questions,
        fc.nat(),
        fc.constantFrom(...folders),
        async (contents, budget, options, asked, pin, folder) => {
          Object.assign(rig.settings, { maxContextTokens: budget, compression: options });
          rig.server.set({ enforcedWindow: budget });
          rig.server.requests.length = rig.server.log.length = 0;
          const chat = await rig.importing(contents);
          const pinnable = chat.items().filter(({ text, tokens }) => text && tokens < budget / 5);
          const pinned = pinnable[pin % pinnable.length];
          if (pinned) await chat.mark(pinned.id, 'pinned');

          for (const [turn, tokens] of asked.entries()) {
            const question = `Start ${turn}. ${prose(tokens, turn)} End ${turn}?`;
            const attachments = folder && turn === 0 ? [attach(chat, folder)] : [];
            assert.deepEqual(await chat.send(draft(question, ...attachments)), { kind: 'answered' });
            rig.assertNoRejection();
            const { text: sent } = rig.last();
            assert.ok(sent.includes(`Start ${turn}.`) && sent.endsWith(`End ${turn}?`));
            if (tokens < budget * 0.4) assert.ok(sent.endsWith(question));
            if (pinned) assert.ok(sent.includes(pinned.text));
          }
          await chat.dispose();
        },
      ),
      RUNS,
    );
  }).timeout(600_000);

  it('has its previous view restored by Undo', async () => {
    const rig = await startRig();
    const view = async (chat) => (await chat.nextRequest(draft('river'))).body;
    let undone = 0;
    await fc.assert(
      fc.asyncProperty(
        transcript,
        compression,
        fc.array(fc.integer({ min: 500, max: 20_000 }), { minLength: 1, maxLength: 3 }),
        async (contents, options, targets) => {
          rig.settings.compression = options;
          const chat = await rig.importing(contents);
          const views = [];
          for (const targetTokens of targets) {
            const before = await view(chat);
            const preview = await chat.previewCompression({ targetTokens });
            if (!preview) continue;
            assert.ok(preview.report.after.tokens <= targetTokens);
            await chat.applyCompression(preview);
            views.push(before);
          }
          for (const before of views.reverse()) {
            undone += Number(await chat.undoCompression());
            assert.deepEqual(await view(chat), before);
          }
        },
      ),
      { ...RUNS, numRuns: RUNS.numRuns / 3 },
    );
    assert.ok(undone > 10);
  }).timeout(600_000);
});

describe('any course of a chat', () => {
  const budget = fc.oneof(fc.constantFrom(1000, 3000, 8000), fc.integer({ min: 1000, max: 30_000 }));
  const sending = fc.record({
    act: fc.constantFrom('send', 'send', 'send', 'edit', 'regenerate'),
    tokens: size,
    folder: fc.nat(5),
    mode: fc.constantFrom(undefined, undefined, 'whole', 'focus', 'everything'),
    fault: fc.constantFrom(undefined, undefined, undefined, 'overloaded', 'dailyQuota', 'badHistory', 'cut'),
    thinking: fc.array(size, { maxLength: 3 }),
  });
  const steering = fc.record({
    act: fc.constantFrom('pinned', 'leftOut', 'pinFiles', 'compress', 'undo', 'cap', 'enforce', 'restart'),
    at: fc.nat(),
    budget,
  });
  const course = fc.array(fc.oneof(sending, steering), { minLength: 4, maxLength: 14, size: 'max' });

  it('sends only valid requests within the budget, with the question and the pins, or names the pins', async () => {
    const folders = [folderOf(sources(2, 150)), folderOf(sources(8, 800))];
    const outcomes = { answered: 0, failed: 0 };
    await fc.assert(
      fc.asyncProperty(transcript, budget, compression, course, async (contents, cap, options, acts) => {
        const rig = await startRig({
          settings: { maxContextTokens: cap, compression: options },
          server: { window: { [LITE_MODEL]: 6000 } },
        });
        let chat = await rig.importing(contents);
        for (const [turn, step] of acts.entries()) {
          if (!('thinking' in step)) {
            chat = await steer(rig, chat, step);
            continue;
          }
          const question = `Start ${turn}. ${prose(step.tokens, turn)} End ${turn}?`;
          const attachments =
            step.folder < 2 ? [attach(chat, folders[step.folder], { mode: step.mode })] : [];
          const result = await sendWith(rig, chat, draft(question, ...attachments), step);
          outcomes[result.kind]++;

          for (const { tokens, status, error } of rig.server.requests) {
            assert.ok(tokens <= rig.settings.maxContextTokens || status >= 400, `${tokens} tokens`);
            if (status === 400 && step.fault !== 'badHistory') assert.match(error, /token count/);
          }
          assert.ok(rig.rejections().length <= 3, JSON.stringify(rig.rejections().map(({ error }) => error)));
          if (result.kind !== 'answered') {
            // A part of a complete reading has no history to repair.
            assert.match(
              result.notice.text,
              step.fault === 'badHistory'
                ? /The pinned items take|history/
                : /The pinned items take|daily quota/,
            );
            continue;
          }
          const { text: sent } = rig.last();
          assert.ok(sent.includes(itemsOf(chat, 'question').at(-1).text.trim().slice(0, 8)));
          for (const { mark, text } of chat.items()) if (mark === 'pinned') assert.ok(sent.includes(text));
        }
        await chat.dispose();
        await closeRigs();
      }),
      { ...RUNS, numRuns: RUNS.numRuns / 3 },
    );
    assert.ok(outcomes.answered > 4 * outcomes.failed);
  }).timeout(600_000);

  async function steer(rig, chat, { act, at, budget }) {
    const said = chat
      .items()
      .filter(({ text, tokens, finish }) => text && tokens < 400 && finish !== 'interrupted');
    const files = itemsOf(chat, 'question').flatMap(({ attachments }) => attachments);
    if ((act === 'pinned' || act === 'leftOut') && said.length > 0)
      await chat.mark(said[at % said.length].id, act);
    if (act === 'pinFiles' && files.length > 0) await chat.mark(files[at % files.length].id, 'pinned');
    if (act === 'undo') await chat.undoCompression();
    if (act === 'cap') rig.settings.maxContextTokens = budget;
    if (act === 'enforce') rig.server.set({ enforcedWindow: { [CHAT_MODEL]: Math.max(budget, 2000) } });
    const preview = act === 'compress' && (await chat.previewCompression({}));
    if (preview) await chat.applyCompression(preview);
    return act === 'restart' ? rig.restart().openChat(chat.id, rig.host) : chat;
  }

  /** The model calls a tool once for each amount of `thinking`, as long as it may. */
  function sendWith(rig, chat, message, { act, fault, thinking }) {
    const steps = [...thinking];
    const calls = [{ name: 'search', args: { query: 'river feature1' } }];
    rig.server.clearFaults();
    rig.server.requests.length = rig.server.log.length = 0;
    if (fault) rig.server.fail(fault, { model: CHAT_MODEL });
    rig.server.set({
      reply({ body, system }) {
        if (system.startsWith('You summarise')) return undefined;
        const mayCall = body.tools && !body.toolConfig && steps.length > 0;
        return mayCall
          ? { text: '', calls, thinkingTokens: steps.shift() }
          : { text: ['An', ' answer', ' here.'] };
      },
    });
    const last = itemsOf(chat, 'question').findLast(({ text }) => text.startsWith('Start'));
    if (!last || act === 'send') return chat.send(message);
    return act === 'edit' ? chat.send(message, { replace: last.id }) : chat.regenerate(last.id);
  }
});
