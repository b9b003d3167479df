import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { mock } from 'node:test';
import * as vscode from 'vscode';
import { eventually } from '../eventually';
import { configure, extension, startServer } from './support';

const User = (content) => vscode.LanguageModelChatMessage.User(content);
const Assistant = (content) => vscode.LanguageModelChatMessage.Assistant(content);
const WINDOW = 1_048_576;
const tools = [
  {
    name: 'weather',
    description: 'The weather in a city',
    inputSchema: { type: 'object', properties: { city: { type: 'string' } } },
  },
  { name: 'time', description: 'The time' },
];

const findModel = (maxInputTokens = WINDOW) =>
  eventually(async () => {
    const [model] = await vscode.lm.selectChatModels({ vendor: 'leeway', id: 'gemini-3.8-flash' });
    assert.equal(model?.maxInputTokens, maxInputTokens);
    return model;
  });

async function ask(messages, options = {}) {
  const parts = [];
  for await (const part of (await (await findModel()).sendRequest(messages, options)).stream)
    parts.push(part);
  const calls = parts.filter((part) => part instanceof vscode.LanguageModelToolCallPart);
  return { parts, calls, text: parts.map((part) => part.value ?? '').join('') };
}

const resultOf = (call, ...content) => User([new vscode.LanguageModelToolResultPart(call.callId, content)]);
const said = (text) => new vscode.LanguageModelTextPart(text);
const icon = async () =>
  vscode.LanguageModelDataPart.image(
    await readFile(path.join(extension.extensionPath, 'media/icon.png')),
    'image/png',
  );

