import assert from 'node:assert/strict';
import { proxyFor } from '../../../src/gemini/network';
import { MODEL, TOOLS, ask, useServer } from './support';

describe('the address of the API', () => {
  const bench = useServer();
  const versionOf = async (suffix, variable?) => {
    await ask(bench.portAt(bench.server.url + suffix, { GOOGLE_GENAI_API_VERSION: variable }));
    return bench.server.log.at(-1).path.split('/models/')[0];
  };

  it('is v1beta, which serves instructions, thinking, tools and preview models', async () => {
    bench.server.set({ versions: ['v1beta'] });
    const request = { model: 'gemini-3-flash-preview', system: 'Hi', thinking: 'low', tools: TOOLS };
    for (const suffix of ['', '/', '/v1beta', '/v1beta/', '/v1beta/models'])
      assert.equal((await ask(bench.portAt(bench.server.url + suffix), request)).kind, 'complete', suffix);
  });

  it('takes the version from the base URL, else from the variable', async () => {
    assert.equal(await versionOf('/v1', 'v1alpha'), '/v1');
    assert.equal(await versionOf('', 'v1alpha'), '/v1alpha');
    assert.equal(await versionOf('', 'beta'), '/v1beta');
    assert.equal(await versionOf('/v1/account/google'), '/v1/account/google/v1beta');
  });

  it('is blamed for a 404, a page or an answer that is not from the API', async () => {
    const { failure } = await ask(bench.portAt(`${bench.server.url}/wrong`));
    const url = `${bench.server.url}/wrong/v1beta/models/${MODEL}:streamGenerateContent`;
    assert.deepEqual([failure.kind, failure.cause, failure.url], ['endpoint', 'address', url]);
    for (const fault of [
      { status: 200, body: '<html>', headers: { 'content-type': 'text/html' } },
      { status: 200, body: { status: 'ok' } },
    ]) {
      bench.server.fail(fault);
      assert.equal((await ask(bench.port)).failure.cause, 'address');
    }
    assert.equal(
      (await ask(bench.portAt(bench.server.url.replace('http', 'https')))).failure.cause,
      'address',
    );
  });
});

describe('the proxy for an address', () => {
  const proxy = 'http://proxy.test:3128';

  it('follows the scheme, and prefers the lower-case variable', () => {
    const env = { HTTPS_PROXY: 'http://upper.test', https_proxy: 'proxy.test:3128' };
    assert.equal(proxyFor(new URL('https://api.test'), env), proxy);
    assert.equal(proxyFor(new URL('http://api.test'), env), undefined);
    assert.equal(proxyFor(new URL('http://api.test'), { HTTP_PROXY: proxy }), proxy);
  });

  for (const [NO_PROXY, url, direct] of [
    ['*', 'https://a.test', true],
    ['other.test, Example.test', 'https://api.example.test', true],
    ['.example.test', 'https://example.test', true],
    ['*.example.test', 'https://api.example.test', true],
    ['example.test', 'https://notexample.test', false],
    ['example.test:443', 'https://example.test', true],
    ['example.test:8443', 'https://example.test', false],
    ['192.0.2.0/24', 'https://192.0.2.7', true],
    ['192.0.2.0/24,192.0.2.0/99', 'https://198.51.100.7', false],
    ['::1', 'https://[::1]:8443', true],
    [',', 'https://example.test', false],
  ]) {
    it(`${direct ? 'is skipped' : 'is used'} for ${url} with NO_PROXY=${NO_PROXY}`, () => {
      assert.equal(proxyFor(new URL(url), { HTTPS_PROXY: proxy, NO_PROXY }), direct ? undefined : proxy);
    });
  }
});
