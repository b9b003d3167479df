import assert from 'node:assert/strict';
import { apiError } from '../../gemini-server';
import { useCli } from './support';

describe('leeway doctor', () => {
  const cli = useCli();
  const statusesIn = (report) =>
    [...report.matchAll(/^(ok|warning|FAILED|unchecked) /gm)].map(([, status]) => status);
  beforeEach(() => cli.server.set({ reply: undefined }));

  it('passes every check, and cannot cost a cent on the dearest model', async () => {
    const { code, stdout } = await cli.run(['doctor', '--model', 'gemini-4-argon']);
    assert.deepEqual([code, statusesIn(stdout)], [0, Array(7).fill('ok')], stdout);
    assert.match(stdout, /Leeway counted (\d+) tokens, and the server \1\./);
    const most = cli.server.requests.map(
      ({ tokens, body }) => tokens * 4 + body.generationConfig.maxOutputTokens * 20,
    );
    assert.equal(most.length, 3);
    assert.ok(most.reduce((a, b) => a + b) / 1e6 < 0.01);
    assert.equal(
      JSON.parse((await cli.run(['usage', '--json'])).stdout).total.input,
      cli.server.requests.reduce((sum, { tokens }) => sum + tokens, 0),
    );
  });

  for (const [row, env, args, remedy] of [
    [
      'Endpoint',
      () => ({ GOOGLE_GEMINI_BASE_URL: `${cli.server.url}/a-secret-in-the-path` }),
      [],
      /base URL/,
    ],
    ['Proxy', () => ({ HTTP_PROXY: 'socks5://user:secret@127.0.0.1' }), [], /HTTPS_PROXY/],
    ['Sign-in', () => ({ GEMINI_API_KEY: 'secret-key' }), [], /Set GEMINI_API_KEY/],
    ['Sign-in', () => ({ GEMINI_API_KEY: '' }), [], /Set GEMINI_API_KEY/],
    ['Model', () => ({}), ['--model', 'gemini-3.8-flahs'], /misspelt/],
    ['Tool step', () => ({ GOOGLE_GENAI_API_VERSION: 'v1' }), [], /v1beta/],
  ] as const) {
    it(`fails at ${row} alone, with the remedy ${remedy} and no secret`, async () => {
      const { code, stdout, stderr } = await cli.run(['doctor', ...args], { env: env() });
      assert.deepEqual(
        [code, stdout.match(/^FAILED +.{15}/gm).map((line) => line.slice(6).trim())],
        [1, [row]],
        stdout,
      );
      assert.match(stdout, remedy);
      assert.doesNotMatch(stdout + stderr, /secret|simulated-key/);
    });
  }

  it('hides a key that the server repeats, and warns of a count that is far off', async () => {
    cli.server.set({
      countScale: 1.5,
      reply: ({ body }) =>
        body.tools ? { fault: apiError(500, 'INTERNAL', `Bad ${cli.server.key}`) } : undefined,
    });
    const { stdout } = await cli.run(['doctor']);
    assert.deepEqual(statusesIn(stdout).slice(-2), ['FAILED', 'warning']);
    assert.match(stdout, /Bad \[hidden\]/);
  });
});
