import assert from 'node:assert/strict';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createGemini } from '../../../src/gemini';
import { ACCESS_TOKEN, apiError, startGeminiServer } from '../../gemini-server';
import { MODEL, ask, useServer } from './support';

const VERTEX = { auth: 'vertex', project: 'my-project', location: 'us-central1' };

describe('signing in', () => {
  const bench = useServer();
  const portFor = (credentials, baseUrl = bench.server.url) =>
    createGemini(async () => ({ credentials, baseUrl }));
  const grants = () => bench.server.log.filter(({ method }) => method === 'token').length;
  let folder, elsewhere, before;

  it('takes a key that is not permitted for refused, and a busy server for no refusal', async () => {
    bench.server.fail('permission', { method: 'list' });
    assert.match((await bench.port.refusal()).message, /does not have permission/);
    bench.server.fail('overloaded', { method: 'list' });
    assert.equal(await bench.port.refusal(), undefined);
  });

  // The environment contradicts every sign-in, and names a second server that must never hear a thing.
  beforeEach(async () => {
    before = { ...process.env };
    folder = await mkdtemp(join(tmpdir(), 'leeway-sign-in-'));
    elsewhere = await startGeminiServer({ key: 'key-from-the-environment' });
    Object.assign(process.env, await bench.server.signIn(folder), elsewhere.env, {
      GOOGLE_GENAI_USE_VERTEXAI: 'true',
      GOOGLE_GENAI_API_VERSION: 'v9',
      GOOGLE_CLOUD_LOCATION: 'elsewhere',
    });
  });

  afterEach(async () => {
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, before);
    await Promise.all([elsewhere.close(), rm(folder, { recursive: true })]);
    assert.deepEqual(elsewhere.log, []);
  });

  for (const [credentials, prefix, host] of [
    [{ auth: 'apiKey' }, '/v1beta', 'generativelanguage'],
    [{ auth: 'vertexExpress' }, '/v1beta1/publishers/google', 'aiplatform'],
    [{ auth: 'google', project: 'my-project' }, '/v1beta', 'generativelanguage'],
    [
      VERTEX,
      '/v1beta1/projects/my-project/locations/us-central1/publishers/google',
      'us-central1-aiplatform',
    ],
  ] as const) {
    const usesKey = !('project' in credentials);
    const complete = () => (usesKey ? { ...credentials, key: bench.server.key } : credentials);

    it(`chats and lists models with ${credentials.auth}, whatever the environment says`, async () => {
      const port = portFor(complete());
      assert.equal((await ask(port)).kind, 'complete');
      assert.equal((await port.listModels())[0].id, MODEL);
      const [{ auth, path, headers }] = bench.server.requests;
      assert.deepEqual(
        [auth, path],
        [credentials.auth, `${prefix}/models/${MODEL}:streamGenerateContent?alt=sse`],
      );
      assert.equal(headers['x-goog-user-project'], auth === 'google' ? 'my-project' : undefined);
      assert.equal(grants(), usesKey ? 0 : 1);
      assert.equal(process.env.GEMINI_API_KEY, elsewhere.key);
    });

    it(`addresses Google's own host with ${credentials.auth} and no base URL`, async () => {
      const { fetch } = globalThis;
      const hosts = [];
      globalThis.fetch = async (url, init) => {
        if (new URL(url).origin === bench.server.url) return fetch(url, init);
        hosts.push(new URL(url).origin);
        return new Response('', { status: 500 });
      };
      await ask(createGemini(async () => ({ credentials: complete() }))).finally(
        () => (globalThis.fetch = fetch),
      );
      assert.deepEqual(hosts, [`https://${host}.googleapis.com`]);
    });
  }

  it('tells the account without a request', async () => {
    assert.equal((await portFor(VERTEX).account()).project, 'my-project');
    assert.deepEqual(bench.server.log, []);
  });

  it('follows a change of key', async () => {
    let key = 'wrong-key';
    const port = createGemini(async () => ({
      credentials: { auth: 'apiKey', key },
      baseUrl: bench.server.url,
    }));
    assert.equal((await ask(port)).failure.kind, 'auth');
    key = bench.server.key;
    assert.equal((await ask(port)).kind, 'complete');
  });

  it('reports missing or revoked credentials, and picks up new ones', async () => {
    const port = portFor({ auth: 'google' });
    await rm(process.env.GOOGLE_APPLICATION_CREDENTIALS);
    assert.equal((await ask(port)).failure.kind, 'auth');
    await bench.server.signIn(folder);
    bench.server.fail({ status: 400, body: { error: 'invalid_grant' } }, { method: 'token' });
    assert.equal((await ask(port)).failure.kind, 'auth');
    assert.equal((await ask(port)).kind, 'complete');
  });

  it('stops while the token endpoint hangs', async () => {
    bench.server.fail('hang', { method: 'token' });
    const controller = new AbortController();
    const outcome = ask(portFor(VERTEX), {}, undefined, controller.signal);
    while (grants() === 0) await sleep(10);
    controller.abort();
    assert.equal((await outcome).kind, 'stopped');
  });

  it('follows no redirect', async () => {
    for (const method of ['generate', 'list'])
      bench.server.fail(
        { status: 307, body: '', headers: { location: `${elsewhere.url}/v1/models` } },
        { method },
      );
    assert.match((await ask(bench.port)).failure.message, /redirects/);
    assert.deepEqual(await bench.port.listModels(), []);
  });

  it('hides a credential that the server echoes', async () => {
    const { key } = bench.server;
    for (const [port, secret] of [
      [bench.port, key],
      [portFor(VERTEX), ACCESS_TOKEN],
    ])
      for (const padding of ['', 'x'.repeat(580)]) {
        const error = apiError(400, 'INVALID_ARGUMENT', `${padding} Bad: ${secret}`);
        for (const fault of [error, { raw: [JSON.stringify(error.body)] }]) {
          bench.server.fail(fault);
          assert.equal((await ask(port)).failure.message, `${padding} Bad: [hidden]`.trim());
        }
      }
  });

  it('refuses an unusable key, project, location or base URL without repeating it', async () => {
    const key = { auth: 'apiKey', key: 'key' };
    for (const [port, pattern] of [
      [portFor({ ...key, key: 'secret\nkey' }), /key holds/],
      [portFor({ ...key, key: 'secret\u200bkey' }), /key holds/],
      [portFor({ ...VERTEX, location: 'secret/#' }), /location/],
      [portFor({ ...VERTEX, project: '../secret' }), /project/],
      [portFor(key, 'secret'), /base URL/],
      [portFor(key, bench.server.url.replace('//', '//user:secret@')), /base URL/],
    ]) {
      const { message } = (await ask(port)).failure;
      assert.match(message, pattern);
      assert.doesNotMatch(message, /secret/);
    }
    assert.deepEqual(bench.server.log, []);
  });
});
