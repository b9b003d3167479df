// Through `vscode.lm`, VS Code 1.114 passes on neither a cancellation in mid-reply nor a change of models, and
// takes system messages only from its own Chat. These tests therefore call the provider as the editor would.
import assert from 'node:assert/strict';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { mock } from 'node:test';
import * as vscode from 'vscode';
import { DEFAULT_SETTINGS } from '../../../src/core/types/settings';
import { Lazy } from '../../../src/editor/common/lazy';
import { registerProvider } from '../../../src/editor/provider';
import { ModelList } from '../../../src/editor/provider/model-list';
import { connectionFromEnvironment } from '../../../src/gemini/connection';
import { createLeeway } from '../../../src/runtime';
import { eventually } from '../eventually';
import { extension, startServer } from './support';

const log = { info() {}, warn() {} };
const message = (role, text) => ({ role, content: [new vscode.LanguageModelTextPart(text)] });

describe('the provider, called directly', () => {
  let server, home, runtime, provider, registration, source, environment, signIn, state;

  const respond = (messages, report = () => {}) =>
    provider.provideLanguageModelChatResponse(
      { id: 'gemini-3.8-flash' },
      messages,
      {},
      { report },
      source.token,
    );
  const budgets = async () =>
    (await provider.provideLanguageModelChatInformation({ silent: true })).map(
      (model) => model.maxInputTokens,
    );

  /** As at a start-up, with what earlier ones have stored. */
  function register() {
    registration?.dispose();
    const core = new Lazy(async () => runtime.leeway);
    const accounts = {
      onDidChange: signIn.event,
      connect: async () => connectionFromEnvironment(environment),
    };
    const memento = { get: (key) => state.get(key), update: async (key, value) => state.set(key, value) };
    const models = new ModelList(core, accounts, memento, log);
    registration = vscode.Disposable.from(models, registerProvider(core, models));
    // Activation ends by announcing the account.
    signIn.fire();
    return core;
  }

  beforeEach(async () => {
    server = await startServer();
    environment = server.env;
    home = await mkdtemp(path.join(tmpdir(), 'leeway-provider-'));
    runtime = createLeeway({
      distDir: path.join(extension.extensionPath, 'dist'),
      home,
      workspace: 'test',
      settings: () => DEFAULT_SETTINGS,
      connect: async () => connectionFromEnvironment(environment),
      log,
    });
    mock.method(vscode.lm, 'registerLanguageModelChatProvider', (_vendor, given) => {
      provider = given;
      return { dispose() {} };
    });
    signIn = new vscode.EventEmitter();
    state = new Map();
    register();
    source = new vscode.CancellationTokenSource();
  });

  afterEach(async () => {
    mock.restoreAll();
    registration.dispose();
    await Promise.all([runtime.dispose(), server.close()]);
    await rm(home, { recursive: true, maxRetries: 5 });
  });

  it('sends system messages as the instruction, and stores only the usage', async () => {
    await respond([message(3, 'Be brief.'), message(1, 'Hi')]);
    assert.deepEqual([server.requests[0].system, server.requests[0].text.trim()], ['Be brief.', 'Hi']);
    const records = await runtime.leeway.ledger.read(0);
    assert.deepEqual(
      records.map(({ purpose, outcome }) => [purpose, outcome]),
      [['provider', 'complete']],
    );
    assert.deepEqual(await runtime.leeway.chats.list(), []);
  });

  it('stops in mid-reply when it is cancelled', async () => {
    server.set({ reply: () => ({ text: Array(1000).fill('word '), chunkDelayMs: 200 }) });
    await respond([message(1, 'Go on')], () => source.cancel());
    const records = await runtime.leeway.ledger.read(0);
    assert.deepEqual(
      records.map(({ outcome }) => outcome),
      ['stopped'],
    );
  });

  it('lists the models without starting the core, unless the sign-in has changed', async () => {
    const listed = await budgets();
    assert.ok(listed.length > 0);
    const core = register();
    assert.deepEqual([await budgets(), core.started], [listed, undefined]);
    environment = { ...environment, GEMINI_API_KEY: 'another' };
    await budgets();
    assert.ok(core.started);
  });

  it('announces a learned limit and a sign-out', async () => {
    let announcements = 0;
    provider.onDidChangeLanguageModelChatInformation(() => announcements++);
    await eventually(() => assert.equal(announcements, 1));
    server.set({ enforcedWindow: 4000 });
    await respond([message(1, 'One. '.repeat(3000)), message(2, 'Yes.'), message(1, 'Two.')]);
    await eventually(() => assert.equal(announcements, 2));
    assert.ok((await budgets()).includes(4000));
    environment = {};
    signIn.fire();
    await eventually(() => assert.equal(announcements, 3));
    assert.deepEqual(await budgets(), []);
  });
});
