import assert from 'node:assert/strict';
import { ERRORS } from '../../gemini-server';
import { folderOf, pdf, png } from '../../unit/files/fixtures';
import {
  CHAT_MODEL,
  ask,
  attach,
  closeRigs,
  draft,
  itemsOf,
  meterOf,
  noticesOf,
  prose,
  sources,
  startRig,
} from './rig';

afterEach(closeRigs);

const statuses = (rig) => rig.server.requests.map(({ status }) => status);
const mediaOf = ({ body }) =>
  body.contents.flatMap(({ parts }) => parts.flatMap((part) => part.inlineData ?? []));

describe('a field that the server refuses', () => {
  const GEMMA = 'gemma-3-27b-it';
  const gemma = () => startRig({ settings: { model: GEMMA }, server: { models: [GEMMA], window: 20_000 } });

  it('moves the instruction into the first turn, and is not sent again', async () => {
    const rig = await gemma();
    rig.instructions = { name: 'GEMINI.md', text: 'Answer in Welsh.' };
    await ask(rig.chat, 'Hello');
    const again = rig.restart().newChat(rig.host);
    const { body } = await again.nextRequest(draft('Hello'));
    await ask(again, 'Hello');
    assert.deepEqual(statuses(rig), [400, 200, 200]);
    assert.match(rig.last().text, /Answer in Welsh\.[^]*Hello$/);
    assert.deepEqual(JSON.parse(JSON.stringify(body)), rig.last().body);
  });

  it('goes without tools, and says so once', async () => {
    const rig = await gemma();
    await ask(rig.chat, 'What is feature3?', attach(rig.chat, folderOf(sources(30, 1000))));
    await ask(rig.chat, 'And feature4?');
    assert.deepEqual(statuses(rig), [400, 400, 200, 200]);
    assert.equal(noticesOf(rig.chat).match(/does not take tools/g).length, 1);
  });

  it('drops only the thinking level that was refused', async () => {
    const rig = await startRig({ settings: { thinkingLevel: 'high' } });
    rig.server.fail('badConfig');
    await ask(rig.chat, 'One');
    await ask(rig.chat, 'Two');
    rig.settings.thinkingLevel = 'low';
    await ask(rig.chat, 'Three');
    const levels = rig.server.requests.map(({ body }) => body.generationConfig.thinkingConfig?.thinkingLevel);
    assert.deepEqual(levels, ['HIGH', undefined, undefined, 'LOW']);
  });

  it('is not retried once there is nothing left to change', async () => {
    const rig = await startRig();
    rig.server.fail('badConfig', { times: Infinity });
    assert.equal((await rig.chat.send(draft('Hello'))).kind, 'failed');
    assert.deepEqual(statuses(rig), [400, 400]);
  });
});

describe('media that the server cannot read', () => {
  const images = Object.fromEntries([1, 2, 3, 4, 5].map((number) => [`${number}.png`, png(100 * number)]));
  const dataOf = (name) => images[name].toString('base64');

  for (const fault of ['badImage', 'opaque']) {
    it(`is found, named and left out after ${fault}, and the rest still goes`, async () => {
      const bad = ['2.png', '5.png'];
      const isBad = ({ data }) => bad.map(dataOf).includes(data);
      const rig = await startRig({
        server: { reply: (request) => (mediaOf(request).some(isBad) ? { fault } : 'Seen.') },
      });
      const folder = folderOf(images);
      await ask(
        rig.chat,
        'Compare',
        ...Object.keys(images).map((name) => attach(rig.chat, `${folder}/${name}`)),
      );
      const sent = rig.server.requests.length;
      await ask(rig.chat, 'Go on');
      assert.equal(rig.server.requests.length, sent + 1);
      assert.deepEqual(
        mediaOf(rig.last()).map(({ data }) => data),
        ['1.png', '3.png', '4.png'].map(dataOf),
      );
      const { id, coverage } = itemsOf(rig.chat, 'answer').at(-1);
      assert.deepEqual([coverage.whole, coverage.total, rig.chat.coverage(id).length], [3, 5, 3]);
      assert.deepEqual(noticesOf(rig.chat).match(/\d\.png(?=, so Leeway leaves it out)/g), bad);
      assert.equal(rig.storage.records.filter(({ kind }) => kind === 'request').length, sent + 1);
    });
  }

  it('is left out of an imported chat', async () => {
    const rig = await startRig();
    const chat = await rig.importing([
      { role: 'user', parts: [{ inlineData: { mimeType: 'image/bmp', data: 'Qk0=' } }, { text: 'Look' }] },
      { role: 'model', parts: [{ text: 'A cat.' }] },
    ]);
    await ask(chat, 'Which colour?');
    await ask(chat, 'Sure?');
    assert.deepEqual(statuses(rig), [400, 200, 200]);
    assert.match(noticesOf(chat), /could not read the image\/bmp file in message 1/);
  });

  it('is not blamed for a failure that has another cause', async () => {
    const rig = await startRig();
    rig.server.fail(ERRORS.opaque(), { times: Infinity });
    const image = attach(rig.chat, `${folderOf(images)}/1.png`);
    assert.equal((await rig.chat.send(draft('Look', image))).kind, 'failed');
    rig.server.clearFaults();
    await rig.chat.retry();
    assert.equal(mediaOf(rig.last()).length, 1);
  });
});