describe('the language-model provider', () => {
  let server;
  const statuses = () => server.requests.map((request) => request.status);

  before(() => extension.activate());
  beforeEach(async () => {
    // Learned limits are kept by endpoint, so none carries over to the next test.
    server = await startServer();
    await configure('baseUrl', server.url);
  });
  afterEach(async () => {
    mock.restoreAll();
    for (const setting of ['baseUrl', 'maxContextTokens', 'dailyCapUsd', 'fallbackModels']) {
      await configure(setting, undefined);
    }
    await server.close();
  });

  it('streams an answer without its thinking, and adds nothing to the conversation', async () => {
    server.set({ reply: () => ({ thoughts: 'Hmm.', text: ['Hello, ', 'world.'] }) });
    const { parts } = await ask([User('Hi')]);
    assert.deepEqual(
      parts.map((part) => part.value),
      ['Hello, ', 'world.'],
    );
    const [{ system, body }] = server.requests;
    assert.deepEqual([system, body.tools], ['', undefined]);
    assert.deepEqual(body.contents, [{ role: 'user', parts: [{ text: 'Hi' }] }]);
  });

  it('counts text and images as the server does', async () => {
    const message = User([said('안녕하세요, what is this icon?'), await icon()]);
    await ask([message]);
    const model = await findModel();
    // Recorded images cost 1,088 to 1,102 tokens, and the documented 1,120 is counted for each.
    const excess = (await model.countTokens(message)) - server.requests[0].tokens;
    assert.ok(excess >= 0 && excess <= 1120 - 1088, String(excess));
    assert.equal(await model.countTokens('Hello world'), 2);
    assert.equal(server.requests[0].body.contents[0].parts[1].inlineData.mimeType, 'image/png');
  });

  it('runs a tool loop, and returns each signature with its call', async () => {
    const steps = [
      { calls: ['Oslo', 'Rome'].map((city) => ({ name: 'weather', args: { city } })) },
      { text: 'And the time. ', calls: [{ name: 'time', id: 'own-id' }] },
      'Done.',
    ];
    server.set({ reply: () => steps.shift() });
    const messages = [User('Compare them')];
    let reply = await ask(messages, { tools, toolMode: vscode.LanguageModelChatToolMode.Required });
    while (reply.calls.length > 0) {
      const results = reply.calls.map((call) => resultOf(call, said(`About ${call.input.city ?? 'noon'}`)));
      messages.push(Assistant(reply.parts), ...results.reverse());
      reply = await ask(messages, { tools });
    }
    assert.deepEqual([reply.text, statuses()], ['Done.', [200, 200, 200]]);
    assert.equal(server.requests[0].body.toolConfig.functionCallingConfig.mode, 'ANY');
    assert.notEqual(server.requests[1].body.toolConfig?.functionCallingConfig.mode, 'ANY');
    const parts = server.requests[2].body.contents.flatMap((content) => content.parts);
    assert.deepEqual(
      parts.flatMap((part) => part.functionResponse?.response.output ?? []),
      ['About Oslo', 'About Rome', 'About noon'],
    );
    const signatures = parts.flatMap((part) => (part.functionCall && part.thoughtSignature) ?? []);
    assert.equal(signatures.length, 2);
    assert.ok(!signatures.includes('skip_thought_signature_validator'));
  });

  it("takes over another model's tool call, whose result holds an image and a cache hint", async () => {
    const call = new vscode.LanguageModelToolCallPart('foreign', 'time', {});
    const hint = new vscode.LanguageModelDataPart(Buffer.from('ephemeral'), 'cache_control');
    await ask([User('When?'), Assistant([call]), resultOf(call, said('Noon'), await icon(), hint)], {
      tools,
    });
    assert.deepEqual(statuses(), [200]);
    const parts = server.requests[0].body.contents.flatMap((content) => content.parts);
    assert.deepEqual(
      parts.flatMap((part) => part.inlineData?.mimeType ?? []),
      ['image/png'],
    );
  });

  it('fits a request of twice the window, with none rejected', async () => {
    const filler = 'The quick brown fox jumps over the lazy dog.\n'.repeat(1000);
    const turns = Math.ceil(WINDOW / (await (await findModel()).countTokens(filler)));
    const history = Array.from({ length: turns }, (_, turn) => [
      User(`Turn ${turn}\n${filler}`),
      Assistant(filler),
    ]);
    const { text } = await ask([...history.flat(), User('What now?')]);
    assert.match(text, /Simulated/);
    assert.deepEqual(statuses(), [200]);
    const [request] = server.requests;
    assert.ok(request.tokens > WINDOW / 2 && request.tokens <= WINDOW, String(request.tokens));
    assert.match(request.question, /What now\?$/);
  });

  it('offers a new budget, whether the user or the server sets it', async () => {
    server.set({ enforcedWindow: 4000 });
    await ask([User('One. '.repeat(3000)), Assistant('Yes.'), User('Two.')]);
    assert.deepEqual(statuses(), [400, 200]);
    await findModel(4000);
    await configure('maxContextTokens', 2000);
    await findModel(2000);
  });

  it('moves to a fallback model when the daily quota is used up', async () => {
    server.fail('dailyQuota');
    await ask([User('Hi')]);
    assert.deepEqual(
      server.requests.map((request) => request.model),
      ['gemini-3.8-flash', 'gemini-3.5-flash-lite'],
    );
  });

  for (const [fault, code] of [
    ['invalidKey', 'NoPermissions'],
    ['dailyQuota', 'Blocked'],
    ['modelNotFound', 'NotFound'],
  ]) {
    it(`reports ${fault} as ${code}`, async () => {
      await configure('fallbackModels', []);
      server.fail(fault);
      await assert.rejects(ask([User('Hi')]), { code });
    });
  }

  it('asks before passing the daily cap, and sends nothing if that is declined', async () => {
    await configure('dailyCapUsd', 0);
    const dialog = mock.method(vscode.window, 'showWarningMessage', async () => undefined);
    await assert.rejects(ask([User('Hi')]), { code: 'Blocked' });
    assert.deepEqual([dialog.mock.callCount(), statuses()], [1, []]);
    dialog.mock.mockImplementation(async () => 'Send');
    await ask([User('Hi')]);
    assert.deepEqual(statuses(), [200]);
  });
});
