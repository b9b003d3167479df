import assert from 'node:assert/strict';
import { join } from 'node:path';
import { startGeminiServer } from '../../gemini-server';
import { MAIN_JOB } from '../../support/main-job';
import { makeCertificate, startProxy } from '../../support/network';
import { useCli } from './support';

describe('leeway ask with a misspelt model', () => {
  const cli = useCli();

  it('fails, this time and the next, and asks no other model', async () => {
    for (let run = 0; run < 2; run++) {
      const { code, stdout, stderr } = await cli.run(['ask', '--model', 'gemini-3.8-flahs', 'Hi']);
      assert.deepEqual([code, stdout], [1, '']);
      assert.match(stderr, /gemini-3.8-flahs was not found/);
    }
    assert.deepEqual(
      cli.server.requests.map(({ status }) => status),
      [404, 404],
    );
  });
});

describe('leeway ask on a server that reports no usage', () => {
  const cli = useCli();

  it('marks what it books as an estimate', async () => {
    cli.server.fail('noUsage');
    await cli.run(['ask', 'Hi']);
    const { stdout, stderr } = await cli.run(['usage']);
    assert.match(stdout, /total .* ~/);
    assert.match(stderr, /^~ Includes estimates/);
  });
});

describe('leeway ask on a company network', () => {
  const cli = useCli();
  let server, proxy, env;

  beforeEach(async () => {
    const certificate = makeCertificate(cli.folder);
    server = await startGeminiServer({ tls: certificate.tls });
    proxy = await startProxy(server.url);
    env = { ...server.env, HTTPS_PROXY: proxy.url, NODE_EXTRA_CA_CERTS: certificate.path };
  });
  afterEach(() => (proxy.close(), server.close()));

  it('does the main job through HTTPS_PROXY', async () => {
    MAIN_JOB.writeFolder(join(cli.folder, 'shop'));
    server.set(MAIN_JOB.server);
    const { code, stdout, stderr } = await cli.run(['ask', '--attach', 'shop', MAIN_JOB.question], { env });
    assert.deepEqual([code, stdout.trim()], [0, MAIN_JOB.answer], stderr);
    assert.deepEqual(
      server.requests.map(({ status }) => status),
      [200, 200],
    );
    assert.ok(proxy.tunnels.length > 0);
  });

  it('goes direct to a host in NO_PROXY', async () => {
    const { code } = await cli.run(['ask', 'Hi'], { env: { ...env, NO_PROXY: 'example.test,127.0.0.1' } });
    assert.deepEqual([code, proxy.tunnels], [0, []]);
  });

  for (const [name, change, remedy] of [
    ['an unknown certificate', () => ({ NODE_EXTRA_CA_CERTS: '' }), /NODE_EXTRA_CA_CERTS/],
    ['the same with no proxy', () => ({ NODE_EXTRA_CA_CERTS: '', HTTPS_PROXY: '' }), /NODE_EXTRA_CA_CERTS/],
    ['a wrong password', () => ({ HTTPS_PROXY: proxy.url.replace('password', 'hunter2') }), /HTTPS_PROXY/],
    ['a SOCKS proxy', () => ({ HTTPS_PROXY: 'socks5://user:hunter2@127.0.0.1' }), /not an http/],
    ['a wrong path', () => ({ GOOGLE_GEMINI_BASE_URL: `${server.url}/api` }), /not found at this URL/],
  ] as const) {
    it(`stops at once at ${name}, and names the remedy`, async () => {
      const { code, stderr } = await cli.run(['ask', 'Hi'], { env: { ...env, ...change() } });
      assert.equal(code, 1);
      assert.match(stderr, remedy);
      assert.doesNotMatch(stderr, /retr(?:ied|ying)|switch|hunter2/i);
    });
  }
});
