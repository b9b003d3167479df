import assert from 'node:assert/strict';
import { accountOf } from '../../../src/gemini/connection';
import { accountOfCaller, clientNameOf } from '../../../src/proxy/client';
import { variablesFor, variablesForChild, withoutOuterProxy } from '../../../src/proxy/environment';
import { Upstream } from '../../../src/proxy/upstream';

const PROXY = 'http://127.0.0.1:5000';

describe('where the proxy sends a request', () => {
  const addressOf = (path: string, env = {}) => {
    const target = new Upstream(env).targetOf(path);
    return target.origin + target.path;
  };

  it('is Google’s own host for the back end and location, when no base URL was set', () => {
    const hosts = {
      '/v1beta/models/m:generateContent': 'generativelanguage',
      '/vertex/v1beta1/publishers/google/models/m': 'aiplatform',
      '/vertex/v1/projects/p/locations/global/x': 'aiplatform',
      '/vertex/v1/projects/p/locations/us-central1/x': 'us-central1-aiplatform',
      '/vertex/v1/projects/p/locations/eu/x': 'aiplatform.eu.rep',
      '/vertex/v1/projects/p/locations/example.test#/x': 'aiplatform',
    };
    for (const [path, host] of Object.entries(hosts))
      assert.equal(addressOf(path), `https://${host}.googleapis.com${path.replace('/vertex', '')}`);
  });

  it('is never a gateway for the Gemini API when the client was set up for Vertex AI', () => {
    const env = { GOOGLE_GEMINI_BASE_URL: 'https://gateway.test' };
    assert.match(addressOf('/vertex/v1/projects/p/locations/global/x', env), /^https:\/\/aiplatform\./);
  });

  it('has the version once when the base URL ends in one', () => {
    const env = { GOOGLE_GEMINI_BASE_URL: 'https://gateway.test/gemini/v1beta/' };
    for (const path of ['/v1beta/models', '/models'])
      assert.equal(addressOf(path, env), 'https://gateway.test/gemini/v1beta/models');
  });
});

describe('the proxy’s variables', () => {
  it('exempt the proxy from a company’s proxy', () => {
    const { NO_PROXY, no_proxy } = variablesFor(PROXY, { HTTPS_PROXY: 'http://corp.test', NO_PROXY: '.lan' });
    assert.deepEqual([NO_PROXY, no_proxy], ['.lan,127.0.0.1:5000', '.lan,127.0.0.1:5000']);
  });

  it('are undone inside, unless the user has set another address since', () => {
    const inside = variablesForChild(PROXY, { GOOGLE_GEMINI_BASE_URL: 'https://gateway.test' });
    const { GOOGLE_GEMINI_BASE_URL, GOOGLE_VERTEX_BASE_URL } = withoutOuterProxy(inside);
    assert.deepEqual([GOOGLE_GEMINI_BASE_URL, GOOGLE_VERTEX_BASE_URL], ['https://gateway.test', undefined]);
    const changed = { ...inside, GOOGLE_GEMINI_BASE_URL: 'https://other.test' };
    assert.equal(withoutOuterProxy(changed).GOOGLE_GEMINI_BASE_URL, 'https://other.test');
  });
});

describe('the proxy’s caller', () => {
  it('is named by its User-Agent', () => {
    const names = {
      'GeminiCLI/0.72.0/gemini-3.8-flash (linux; x64; terminal)': 'Gemini CLI',
      'GeminiCLI-acp/0.72.0/auto (darwin; arm64; zed)': 'Gemini CLI',
      'CloudCodeVSCode/0.72.0 (aidev_client; os_type=Linux; proxy_client=geminicli)': 'Gemini CLI',
      'google-genai-sdk/3.12.0 gl-node/v20.20.2': 'Google Gen AI SDK',
      'google-genai-sdk/1.50.0 gl-python/3.12.1 pydantic-ai/1.2': 'pydantic-ai',
      'curl/8.5.0': 'curl',
      '=cmd|$(x)': 'Unnamed client',
      '': 'Unnamed client',
    };
    for (const [agent, name] of Object.entries(names))
      assert.equal(clientNameOf({ 'user-agent': agent }), name);
  });

  it('has the chat’s account for the same key or project, whatever its token', () => {
    const idOf = (path: string, headers = {}) => accountOfCaller(headers, new Upstream({}).targetOf(path)).id;
    const keyed = accountOf({ credentials: { auth: 'apiKey', key: 'k' } }).id;
    assert.deepEqual(
      [idOf('/v1beta/m', { 'x-goog-api-key': 'k' }), idOf('/v1beta/m?alt=sse&key=k')],
      [keyed, keyed],
    );
    assert.notEqual(idOf('/v1beta/m', { 'x-goog-api-key': 'other' }), keyed);
    assert.equal(
      idOf('/vertex/v1/projects/p/locations/eu/m', { authorization: 'Bearer t' }),
      accountOf({ credentials: { auth: 'vertex', project: 'p', location: 'eu' } }).id,
    );
  });
});
