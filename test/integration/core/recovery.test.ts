import assert from 'node:assert/strict';
import { overflow, quotaExceeded } from '../../gemini-server';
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

const MINUTE = 60_000;
const models = (rig) => rig.server.requests.map(({ model }) => model);
const sizes = (rig) => rig.questions().map(({ tokens }) => tokens);

describe('recovery from an overflow', () => {
  it('refits to 80% of a limit that the server enforces, and forgets it with nothing lost', async () => {
    const rig = await startRig({ server: { enforcedWindow: { [CHAT_MODEL]: 65_536 } } });
    const chat = await rig.importing(conversation(100, 500));
    await ask(chat, 'Go on');
    assert.deepEqual(models(rig), [CHAT_MODEL, CHAT_MODEL]);
    assert.ok(sizes(rig)[1] <= 0.8 * 65_536 && sizes(rig)[1] > 0.65 * 65_536, String(sizes(rig)));
    assert.match(
      noticesOf(chat),
      /Tokens used: 10\d,\d{3} \/ 65,536 \(15\d%\).*retrying[^]*come back when there is room/,
    );
    const { budget, tokens } = await meterOf(chat);
    assert.deepEqual([budget.bound, budget.tokens, tokens < 65_536], ['enforced', 65_536, true]);

    await ask(chat, 'Again');
    assert.ok(rig.last().sharedPrefix > 40_000);
    await ask(await rig.restart().openChat(chat.id, rig.host), 'From another process');
    assert.equal(rig.rejections().length, 1);

    rig.server.set({ enforcedWindow: undefined });
    rig.clock.time += 11 * MINUTE;
    await ask(chat, 'Later');
    assert.equal(rig.last().text.match(/Answer \d+\./g).length, 100);
    assert.deepEqual(itemsOf(chat, 'checkpoint'), []);
    assert.ok(rig.storage.records.some(({ how }) => how === 'recovered'));
  });

  it('returns a whole attachment once a stray limit has lapsed', async () => {
    const rig = await startRig();
    rig.server.fail('overflow');
    await ask(rig.chat, 'Explain', attach(rig.chat, folderOf(sources(40, 1000))));
    assert.ok(rig.last().tokens < 17_000);
    rig.clock.time += 11 * MINUTE;
    await ask(rig.chat, 'Again');
    assert.equal(rig.last().text.match(/function feature\d+/g).length, 40);
  });

  it('speaks of the rest only after saying what was sent', async () => {
    const rig = await startRig();
    rig.server.fail('overflow');
    await ask(rig.chat, '왜 느린가요?', attach(rig.chat, folderOf(sources(40, 1000))));
    assert.match(noticesOf(rig.chat), /^Input is too long to process[^]*sending only an overview/);
    assert.doesNotMatch(noticesOf(rig.chat), /read the rest/);
  });

  it('gives the server’s own figures, and halves a request that we believed to fit', async () => {
    const rig = await startRig();
    const chat = await rig.importing(conversation(100, 500));
    rig.server.fail(overflow(5_911_388, 1_048_576));
    await ask(chat, 'Go on');
    assert.ok(
      noticesOf(chat).startsWith('Input is too long to process. Tokens used: 5,911,388 / 1,048,576 (564%)'),
    );
    assert.ok(sizes(rig)[1] <= sizes(rig)[0] / 2);
  });

  it('halves each time with no numbers, and gives up after five retries', async () => {
    const rig = await startRig();
    const chat = await rig.importing(conversation(100, 500));
    rig.server.fail('overflowWithoutNumbers', { times: Infinity });
    assert.match((await chat.send(draft('Go on'))).notice.detail, /retried 5 times/);
    assert.ok(
      sizes(rig).every((size, at, all) => at === 0 || size <= all[at - 1] / 2),
      String(sizes(rig)),
    );
    assert.equal(rig.logged.filter((line) => /chat request to .*: overflow/.test(line)).length, 6);
  });

  it('does not resend a request that cannot be made smaller', async () => {
    const rig = await startRig();
    rig.server.fail('overflowWithoutNumbers');
    assert.equal((await rig.chat.send(draft('Hi'))).kind, 'failed');
    assert.equal(rig.server.requests.length, 1);
  });

  it('switches to a configured model with a larger window', async () => {
    const rig = await startRig({
      server: { window: { [CHAT_MODEL]: 50_000 }, enforcedWindow: { [CHAT_MODEL]: 20_000 } },
    });
    const chat = await rig.importing(conversation(30, 500));
    await ask(chat, 'Go on');
    assert.deepEqual([models(rig), sizes(rig)[1]], [[CHAT_MODEL, LITE_MODEL], sizes(rig)[0]]);
    assert.match(noticesOf(chat), new RegExp(`switching to ${LITE_MODEL} and retrying`));
  });

  it('compresses once, waits out a minute of rate limits, and goes on', async () => {
    const rig = await startRig();
    const chat = await rig.importing(conversation(100, 500));
    rig.server.fail('overflow');
    rig.server.fail('bare429', { times: Infinity });
    const started = rig.clock.now();
    chat.subscribe(({ activity }) => activity?.until > started + MINUTE && rig.server.clearFaults());
    await ask(chat, 'Go on');
    assert.deepEqual([new Set(sizes(rig)).size, new Set(models(rig)).size], [2, 1]);
    assert.ok(rig.clock.now() - started > MINUTE);
  });
});

