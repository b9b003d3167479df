import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { useServer } from './support';

function runLiveCheck(env) {
  return new Promise((resolve) => {
    execFile(process.execPath, ['--import', 'tsx', 'test/live/main.ts'], { env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, output: stdout + stderr }),
    );
  });
}

function reply({ body, question }) {
  if (!body.tools) return undefined;
  return body.contents.length === 1 ? { calls: [{ name: 'get_word' }] } : `The tool said ${question}`;
}

describe('the live check', () => {
  const bench = useServer();

  it('passes against a server that behaves, and says first what it may cost', async () => {
    bench.server.set({ window: 20_000, reply });
    const { code, output } = await runLiveCheck(bench.server.env);
    assert.match(output, /^Five requests.*\$[^]*window of 20,000\n4 passed, 0 failed\n$/);
    assert.equal(code, 0);
    assert.deepEqual(
      bench.server.requests.map(({ status }) => status),
      [200, 200, 200, 200, 400],
    );
  });

  it('fails each check against a server that does not', async () => {
    bench.server.set({ window: 20_000, enforcedWindow: 99_000, countScale: 1.5 });
    bench.server.fail('cut');
    const { code, output } = await runLiveCheck(bench.server.env);
    assert.match(output, /0 passed, 4 failed/);
    assert.equal(code, 1);
  });

  it('asks for a key', async () => {
    const { code, output } = await runLiveCheck({ ...bench.server.env, GEMINI_API_KEY: '' });
    assert.match(output, /Set GEMINI_API_KEY/);
    assert.deepEqual([code, bench.server.log], [1, []]);
  });
});
