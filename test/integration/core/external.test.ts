import assert from 'node:assert/strict';
import { CHAT_MODEL, closeRigs, conversation, prose, startRig } from './rig';

afterEach(closeRigs);

const user = (text) => ({ role: 'user', parts: [{ text }] });
const tools = [{ name: 'open', description: 'Opens a file.' }];

async function complete(rig, request) {
  const parts = [];
  const caller = {
    onPart: (part) => parts.push(part),
    confirm: rig.host.confirm,
    signal: new AbortController().signal,
  };
  return { ...(await rig.leeway.complete({ model: CHAT_MODEL, ...request }, caller)), parts };
}

describe('another extension’s conversation', () => {
  it('is fitted with no model and no tools of ours, and only its usage is stored', async () => {
    const rig = await startRig({ server: { window: 20_000 } });
    const { kind } = await complete(rig, {
      system: 'Be terse.',
      contents: [...conversation(40, 500), user('Go on')],
    });
    assert.deepEqual(
      [kind, rig.server.requests.length, rig.last().system, rig.last().body.tools],
      ['answered', 1, 'Be terse.', undefined],
    );
    assert.ok(rig.last().tokens > 14_000);
    const record = rig.storage.records.find(({ purpose }) => purpose === 'provider');
    assert.ok(record.leftOutTokens > 20_000 && record.chat === undefined);
  });

  it('keeps a long tool loop valid, and cuts a result of two windows', async () => {
    const rig = await startRig({ server: { window: 20_000 } });
    const step = (tokens, at) => [
      { role: 'model', parts: [{ functionCall: { id: `c${at}`, name: 'open', args: {} } }] },
      {
        role: 'user',
        parts: [
          { functionResponse: { id: `c${at}`, name: 'open', response: { output: prose(tokens, at) } } },
        ],
      },
    ];
    const contents = [user('Fix the bug'), ...[...Array(50).fill(1000), 40_000].flatMap(step)];
    assert.equal((await complete(rig, { contents, tools })).kind, 'answered');
    assert.match(JSON.stringify(rig.last().body.contents), /Fix the bug.*"c50"/);
    rig.assertNoRejection();
  });

  it('fits one message of two windows, and one that ends with the model', async () => {
    const rig = await startRig({ server: { window: 20_000 } });
    assert.equal((await complete(rig, { contents: [user(prose(40_000))] })).kind, 'answered');
    assert.equal((await complete(rig, { contents: conversation(1, 10) })).kind, 'answered');
    rig.assertNoRejection();
  });

  it('needs no question, cuts a result that has no call, and names a call that cannot fit', async () => {
    const rig = await startRig({ server: { window: 20_000 } });
    const call = (args) => ({ role: 'model', parts: [{ functionCall: { name: 'open', args } }] });
    const result = (output) => ({
      role: 'user',
      parts: [{ functionResponse: { name: 'open', response: { output } } }],
    });
    const greeting = { role: 'model', parts: [{ text: 'Hello.' }] };
    for (const contents of [
      [greeting, call({}), result('Done')],
      [user('Hi'), result(prose(40_000))],
    ]) {
      assert.equal((await complete(rig, { contents, tools })).kind, 'answered');
    }
    const contents = [user('Hi'), call({ text: prose(40_000) }), result('Done')];
    assert.match((await complete(rig, { contents, tools })).notice.text, /last tool call takes 4\d,\d{3}/);
    rig.assertNoRejection();
  });

  it('is repaired and retried, but never said twice', async () => {
    const rig = await startRig();
    rig.server.fail('badSignature');
    assert.equal((await complete(rig, { contents: [user('Hi')] })).kind, 'answered');
    rig.server.fail('cut');
    assert.equal((await complete(rig, { contents: [user('Hi')] })).failure.kind, 'stream');
    assert.equal(rig.server.requests.length, 3);
  });

  it('is refused past the daily cap, or when its instructions cannot fit', async () => {
    const rig = await startRig({ server: { window: 20_000 } });
    assert.match(
      (await complete(rig, { system: prose(30_000), contents: [user('Hi')] })).notice.text,
      /instructions and tools take/,
    );
    rig.settings.dailyCapUsd = 0.001;
    rig.consent = 'no';
    assert.match((await complete(rig, { contents: [user('Hi')] })).notice.text, /daily cap/);
    assert.deepEqual(rig.server.requests, []);
  });
});
