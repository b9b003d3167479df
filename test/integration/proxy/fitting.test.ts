import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readAgents } from '../../../src/storage/agent-files';
import { eventually } from '../../editor/eventually';
import { fileOf, model, step, steps, user } from '../../support/agent-history';
import { ask, CHAT_MODEL } from '../core/rig';
import { closeProxies, GENERATE, startProxy, STREAM } from './support';

const TASK = 'Read every file, and tell me what they compute.';
const TOOLS = [{ functionDeclarations: [{ name: 'read_file', description: 'Reads a file.' }] }];
const HELLO = { contents: [user('Hello')] };
const AS_GEMINI_CLI = {
  headers: { 'user-agent': 'GeminiCLI/0.72.0/gemini-3.8-flash (linux; x64; terminal)' },
};

const callsReadFile =
  (thinkingTokens = 0) =>
  () => ({ calls: [{ name: 'read_file', args: {} }], thinkingTokens });

/** An agent on the real SDK, which keeps its whole history and answers each call with the next output. */
async function runAgent({ sdk }: any, outputs: string[], task = TASK) {
  const contents: any[] = [user(task)];
  const usages = [];
  for (const output of [...outputs, undefined]) {
    const config = { tools: TOOLS, systemInstruction: 'You are an agent.' };
    const reply = await sdk.models.generateContent({ model: CHAT_MODEL, contents, config });
    usages.push(reply.usageMetadata);
    const [{ id, name }] = reply.functionCalls;
    contents.push(reply.candidates[0].content, {
      role: 'user',
      parts: [{ functionResponse: { id, name, response: { output } } }],
    });
  }
  return usages;
}

const accepted = ({ server }: any) => server.requests.filter(({ status }: any) => status === 200);