describe('recovery from quotas', () => {
  it('shrinks to a per-minute quota without waiting, remembers it for a day, and paces later requests', async () => {
    const rig = await startRig({ server: { tokensPerMinute: { [CHAT_MODEL]: 125_000 } } });
    const chat = await rig.importing(conversation(200, 500));
    const started = rig.clock.now();
    await ask(chat, 'Go on');
    assert.deepEqual([rig.clock.now(), rig.rejections().length], [started, 1]);
    for (const text of ['Two', 'Three', 'Four']) await ask(chat, text);
    assert.deepEqual(
      [rig.rejections().length, rig.clock.now() > started, itemsOf(chat, 'checkpoint')],
      [1, true, []],
    );
    assert.deepEqual(
      [await rig.leeway.tier(), (await meterOf(chat)).costUsd > 0, (await rig.leeway.quotas())[0].limit],
      [undefined, true, 125_000],
    );

    assert.equal((await rig.restart().budget(CHAT_MODEL)).bound, 'quota');
    rig.clock.time += 25 * 60 * MINUTE;
    assert.equal((await rig.leeway.budget(CHAT_MODEL)).bound, 'window');
  });

  it('forgets a quota and the declared tier on request, and keeps its calibration', async () => {
    const rig = await startRig({ server: { tokensPerMinute: 50_000, countScale: 1.1 } });
    const chat = await rig.importing(conversation(100, 500));
    await ask(chat, 'Go on');
    await rig.leeway.declareTier('free');
    const before = await meterOf(chat);
    await rig.leeway.forgetLimits();
    const after = await meterOf(chat);
    assert.deepEqual([before.budget.bound, before.tier], ['quota', 'free']);
    assert.deepEqual(
      [after.budget.bound, after.tier, after.correction],
      ['window', undefined, before.correction],
    );
  });

  it('forgets a daily quota once the server answers beyond it', async () => {
    const rig = await startRig({ settings: { fallbackModels: [] }, server: { requestsPerDay: 1 } });
    await ask(rig.chat, 'One');
    assert.equal((await rig.chat.send(draft('Two'))).kind, 'failed');
    assert.equal((await rig.leeway.quotas()).length, 1);
    rig.server.set({ requestsPerDay: undefined });
    assert.equal((await rig.chat.retry()).kind, 'answered');
    assert.deepEqual(await rig.leeway.quotas(), []);
  });

  it('waits as long as the server says, with a countdown that Stop ends', async () => {
    const rig = await startRig();
    const limited = () =>
      rig.server.fail(quotaExceeded(CHAT_MODEL, [{ metric: 'requests', per: 'minute', limit: 50 }], 21));
    limited();
    const started = rig.clock.now();
    await ask(rig.chat, 'Hello');
    assert.equal(rig.last().at - started, 21_000);

    limited();
    rig.chat.subscribe(({ activity }) => activity?.kind === 'waiting' && rig.chat.stop());
    assert.deepEqual(await rig.chat.send(draft('Again')), { kind: 'stopped' });
    assert.equal(rig.server.requests.length, 3);
  });

  for (const per of ['minute', 'day']) {
    it(`learns both quotas from a rejection that names tokens a minute and requests a ${per}`, async () => {
      const rig = await startRig();
      const quotas = [
        { metric: 'requests', per, limit: 20 },
        { metric: 'tokens', per: 'minute', limit: 125_000 },
      ];
      rig.server.fail(quotaExceeded(CHAT_MODEL, quotas, 5));
      await ask(rig.chat, 'Hello');
      const known = (await rig.leeway.quotas()).map(({ metric, per, limit }) => ({ metric, per, limit }));
      assert.deepEqual(
        known.toSorted((a, b) => a.limit - b.limit),
        quotas,
      );
      assert.equal((await rig.restart().budget(CHAT_MODEL)).tokens, 125_000);
    });
  }

  it('goes to the fallback at once when Retry-After asks for hours', async () => {
    const rig = await startRig();
    rig.server.fail({ status: 429, body: 'Slow down.', headers: { 'retry-after': '7200' } });
    const started = rig.clock.now();
    await ask(rig.chat, 'Hello');
    assert.deepEqual([models(rig), rig.clock.now()], [[CHAT_MODEL, LITE_MODEL], started]);
  });

  it('shrinks when waiting does not cure a token quota that the request seems to meet', async () => {
    const rig = await startRig({ server: { tokensPerMinute: 100_000, countScale: 1.5 } });
    await ask(await rig.importing(conversation(70, 500)), 'Go on');
    assert.ok(rig.rejections().length <= 3 && rig.last().model === CHAT_MODEL);
  });

  for (const fault of ['dailyQuota', 'noQuota', 'modelNotFound']) {
    it(`goes to the fallback at once on ${fault}, says so, and returns later`, async () => {
      const rig = await startRig();
      await ask(rig.chat, 'Hello');
      rig.server.fail(fault);
      const started = rig.clock.now();
      await ask(rig.chat, 'One');
      await ask(rig.chat, 'Two');
      assert.equal(rig.clock.now(), started);
      const meter = await meterOf(rig.chat);
      assert.deepEqual([meter.model, meter.measured], [LITE_MODEL, meter.tokens]);
      assert.ok((await rig.leeway.quotas()).every(({ used, limit }) => used === limit));
      rig.clock.time += 61 * MINUTE;
      await ask(rig.chat, 'Three');
      assert.deepEqual(
        itemsOf(rig.chat, 'answer').map(({ model }) => model),
        [CHAT_MODEL, LITE_MODEL, LITE_MODEL, CHAT_MODEL],
      );
      assert.equal(rig.rejections().length, 1);
      const told = itemsOf(rig.chat, 'notice').filter(({ notice }) =>
        notice.text.includes(`switching to ${LITE_MODEL}`),
      );
      assert.deepEqual(
        told.map(({ notice }) => notice.actions),
        [[{ kind: 'selectModel' }]],
      );
      assert.deepEqual([meter.insteadOf, (await meterOf(rig.chat)).insteadOf], [CHAT_MODEL, undefined]);
    });
  }

  it('says when a daily quota resets, and does not repeat the server’s short delay', async () => {
    const rig = await startRig({ settings: { fallbackModels: [] } });
    rig.server.fail('dailyQuota');
    const { notice } = await rig.chat.send(draft('Hello'));
    assert.match(notice.detail, /reset/);
    assert.doesNotMatch(notice.detail, /retry in/);
  });

  it('never moves to a dearer model unasked', async () => {
    const rig = await startRig({ settings: { model: LITE_MODEL, fallbackModels: [CHAT_MODEL] } });
    rig.server.fail('modelNotFound', { times: Infinity, model: LITE_MODEL });
    rig.consent = 'no';
    assert.equal((await rig.chat.send(draft('Hello'))).kind, 'failed');
    assert.deepEqual([models(rig), rig.asked[0].kind], [[LITE_MODEL], 'dearerModel']);
    rig.consent = 'yes';
    assert.equal((await rig.chat.retry()).kind, 'answered');
    assert.equal(rig.last().model, CHAT_MODEL);
  });
});

