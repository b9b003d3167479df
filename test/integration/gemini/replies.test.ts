import assert from 'node:assert/strict';
import { getEventListeners } from 'node:events';
import { textOf, thinkingOf } from '../../../src/core/types/content';
import { MODEL, TOOLS, ask, useServer, user } from './support';

describe('replies through the SDK', () => {
  const bench = useServer();

  it('streams pieces, joins them, and keeps the signature and the usage', async () => {
    bench.server.set({ reply: () => ({ thoughts: 'Hm.', thinkingTokens: 40, text: ['안녕', ', ', '🌍'] }) });
    const pieces = [];
    const { signal } = new AbortController();
    const { kind, parts, usage } = await ask(
      bench.port,
      { thinking: 'default' },
      (part) => pieces.push(part),
      signal,
    );
    const [request] = bench.server.requests;
    assert.equal(kind, 'complete');
    assert.deepEqual(
      pieces.map((part) => part.text),
      ['Hm.', '안녕', ', ', '🌍', ''],
    );
    assert.deepEqual(parts, [
      { text: 'Hm.', thought: true },
      { text: '안녕, 🌍', thoughtSignature: pieces.at(-1).thoughtSignature },
    ]);
    assert.deepEqual(usage, {
      input: request.tokens,
      cached: 0,
      output: request.usage.candidatesTokenCount,
      thinking: 40,
    });
    assert.equal(getEventListeners(signal, 'abort').length, 0);
  });

  const event = (part, finishReason?) =>
    `data: ${JSON.stringify({ candidates: [{ content: { parts: [part] }, finishReason }] })}\n\n`;

  it("loses no piece to a proxy's comments, ids and event names", async () => {
    const stream = [
      event({ text: 'one\u2028id: ' }),
      `: ping\n${event({ text: 'two ' })}`,
      `event: message\r\nid: 3\r\n${event({ text: 'three ' })}`,
      event({ text: 'four' }, 'STOP'),
    ].join('');
    for (const raw of [[stream], stream.match(/[^]{1,37}/g)]) {
      bench.server.fail({ raw });
      assert.deepEqual(await ask(bench.port), {
        kind: 'complete',
        parts: [{ text: 'one\u2028id: two three four' }],
      });
    }
  });

  it('takes a null field for one that is not set', async () => {
    const text = { text: 'Hi', thought: null, functionCall: null };
    const call = { text: null, functionCall: { id: null, name: 'read', args: { path: null } } };
    bench.server.fail({ raw: [event(text), event(call, 'STOP')] });
    assert.deepEqual(await ask(bench.port), {
      kind: 'complete',
      parts: [{ text: 'Hi' }, { functionCall: { name: 'read', args: { path: null } } }],
    });
  });

  it('sends exactly the body that it shows', async () => {
    const full = {
      system: 'Be brief.',
      tools: TOOLS,
      toolMode: 'any',
      maxOutputTokens: 99,
      thinking: 'high',
    };
    for (const changes of [{}, full, { tools: [], toolMode: 'none' }]) {
      assert.equal((await ask(bench.port, changes)).kind, 'complete');
      const shown = bench.port.bodyOf({ model: MODEL, contents: [user('Hello')], ...changes });
      assert.deepEqual(bench.server.requests.at(-1).body, shown);
    }
  });

  it('gives parallel calls in a form that can be sent back', async () => {
    const calls = [
      { name: 'read', args: { path: 'a' } },
      { name: 'read', args: { path: 'b' } },
    ];
    bench.server.set({ reply: ({ body }) => (body.contents.length === 1 ? { calls } : 'Done.') });
    const { parts } = await ask(bench.port, { tools: TOOLS });
    const responses = parts.map(({ functionCall: { id, name } }) => ({
      functionResponse: { id, name, response: {} },
    }));
    const contents = [user('Hello'), { role: 'model', parts }, { role: 'user', parts: responses }];
    assert.equal(textOf((await ask(bench.port, { tools: TOOLS, contents })).parts), 'Done.');
  });

  it('words every thinking level as each family takes it', async () => {
    const expected = {
      'gemini-3.8-flash': { thinkingLevel: 'LOW' },
      'gemini-3.5-flash-lite': { thinkingLevel: 'MINIMAL' },
      'gemini-3.1-pro-preview': { thinkingLevel: 'LOW' },
      'gemini-4-neon': { thinkingLevel: 'LOW' },
      'gemini-helium': { thinkingLevel: 'MINIMAL' },
      'gemma-4-31b-it': { thinkingLevel: 'MINIMAL' },
      'gemini-2.5-pro': { thinkingBudget: 512 },
      'gemini-2.0-flash': undefined,
    };
    bench.server.set({ models: Object.keys(expected) });
    for (const [model, minimal] of Object.entries(expected)) {
      for (const thinking of ['default', 'xhigh', 'high', 'medium', 'low', 'minimal'])
        assert.equal((await ask(bench.port, { model, thinking })).kind, 'complete', `${model} ${thinking}`);
      const { thinkingConfig } = bench.server.requests.at(-1).body.generationConfig;
      assert.deepEqual(thinkingConfig, minimal && { includeThoughts: true, ...minimal });
    }
  });

  it('sends xhigh to the models that have it, and high to the others', async () => {
    const levels = {
      'gemini-helium': 'XHIGH',
      'gemini-4-neon': 'XHIGH',
      'gemini-4-argon': 'HIGH',
      [MODEL]: 'HIGH',
    };
    for (const [model, level] of Object.entries(levels)) {
      await ask(bench.port, { model, thinking: 'xhigh' });
      assert.equal(bench.server.requests.at(-1).body.generationConfig.thinkingConfig.thinkingLevel, level);
    }
  });

  it('reads from the total what each count includes', async () => {
    for (const [[candidates, thoughts, cached, total], expected] of [
      [[2060, 19_390, 0, 21_650], { input: 200, cached: 0, output: 2060, thinking: 19_390 }],
      [[21_450, 19_390, 0, 21_650], { input: 200, cached: 0, output: 2060, thinking: 19_390 }],
      [[2060, 0, 0, 21_650], { input: 200, cached: 0, output: 2060, thinking: 19_390 }],
      [[2060, 19_390, 0, 2260], { input: 200, cached: 0, output: 2060, thinking: 19_390 }],
      [[50, 0, 4000, 4250], { input: 4200, cached: 4000, output: 50, thinking: 0 }],
    ]) {
      const usage = {
        promptTokenCount: 200,
        candidatesTokenCount: candidates,
        thoughtsTokenCount: thoughts,
        cachedContentTokenCount: cached,
        totalTokenCount: total,
      };
      bench.server.set({ reply: () => ({ usage }) });
      assert.deepEqual((await ask(bench.port)).usage, expected);
    }
  });

  it('counts cached tokens as a share of the input', async () => {
    const system = 'A long instruction. '.repeat(2000);
    await ask(bench.port, { system });
    const { usage } = await ask(bench.port, { system, contents: [user('Again')] });
    assert.equal(usage.input, bench.server.requests[1].tokens);
    assert.equal(usage.cached, usage.input - 1);
  });

  it('reports no usage rather than a wrong one', async () => {
    const noOutput = { candidatesTokenCount: undefined, totalTokenCount: undefined };
    for (const usage of [
      null,
      { promptTokenCount: 0 },
      { promptTokenCount: 'many' },
      { promptTokenCount: -5 },
      noOutput,
    ]) {
      bench.server.set({ reply: () => ({ usage }) });
      const outcome = await ask(bench.port);
      assert.deepEqual([outcome.kind, outcome.usage], ['complete', undefined]);
    }
  });

  for (const [finishReason, kind, cause] of [
    ['MAX_TOKENS', 'truncated'],
    ['CONTINUATION', 'truncated'],
    ['RECITATION', 'failed', 'blocked'],
    ['MALFORMED_FUNCTION_CALL', 'failed', 'stream'],
    ['FINISH_REASON_UNSPECIFIED', 'failed', 'stream'],
    ['MISSING_THOUGHT_SIGNATURE', 'failed', 'badHistory'],
    ['PUP_LIMITED_DISABLED', 'failed', 'permission'],
  ]) {
    it(`ends ${finishReason} as ${cause ?? kind}, in one request`, async () => {
      const candidate = {
        content: { parts: [{ text: 'Half' }] },
        finishReason,
        continuationToken: 'bW9yZQ==',
      };
      bench.server.fail({ raw: [`data: ${JSON.stringify({ candidates: [candidate] })}\n\n`] });
      const outcome = await ask(bench.port);
      assert.deepEqual([outcome.kind, outcome.failure?.kind, textOf(outcome.parts)], [kind, cause, 'Half']);
      assert.equal(bench.server.requests.length, 1);
    });
  }

  it('never calls thinking or white space a finished answer', async () => {
    bench.server.set({ reply: () => ({ thoughts: 'Hm.', text: '\n' }) });
    const outcome = await ask(bench.port, { thinking: 'low' });
    assert.deepEqual([outcome.failure.how, thinkingOf(outcome.parts)], ['empty', 'Hm.']);
    bench.server.fail('thoughtsOnly');
    assert.equal((await ask(bench.port)).kind, 'truncated');
  });
});

