import assert from 'node:assert/strict';
import { GoogleGenAI } from '@google/genai';
import { tokenizer } from '../../support/tokenizer';
import { MODEL, TOOLS, ask, useServer, user } from './support';

const call = { functionCall: { id: '1', name: 'read', args: {} } };
const signed = { ...call, thoughtSignature: 'skip_thought_signature_validator' };
const response = { functionResponse: { id: '1', name: 'read', response: {} } };
const model = (...parts) => ({ role: 'model', parts });
const answers = (...parts) => ({ role: 'user', parts });

// Other tests prove that Leeway is never rejected, which means something only if this server does reject.
describe('the test server', () => {
  const bench = useServer();
  const causeOf = async (changes) => (await ask(bench.port, changes)).failure?.kind;

  it("holds a history to Gemini's rules", async () => {
    const question = user('Hi');
    for (const contents of [
      [question, model({ text: 'Last' })],
      [model({ text: 'First' }), question],
      [question, model(), question],
      [user('')],
      [question, model(signed), question],
      [question, answers(response)],
      [question, model(call), answers(response)],
      [question, model(signed), answers(response, response)],
      [question, model(signed), answers(response, { text: 'More' })],
    ])
      assert.equal(await causeOf({ contents }), 'badHistory', JSON.stringify(contents));
    assert.equal(await causeOf({ contents: [question, model(signed), answers(response)] }), undefined);
    const earlier = [question, model(call), answers(response), model({ text: 'Read.' }), question];
    assert.equal(await causeOf({ contents: earlier }), undefined);
  });

  it('binds a signature to its model, and counts its thoughts when it comes back', async () => {
    bench.server.set({ reply: () => ({ text: 'Hello', thinkingTokens: 500 }) });
    const contents = [user('Hello'), model(...(await ask(bench.port)).parts), user('Hello')];
    assert.equal((await ask(bench.port, { contents })).usage.input, 3 * (tokenizer.count('Hello') + 1) + 500);
    assert.equal(await causeOf({ contents, model: 'gemini-3.5-flash-lite' }), 'badHistory');
  });

  it('refuses on v1 what Google refuses there', async () => {
    const v1 = bench.portAt(`${bench.server.url}/v1`);
    assert.equal((await ask(v1)).kind, 'complete');
    for (const changes of [{ system: 'Hi' }, { tools: TOOLS }, { thinking: 'low' }])
      assert.match((await ask(v1, changes)).failure.message, /not enabled for api version v1\./);
    assert.equal((await ask(v1, { model: 'gemini-3-flash-preview' })).failure.kind, 'modelNotFound');
  });

  it('holds thinking and answer together to the output limit', async () => {
    bench.server.set({ reply: () => ({ text: 'one two three '.repeat(50), thinkingTokens: 70 }) });
    const { kind, usage } = await ask(bench.port, { maxOutputTokens: 100 });
    assert.deepEqual([kind, usage.thinking], ['truncated', 70]);
    assert.ok(usage.output > 20 && usage.output <= 30);
  });

  it('keeps quotas by model on the clock that it is given', async () => {
    let now = Date.UTC(2026, 0, 5, 7, 0);
    bench.server.set({ now: () => now, requestsPerMinute: 1, requestsPerDay: 2 });
    await ask(bench.port);
    now += 20_000;
    assert.equal((await ask(bench.port)).failure.retryAfterMs, 40_000);
    assert.equal(await causeOf({ model: 'gemini-helium' }), undefined);
    now += 40_000;
    assert.deepEqual([await causeOf({}), await causeOf({})], [undefined, 'dailyQuota']);
    now = Date.UTC(2026, 0, 5, 8, 0);
    assert.equal(await causeOf({}), undefined);
  });

  it('counts, describes a model and answers unstreamed', async () => {
    const { key: apiKey, url: baseUrl } = bench.server;
    const { models } = new GoogleGenAI({
      apiKey,
      vertexai: false,
      apiVersion: 'v1',
      httpOptions: { baseUrl },
    });
    const image = { inlineData: { mimeType: 'image/png', data: 'AAAA' } };
    bench.server.set({ countScale: 1.15 });
    assert.equal((await models.countTokens({ model: MODEL, contents: [image] })).totalTokens, 1268);
    assert.equal((await models.get({ model: MODEL })).inputTokenLimit, 1_048_576);
    assert.match((await models.generateContent({ model: MODEL, contents: 'Hi' })).text, /Simulated reply/);
  });
});