describe('recovery from other failures', () => {
  it('retries a network fault, but with no other model, which is behind the same address', async () => {
    const rig = await startRig();
    rig.server.fail('disconnect', { times: Infinity });
    assert.ok((await rig.chat.send(draft('Hello'))).notice.detail.includes(rig.server.url));
    assert.deepEqual(models(rig), Array(4).fill(CHAT_MODEL));
  });

  for (const fault of ['overloaded', 'server', 'empty']) {
    it(`backs off on ${fault}, falls back, and ends within a simulated minute`, async () => {
      const rig = await startRig();
      rig.server.fail(fault, { times: Infinity });
      const started = rig.clock.now();
      const { notice } = await rig.chat.send(draft('Hello'));
      assert.match(notice.detail, /retried 7 times/);
      assert.deepEqual(models(rig), [...Array(4).fill(CHAT_MODEL), ...Array(4).fill(LITE_MODEL)]);
      const [a, b, c, d] = rig.server.requests.map(({ at }) => at);
      assert.ok(b - a < c - b && c - b < d - c && rig.clock.now() - started < MINUTE);

      rig.server.clearFaults();
      await ask(rig.chat, 'Hello');
      assert.equal(itemsOf(rig.chat, 'question').length, 1);
    });
  }

  for (const fault of ['cut', 'torn', 'reset', 'stall', 'error']) {
    it(`keeps the text of a stream that ends in ${fault}, marked unfinished, and never sends it back`, async () => {
      const rig = await startRig({
        stallMs: fault === 'stall' ? 1000 : undefined,
        server: { chunkDelayMs: 5 },
      });
      rig.server.fail(fault);
      await ask(rig.chat, 'Hello');
      assert.deepEqual(
        itemsOf(rig.chat, 'answer').map(({ finish }) => finish),
        ['interrupted', 'complete'],
      );
      await ask(rig.chat, 'Again');
      assert.deepEqual(
        rig.last().body.contents.map(({ role }) => role),
        ['user', 'model', 'user'],
      );
      assert.equal(rig.last().text.match(/Simulated/g).length, 1);
    });
  }

  it('offers Continue after the output limit, and after the last cut stream', async () => {
    const rig = await startRig({
      settings: { fallbackModels: [], retry: { maxRetries: 0, backoffMultiplier: 2 } },
    });
    for (const fault of ['maxTokens', 'cut']) {
      rig.server.fail(fault);
      assert.equal((await rig.chat.send(draft(`Write ${fault}`))).notice.actions[0].kind, 'continue');
      const partial = itemsOf(rig.chat, 'answer').at(-1).text;
      assert.equal((await rig.chat.continueReply()).kind, 'answered');
      assert.equal(
        rig
          .last()
          .body.contents.at(-2)
          .parts.map(({ text }) => text)
          .join(''),
        partial,
      );
    }
    rig.server.fail('thoughtsOnly');
    assert.equal((await rig.chat.send(draft('Think'))).kind, 'failed');
    await ask(rig.chat, 'Something else');
    rig.assertNoRejection();
  });

  it('keeps a blocked prompt or reply out of later requests', async () => {
    const rig = await startRig();
    rig.server.fail('blockedPrompt');
    assert.match((await rig.chat.send(draft('Forbidden'))).notice.text, /blocked the prompt/);
    rig.server.fail('blockedReply');
    assert.match((await rig.chat.send(draft('Risky'))).notice.text, /blocked the reply/);
    await ask(rig.chat, 'Harmless');
    assert.deepEqual(rig.last().body.contents, [
      { role: 'user', parts: [{ text: 'Risky' }, { text: 'Harmless' }] },
    ]);
  });

  it('repairs the view once, without backing off, and keeps the repair', async () => {
    const rig = await startRig();
    await ask(rig.chat, 'Hello');
    rig.server.fail('badSignature');
    const started = rig.clock.now();
    await ask(rig.chat, 'Again');
    await ask(rig.chat, 'And again');
    assert.equal(rig.clock.now(), started);
    assert.doesNotMatch(JSON.stringify(rig.last().body.contents[1]), /thoughtSignature/);
    rig.server.fail('badHistory', { times: Infinity });
    assert.equal((await rig.chat.send(draft('Once more'))).kind, 'failed');
    assert.equal(rig.rejections().length, 3);
  });

  it('drops a thinking level that the model rejects', async () => {
    const rig = await startRig({ settings: { thinkingLevel: 'high' } });
    rig.server.fail('badConfig');
    await ask(rig.chat, 'Hello');
    assert.equal(rig.last().body.generationConfig?.thinkingConfig, undefined);
  });

  it('shrinks text when a proxy limits the payload', async () => {
    const rig = await startRig({ server: { payloadLimit: 100_000 } });
    await ask(rig.chat, prose(60_000));
    assert.ok(rig.rejections().length <= 2);
  });

  for (const fault of ['invalidKey', 'permission', 'billing', 'region', 'opaque']) {
    it(`neither retries nor compresses on ${fault}, and keeps the question`, async () => {
      const rig = await startRig();
      rig.server.fail(fault);
      const { notice } = await rig.chat.send(draft('Hello'));
      assert.deepEqual(
        [rig.server.requests.length, rig.chat.items().map(({ kind }) => kind)],
        [1, ['question', 'notice']],
      );
      assert.ok(notice.actions.length > 0);
      assert.ok(
        !JSON.stringify([rig.chat.entries(), rig.logged, rig.storage.records]).includes(rig.server.key),
      );
    });
  }
});