describe('the proxy’s fitting and recovery', () => {
  afterEach(closeProxies);

  const files = Array.from({ length: 16 }, (_, index) => fileOf(`file${index}`, 12_000));
  const limits = {
    'an enforced window': { enforcedWindow: 65_536 },
    'a per-minute quota': { tokensPerMinute: 65_536 },
    'a window, on a server that counts 12% more': { enforcedWindow: 65_536, countScale: 1.12 },
  };
  for (const [name, limit] of Object.entries(limits)) {
    it(`takes an agent through sixteen files under ${name}, with one rejection`, async () => {
      const rig = await startProxy({ server: { ...limit, reply: callsReadFile(2000) } });
      const usages = await runAgent(rig, files);
      assert.equal(rig.rejections().length, 1);
      const requests = accepted(rig);
      for (const [index, file] of files.entries())
        assert.equal(
          requests[index + 1].body.contents.at(-1).parts[0].functionResponse.response.output,
          file,
        );
      for (const { text, system, body, model } of requests)
        assert.deepEqual(
          [text.includes(TASK), system, body.tools, model],
          [true, 'You are an agent.', TOOLS, CHAT_MODEL],
        );
      assert.deepEqual(
        usages.map((usage) => usage.promptTokenCount),
        requests.map(({ tokens }: any) => tokens),
      );
    });
  }

  it('gets an agent past a first tool call that prints 5 MB', async () => {
    const rig = await startProxy({ server: { reply: callsReadFile() } });
    await runAgent(rig, [`${fileOf('log', 2_500_000)}Exit code 1`, 'next']);
    rig.assertNoRejection();
    assert.match(rig.server.requests[1].question, /log_1 [^]*left out[^]*Exit code 1/);
    assert.ok(rig.server.requests[2].tokens < 101_000);
  });

  it('keeps 200 steps under a cap, and 80% of the tokens in the previous request’s prefix', async () => {
    const rig = await startProxy({
      settings: { maxContextTokens: 20_000 },
      server: { reply: callsReadFile() },
    });
    await runAgent(
      rig,
      Array.from({ length: 200 }, (_, index) => fileOf(`f${index}`, 100 + ((index * 37) % 1000))),
    );
    rig.assertNoRejection();
    const total = (key: string) =>
      rig.server.requests.reduce((sum: number, request: any) => sum + request[key], 0);
    assert.ok(rig.server.requests.every(({ tokens }) => tokens <= 20_000));
    assert.ok(
      total('sharedPrefix') / total('tokens') >= 0.8,
      `${total('sharedPrefix')} of ${total('tokens')}`,
    );
  });

  it('keeps twenty clients apart', async () => {
    const rig = await startProxy({ settings: { maxContextTokens: 5000 } });
    const clients = Array.from({ length: 20 }, async (_, client) => {
      const contents = [user('The same opening.')];
      for (let turn = 0; turn < 8; turn++) {
        contents.push(model(fileOf(`client${client}x`, 1500)), user(`What is client${client}x_${turn + 1}?`));
        assert.equal((await rig.send(STREAM, { contents })).status, 200);
      }
    });
    await Promise.all(clients);
    assert.equal(rig.server.requests.length, 160);
    assert.ok(rig.server.requests.some(({ text }) => text.includes('Earlier passages')));
    for (const { text } of rig.server.requests) assert.equal(new Set(text.match(/client\d+x/g)).size, 1);
  });

  it('passes a request whose size is just the cap', async () => {
    const body = { contents: [user(TASK), ...steps(5, 2000)] };
    const uncapped = await startProxy();
    await uncapped.send(GENERATE, body);
    const rig = await startProxy({ settings: { maxContextTokens: uncapped.server.requests[0].tokens } });
    await rig.send(GENERATE, body);
    assert.deepEqual(rig.server.requests[0].body, body);
  });

  it('shares what it learns with the chat, and forgets it when the chat does', async () => {
    const rig = await startProxy({ server: { enforcedWindow: 8000 } });
    const body = { contents: [user(TASK), ...steps(6, 2000)] };
    assert.equal((await rig.send(GENERATE, body)).status, 200);
    assert.equal((await rig.leeway.budget(CHAT_MODEL)).tokens, 8000);
    rig.server.set({ enforcedWindow: undefined });
    rig.clock.time += 11 * 60_000;
    await rig.send(GENERATE, body);
    assert.deepEqual(rig.server.requests.at(-1).body, body);
  });

  it('remembers for a while a size that was refused with no figures', async () => {
    const rig = await startProxy();
    rig.server.fail('overflowWithoutNumbers');
    const contents = [user(TASK), ...steps(20, 1000)];
    await rig.send(GENERATE, { contents });
    await rig.send(GENERATE, { contents: [...contents, ...step('more', 'x')] });
    const [refused, , next] = rig.server.requests;
    assert.ok(next.tokens < refused.tokens / 2);
  });

  it('drops old images only when the server refuses the bytes', async () => {
    const image = (fill: string) => ({
      role: 'user',
      parts: [{ inlineData: { mimeType: 'image/png', data: fill.repeat(6 * 2 ** 20) } }],
    });
    const body = { contents: [image('A'), model('One.'), image('B'), model('Two.'), image('C')] };
    const rig = await startProxy();
    await rig.send(GENERATE, body);
    rig.server.set({ payloadLimit: 10 * 2 ** 20 });
    await rig.send(GENERATE, body);
    const seen = rig.server.requests.map(({ status, bytes }) => [
      status === 200,
      Math.round(bytes / 2 ** 20),
    ]);
    assert.deepEqual(seen, [
      [true, 18],
      [false, 18],
      [true, 6],
    ]);
  });

  it('tries again after an overload, and relays the last error as it came, from the same model', async () => {
    const rig = await startProxy();
    rig.server.fail('overloaded', { times: 2 });
    assert.equal((await rig.send(STREAM, HELLO)).status, 200);
    const body =
      '{ "error": { "code": 503, "message": "The model is overloaded.", "status": "UNAVAILABLE" } }\n';
    rig.server.fail({ status: 503, body }, { times: Infinity });
    const { status, text } = await rig.send(STREAM, HELLO);
    assert.deepEqual([status, text], [503, body]);
    assert.deepEqual(new Set(rig.server.requests.map((request) => request.model)), new Set([CHAT_MODEL]));
  });

  for (const fault of [
    'badHistory',
    'badConfig',
    'outputLimit',
    'dailyQuota',
    'invalidKey',
    'overflow',
  ] as const) {
    it(`relays ${fault}, which no smaller request can cure, after one attempt`, async () => {
      const rig = await startProxy();
      rig.server.fail(fault, { times: Infinity });
      const reply = await rig.send(GENERATE, HELLO);
      assert.deepEqual(
        rig.server.requests.map(({ status, error }) => [status, error]),
        [[reply.status, reply.json().error.message]],
      );
    });
  }

  it('does not outwait a client’s timeout, and says when to come back', async () => {
    const rig = await startProxy({ server: { requestsPerMinute: 1 } });
    const impatient = { headers: { 'x-server-timeout': '30' } };
    const start = rig.clock.time;
    await rig.send(GENERATE, HELLO, impatient);
    assert.match((await rig.send(GENERATE, HELLO, impatient)).json().error.message, /^You exceeded/);
    const { error } = (await rig.send(GENERATE, HELLO, impatient)).json();
    assert.deepEqual(
      [error.code, error.status, error.details[0].retryDelay],
      [429, 'RESOURCE_EXHAUSTED', '60s'],
    );
    assert.deepEqual([rig.clock.time - start, rig.server.requests.length], [0, 2]);
    assert.equal((await rig.send(GENERATE, HELLO)).status, 200);
  });

  it('tells Gemini CLI, and no other client, that a held request is still being worked on', async () => {
    const rig = await startProxy({ server: { requestsPerMinute: 1 } });
    await rig.send(GENERATE, HELLO);
    const interim = [];
    for (const options of [AS_GEMINI_CLI, {}]) {
      const codes = new Set();
      const request = rig
        .open(GENERATE, HELLO, options)
        .on('information', ({ statusCode }) => codes.add(statusCode));
      await once((await once(request, 'response'))[0].resume(), 'end');
      interim.push([...codes]);
    }
    assert.deepEqual(interim, [[102], []]);
  });

  it('names what cannot fit under the cap, and sends nothing', async () => {
    const rig = await startProxy({ settings: { maxContextTokens: 1000 } });
    const { error } = (
      await rig.send(GENERATE, { ...HELLO, systemInstruction: user(fileOf('rule', 3000)) })
    ).json();
    assert.deepEqual([error.code, error.status, rig.server.log.length], [400, 'INVALID_ARGUMENT', 0]);
    assert.match(error.message, /instructions, tools and newest step.*1,000.*Raise the context cap/);
  });

  it('books spend under the client’s name, with no text, and shows the agent’s status', async () => {
    const rig = await startProxy({ settings: { maxContextTokens: 6000 } });
    for (let count = 1; count <= 8; count++)
      await rig.send(STREAM, { contents: [user(TASK), ...steps(count, 1000)], tools: TOOLS }, AS_GEMINI_CLI);
    const main = rig.server.requests.at(-1);
    await rig.send(GENERATE, { contents: [user('Give it a title.')] }, AS_GEMINI_CLI);
    const requests = await rig.records();
    assert.deepEqual(
      requests.map(({ client, purpose, project, usage }) => [client, purpose, project, usage.input]),
      rig.server.requests.map(({ tokens }) => ['Gemini CLI', 'proxy', '/projects/shop', tokens]),
    );
    await eventually(async () => {
      const [agent] = await readAgents(rig.home);
      assert.deepEqual(
        [agent.client, agent.tokens, agent.budget.bound],
        ['Gemini CLI', main.usage.totalTokenCount, 'cap'],
      );
      assert.equal(agent.totals.requests, 9);
      assert.equal(
        agent.totals.costUsd,
        requests.reduce((sum, { costUsd }) => sum + costUsd, 0),
      );
      assert.deepEqual(new Set(agent.events.map(({ kind }) => kind)), new Set(['alert', 'compression']));
    });
    assert.equal((await rig.records('compression')).length, 1);
    assert.doesNotMatch(
      JSON.stringify([await rig.leeway.ledger.read(0), await readAgents(rig.home)]),
      /file0|compute|simulated-key/,
    );
    await rig.proxy.close();
    assert.deepEqual(await readAgents(rig.home), []);
  });

  it('stops at the daily cap that it shares with the chat, with an error that is not retried', async () => {
    const rig = await startProxy({
      settings: { dailyCapUsd: 1 },
      server: { reply: () => ({ text: 'Done.', thinkingTokens: 40_000 }) },
    });
    await ask(rig.chat, 'Hello');
    const statuses = [];
    for (let count = 0; count < 4; count++) statuses.push((await rig.send(GENERATE, HELLO)).status);
    assert.deepEqual(statuses, [200, 400, 400, 400]);
    const { error } = (await rig.send(GENERATE, HELLO)).json();
    assert.equal(error.status, 'FAILED_PRECONDITION');
    assert.match(error.message, /daily cap of \$1\.00.*--daily-cap.*leeway\.dailyCapUsd/);
  });
});
