import assert from 'node:assert/strict';
import { LEAST_REPLY_ROOM } from '../../../src/core/usage/pricing';
import { quotaExceeded } from '../../gemini-server/errors';
import { billOf } from '../../support/server-bill';
import { request } from '../../unit/monitor/fixtures';
import {
  ask,
  CHAT_MODEL,
  closeRigs,
  conversation,
  draft,
  LITE_MODEL,
  meterOf,
  noticesOf,
  prose,
  startRig,
} from './rig';

const DEAR_MODEL = 'gemini-4-neon';

/** Input is a hundred times dearer than it is, so that a thousand tokens cost 15 cents and the tests stay quick. */
const prices = {
  [CHAT_MODEL]: { input: 150, cached: 15, output: 7.5 },
  [DEAR_MODEL]: { input: 300, cached: 15, output: 15 },
  [LITE_MODEL]: { input: 30, cached: 3, output: 2.5 },
};

/** A question that costs about this much on the chat model. */
const costing = (usd: number, seed = 1) => draft(prose(Math.round(usd / 150e-6), seed));

async function start({ spentUsd = 0, server = {}, ...settings }) {
  const rig = await startRig({
    settings: { confirmAboveUsd: 1, dailyCapUsd: 10, prices, ...settings },
    server,
  });
  if (spentUsd) await rig.storage.ledger.append(request({ at: rig.clock.now(), costUsd: spentUsd }));
  rig.consent = 'no';
  return Object.assign(rig, {
    bill: () => billOf(rig.server.requests, prices),
    today: async () => (await rig.restart().ledger.today()).spentUsd,
    booked: async () => (await rig.leeway.ledger.read(0)).filter((record) => record.kind === 'request'),
    answerWith(...consents) {
      rig.host.confirm = async (question) => (rig.asked.push(question), consents.shift() ?? 'no');
    },
  });
}