describe('the model list through the SDK', () => {
  const bench = useServer();

  it('gives the chat models of every page with their limits', async () => {
    const models = [MODEL, 'gemini-embedding-001', 'gemini-3.8-flash-tts', 'gemini-helium', 'gemma-4-31b-it'];
    bench.server.set({ models, pageSize: 2, window: { [MODEL]: 16_384, 'gemini-helium': 0 } });
    assert.deepEqual(await bench.port.listModels(), [
      { id: MODEL, name: 'Gemini 3.8 Flash', window: 16_384, maxOutput: 65_536 },
      { id: 'gemini-helium', name: 'Gemini Helium', maxOutput: 65_536 },
      { id: 'gemma-4-31b-it', name: 'Gemma 4 31b It', window: 262_144, maxOutput: 32_768 },
    ]);
  });

  it('leaves out whatever cannot chat', async () => {
    const chat = ['gemini-flash-latest', 'gemini-3.1-pro-preview-customtools', 'gemma-4-26b-a4b-it'];
    const others = ['lyria-3-pro-preview', 'deep-research-preview-04-2026', 'nano-banana-pro-preview'];
    bench.server.set({
      models: [...others, ...chat, 'gemini-omni-flash-preview', 'antigravity-preview-05-2026'],
    });
    assert.deepEqual(
      (await bench.port.listModels()).map(({ id }) => id),
      chat,
    );
  });

  it('is empty when the server fails or never answers', async () => {
    for (const fault of ['server', 'hang']) {
      bench.server.fail(fault, { method: 'list' });
      assert.deepEqual(await bench.port.listModels(), []);
    }
  });
});