describe('what replies teach about the count', () => {
  const scaleOf = async (rig) => (await meterOf(rig.leeway.newChat(rig.host))).correction ?? 1;

  it('is nothing from media', async () => {
    const rig = await startRig({ settings: { maxContextTokens: 10_000 } });
    const file = `${folderOf({ 'a.pdf': pdf(Array(5).fill('A page of text')) })}/a.pdf`;
    for (const text of ['One', 'Two', 'Three']) await ask(rig.chat, text, attach(rig.chat, file));
    assert.equal(await scaleOf(rig), 1);
  });

  it('loosens no limit after one reply', async () => {
    const rig = await startRig({ settings: { maxContextTokens: 10_000 }, server: { countScale: 0.6 } });
    await ask(rig.chat, prose(3000));
    rig.server.set({ countScale: 1 });
    await ask(rig.leeway.newChat(rig.host), prose(16_000));
    assert.ok(rig.last().tokens <= 10_000);
  });

  it('is nothing from a tool turn, whose signed thoughts are expected back', async () => {
    const call = { thinkingTokens: 900, calls: [{ name: 'search', args: { query: 'feature7' } }] };
    const rig = await startRig({
      settings: { model: 'gemini-3.1-pro-preview' },
      server: { window: 20_000, reply: () => (rig.server.requests.length === 1 ? call : 'Done.') },
    });
    await ask(rig.chat, 'What is feature3?', attach(rig.chat, folderOf(sources(30, 1000))));
    const step = rig.storage.records.findLast(({ kind }) => kind === 'request');
    assert.ok(step.tokens >= step.usage.input - 50, `${step.tokens} against ${step.usage.input}`);
    assert.equal(await scaleOf(rig), 1);
  });
});

describe('an alias', () => {
  it('is priced by the model that answers', async () => {
    const ALIAS = 'gemini-flash-lite-latest';
    const usage = { promptTokenCount: 1e6, candidatesTokenCount: 1e6, totalTokenCount: 2e6 };
    const rig = await startRig({
      settings: { model: ALIAS },
      server: { aliases: { [ALIAS]: 'gemini-3.5-flash-lite' }, reply: () => ({ text: 'Hi.', usage }) },
    });
    await ask(rig.chat, 'Hello');
    assert.equal(rig.storage.records.find(({ kind }) => kind === 'request').costUsd, 2.8);
    assert.equal((await rig.leeway.models()).find(({ id }) => id === ALIAS).price.input, 0.3);
    assert.ok((await meterOf(rig.leeway.newChat(rig.host), 'Hello')).costUsd < 0.006);
  });
});

describe('a reply that does not end well', () => {
  it('is named as a loop, and its repeats are not sent back', async () => {
    const rig = await startRig({
      server: { reply: () => ({ text: Array(1301).fill('Let me check that again. '.repeat(6)) }) },
    });
    const { notice } = await rig.chat.send(draft('Hello'));
    assert.match(notice.text, /kept repeating itself/);
    rig.server.set({ reply: undefined });
    await ask(rig.chat, 'Go on');
    assert.equal(rig.last().text.match(/Let me check/g).length, 2);
    assert.equal(itemsOf(rig.chat, 'answer').length, 2);
  });

  it('shows since when the server has been silent, and books a guess as one', async () => {
    const rig = await startRig({ stallMs: 300 });
    const shown = [];
    rig.chat.subscribe(({ activity }) => activity?.kind === 'streaming' && shown.push(activity));
    rig.server.fail('hang');
    await ask(rig.chat, 'Hello');
    assert.deepEqual(
      shown.map(({ silentSince }) => silentSince !== undefined),
      [true, true, false],
    );
    const requests = rig.storage.records.filter(({ kind }) => kind === 'request');
    assert.deepEqual(
      requests.map(({ model, estimated }) => [model, estimated]),
      [
        [CHAT_MODEL, true],
        [CHAT_MODEL, undefined],
      ],
    );
  });
});