describe('the spending limits', () => {
  afterEach(closeRigs);

  it('leave an ordinary send unasked and its reply unbounded, and book what the server bills', async () => {
    const rig = await start({});
    await ask(rig.chat, 'Hello');
    assert.deepEqual([rig.asked, rig.last().body.generationConfig?.maxOutputTokens], [[], undefined]);
    assert.ok(Math.abs((await rig.today()) - rig.bill()) < 1e-9);
    assert.equal((await rig.booked()).length, 1);
  });

  for (const [limit, settings, kind] of [
    ['the send’s limit', {}, 'cost'],
    ['the daily cap', { spentUsd: 9, confirmAboveUsd: 100 }, 'dailyCap'],
  ] as const) {
    it(`ask before retries of streams that break off pass ${limit}`, async () => {
      const rig = await start({
        ...settings,
        server: { reply: () => ({ text: prose(200), thinkingTokens: 60_000 }) },
      });
      rig.server.fail('cut', { times: 20 });
      assert.equal((await rig.chat.send(costing(0.4))).kind, 'failed');
      assert.ok(rig.server.requests.length > 0 && rig.bill() <= 1, String(rig.bill()));
      assert.deepEqual(
        rig.asked.map((question) => question.kind),
        [kind],
      );
      assert.match(noticesOf(rig.chat), /Leeway stopped after/);
    });
  }

  it('leave room for every retry of a small send', async () => {
    const rig = await start({ prices: {} });
    rig.server.fail('cut', { times: 3 });
    await ask(rig.chat, 'Hello');
    assert.deepEqual([rig.asked, rig.last().model], [[], CHAT_MODEL]);
  });

  for (const [seconds, least, most] of [
    [0, 0.09, 0.1],
    [120, 0.49, 0.53],
  ]) {
    it(`count a reply that is stopped after ${seconds} seconds by what it may have thought`, async () => {
      const rig = await start({ prices: {} });
      rig.server.set({
        reply() {
          rig.clock.time += seconds * 1000;
          rig.chat.stop();
          return { text: 'Late.', thinkingTokens: seconds * 500 };
        },
      });
      assert.equal((await rig.chat.send(draft('Think'))).kind, 'stopped');
      const usd = await rig.today();
      assert.ok(usd >= least && usd <= most, String(usd));
    });
  }

  it('charge nothing for attempts that were rejected', async () => {
    const rig = await start({});
    rig.server.fail('overloaded', { times: 3 });
    assert.equal((await rig.chat.send(costing(0.6))).kind, 'answered');
    assert.deepEqual(rig.asked, []);
  });

  it('keep runs that start at once within the cap, and let them wait for each other’s unused room', async () => {
    const rig = await start({ spentUsd: 9 });
    const sends = Array.from({ length: 6 }, (_, run) =>
      rig.restart().newChat(rig.host).send(costing(0.2, run)),
    );
    const answered = (await Promise.all(sends)).filter(({ kind }) => kind === 'answered');
    assert.ok(rig.bill() <= 1);
    assert.ok(answered.length >= 3, String(answered.length));
  });

  it('allow what the question stated, for that send alone', async () => {
    const rig = await start({
      dailyCapUsd: 0.5,
      server: { reply: () => ({ text: 'Yes.', thinkingTokens: 65_000 }) },
    });
    rig.answerWith('yes');
    assert.equal((await rig.chat.send(costing(0.57))).kind, 'answered');
    const [{ text, allowsUsd }] = rig.asked;
    assert.match(text, /above your daily cap of \$0\.50\./);
    assert.ok(text.includes(`up to $${allowsUsd.toFixed(2)} in all`) && rig.bill() <= allowsUsd, text);
    assert.equal((await rig.leeway.newChat(rig.host).send(draft('And this?'))).kind, 'refused');
    assert.equal(rig.server.requests.length, 1);
  });

  it('hold the cap in a chat that is not asked about its sends', async () => {
    const rig = await start({ dailyCapUsd: 3 });
    rig.answerWith('always');
    for (const kind of ['answered', 'answered', 'refused'])
      assert.equal(
        (await rig.chat.send(costing(kind === 'refused' ? 1 : 1.1 / (1 + 20 * rig.asked.length)))).kind,
        kind,
      );
    assert.deepEqual(
      rig.asked.map(({ kind }) => kind),
      ['cost', 'dailyCap'],
    );
  });

  it('price a send again if the model is changed while the question is open', async () => {
    const rig = await start({ confirmAboveUsd: 0.1 });
    rig.host.confirm = async (question) => {
      rig.settings.model = DEAR_MODEL;
      return rig.asked.push(question) === 1 ? 'yes' : 'no';
    };
    assert.equal((await rig.chat.send(costing(0.17))).kind, 'refused');
    assert.ok(rig.asked[1].costUsd > 1.9 * rig.asked[0].costUsd);
    assert.equal(rig.server.requests.length, 0);
  });

  it('price a dearer fallback, and hold it to both limits', async () => {
    const rig = await start({ spentUsd: 9.3, confirmAboveUsd: 0.7, fallbackModels: [DEAR_MODEL] });
    rig.server.fail('dailyQuota', { model: CHAT_MODEL });
    assert.equal((await rig.chat.send(costing(0.4))).kind, 'failed');
    assert.equal(rig.asked.length, 1);
    assert.match(
      rig.asked[0].text,
      /costs more\. This would cost about \$0\.[89]\d, above the \$0\.70.*daily cap of \$10\.00/,
    );
    assert.equal(rig.bill(), 0);
  });

  it('stay on after a free-tier quota error, since billing may have been enabled', async () => {
    const rig = await start({});
    rig.server.fail('rateLimit');
    await ask(rig.chat, 'Hello');
    assert.equal((await rig.chat.send(costing(2))).kind, 'refused');
    assert.ok(Math.abs((await rig.today()) - rig.bill()) < 1e-9);
  });

  it('hold a model with no price to the dearest known one', async () => {
    const rig = await start({ model: 'gemini-9', confirmAboveUsd: 0.3, server: { models: ['gemini-9'] } });
    assert.equal((await rig.chat.send(draft(prose(40_000)))).kind, 'refused');
    assert.match(rig.asked[0].detail, /gemini-9 has no known price/);
    await ask(rig.chat, 'Hello');
    assert.ok(rig.last().body.generationConfig.maxOutputTokens <= 0.3 / 20e-6);
    const [{ costUsd, assumedPrice }] = await rig.booked();
    assert.ok(costUsd! > 0 && assumedPrice);
  });

  it('bound thinking by what is left, say so, and ask when that is too little for an ordinary reply', async () => {
    const rig = await start({
      spentUsd: 9.9,
      prices: {},
      server: { reply: () => ({ text: 'Yes.', thinkingTokens: 60_000 }) },
    });
    assert.equal((await rig.chat.send(draft('Think hard'))).kind, 'failed');
    assert.ok(billOf(rig.server.requests) <= 0.1);
    assert.ok(rig.last().body.generationConfig.maxOutputTokens >= LEAST_REPLY_ROOM);
    assert.match(noticesOf(rig.chat), /spending limits/);
    assert.deepEqual(rig.asked, []);
    assert.equal((await rig.chat.send(draft('Go on'))).kind, 'refused');
    assert.equal(rig.asked[0].kind, 'dailyCap');
  });

  it('ask for the longest reply when the server refuses to bound it', async () => {
    const rig = await start({ spentUsd: 9.8, prices: {}, fallbackModels: [] });
    rig.server.fail({ status: 400, body: 'Unknown name "maxOutputTokens": Cannot find field.' });
    assert.equal((await rig.chat.send(draft('Hello'))).kind, 'failed');
    assert.deepEqual([rig.asked[0].kind, rig.server.requests.length], ['dailyCap', 1]);
  });

  it('end tool steps within what was accepted, with an answer', async () => {
    const rig = await start({
      confirmAboveUsd: 0.1,
      maxContextTokens: 4000,
      compression: { strategy: 'recent-first', preserveRecent: 2, summaryRatio: 0.2 },
    });
    rig.server.set({
      reply: ({ body }) =>
        body.tools && body.toolConfig?.functionCallingConfig?.mode !== 'NONE'
          ? { calls: [{ name: 'search', args: { query: 'river' } }] }
          : 'Found.',
    });
    rig.answerWith('yes');
    await ask(await rig.importing(conversation(30, 200)), 'What was said about the river?');
    assert.ok(rig.server.requests.length > 1 && rig.bill() <= rig.asked[0].allowsUsd);
    assert.equal(rig.asked.length, 1);
  });

  describe('before the tier is known', () => {
    it('say that a cost is assumed, and take one answer for the free tier, in every process', async () => {
      const rig = await start({});
      await rig.chat.send(costing(0.17));
      rig.answerWith('free');
      assert.equal((await rig.chat.send(costing(2))).kind, 'answered');
      assert.match(rig.asked[0].detail, /assume that you pay/);
      assert.equal((await rig.restart().newChat(rig.host).send(costing(2))).kind, 'answered');
      assert.deepEqual([rig.asked.length, await rig.today()], [1, 0]);
      assert.deepEqual(
        (await rig.booked()).map(({ costUsd }) => costUsd),
        [0, 0, 0],
      );
      assert.equal((await meterOf(rig.chat)).spentUsd, 0);

      await rig.leeway.forgetLimits();
      assert.equal((await rig.chat.send(costing(2))).kind, 'refused');
    });

    it('correct the assumed costs, and no others, when the server names the free tier, yet go on counting them', async () => {
      const rig = await start({ spentUsd: 2, fallbackModels: [] });
      await rig.chat.send(costing(0.17));
      rig.server.fail('dailyQuota');
      await rig.chat.send(draft('Again'));
      assert.ok(Math.abs((await rig.today()) - 2 - rig.bill()) < 1e-9);
      assert.deepEqual(
        (await rig.booked()).map(({ costUsd }) => costUsd),
        [2, 0, undefined],
      );
    });

    it('believe a paid quota over a setting that says free', async () => {
      const rig = await start({ tier: 'free' });
      rig.server.fail(
        quotaExceeded(CHAT_MODEL, [{ metric: 'requests', per: 'minute', limit: 1000 }], 1, 'paid'),
      );
      await ask(rig.chat, 'Hello');
      assert.equal((await rig.chat.send(costing(2))).kind, 'refused');
    });
  });

  it('ask before a request that cannot be booked', async () => {
    const rig = await start({});
    rig.storage.ledger.append = () => Promise.reject(new Error('The disk is full.'));
    await rig.chat.send(draft('Hello'));
    assert.match(rig.asked[0].text, /cannot be held to your daily cap\. The disk is full\./);
    assert.equal(rig.server.requests.length, 0);
    rig.consent = 'yes';
    await ask(rig.chat, 'Hello');
  });

  describe('when a clock that was two hours fast is put right', () => {
    const HOURS = 7_200_000;

    it('still count what was spent, even across midnight', async () => {
      const rig = await start({});
      rig.clock.time = new Date(rig.clock.time).setHours(23, 0) + HOURS;
      await rig.chat.send(costing(0.5));
      rig.clock.time -= HOURS;
      assert.ok((await rig.today()) >= 0.5);
    });

    it('wait no longer than the server asked', async () => {
      const rig = await start({ server: { requestsPerMinute: 100 } });
      rig.server.fail('rateLimit');
      await ask(rig.chat, 'Hello');
      const now = (rig.clock.time -= HOURS);
      await ask(rig.restart().newChat(rig.host), 'Hello again');
      assert.ok(rig.clock.time - now <= 61_000, String(rig.clock.time - now));
    });
  });
});
