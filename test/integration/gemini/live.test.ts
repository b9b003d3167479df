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

describe('the live check', () => {
  const bench = useServer();

  it('passes against a server that behaves, and says what the large request may cost', async () => {
    bench.server.set({ window: 20_000 });
    const { code, output } = await runLiveCheck(bench.server.env);
    assert.match(output, /The connection works[^]*would cost about \$[^]*window of 20,000\n$/);
    assert.equal(code, 0);
    assert.deepEqual(
      bench.server.requests.map(({ status }) => status),
      [200, 200, 200, 400],
    );
  });

  it('fails against a server that takes more than its window', async () => {
    bench.server.set({ window: 20_000, enforcedWindow: 99_000 });
    const { code, output } = await runLiveCheck(bench.server.env);
    assert.match(output, /FAILED +Overflow/);
    assert.equal(code, 1);
  });

  it('asks for a key', async () => {
    const { code, output } = await runLiveCheck({ ...bench.server.env, GEMINI_API_KEY: '' });
    assert.match(output, /Set GEMINI_API_KEY/);
    assert.deepEqual([code, bench.server.log], [1, []]);
  });
});
