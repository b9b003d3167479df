import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { shareDailyCap } from '../../../src/core/usage/billing';
import { openStorage } from '../../../src/storage';
import { fillLedger } from '../../support/fill-ledger';
import { billOf } from '../../support/server-bill';
import { request } from '../../unit/monitor/fixtures';
import { until, useCli } from './support';

describe('what the command may spend', () => {
  const cli = useCli();
  const spend = (costUsd: number) => fillLedger(cli.home, [request({ at: Date.now(), costUsd })]);
  const total = async () => JSON.parse((await cli.run(['usage', '--json'])).stdout).total;
  const slowReply = () => ({
    text: Array.from({ length: 400 }, (_, step) => `and so on to ${step * 7919} `),
    chunkDelayMs: 50,
  });

  it('stays within the cap with eight processes at once, whose replies think at length and break off', async () => {
    await spend(8);
    const replies = fc.sample(
      fc.record({
        thinkingTokens: fc.constantFrom(300, 60_000, 65_000),
        fault: fc.constantFrom(undefined, undefined, 'cut' as const),
      }),
      { seed: 8, numRuns: 64 },
    );
    cli.server.set({
      reply: () => ({ text: Array(8).fill('The answer. '), chunkDelayMs: 40, ...replies.pop() }),
    });
    const runs = await Promise.all(
      Array.from({ length: 8 }, (_, run) => cli.run(['ask', `Question ${run}`])),
    );
    const bill = billOf(cli.server.requests);
    assert.ok(bill > 0.5 && bill <= 2, String(bill));
    assert.ok(runs.some(({ code }) => code === 0) && runs.some(({ stderr }) => /daily cap/.test(stderr)));
  });

  it('takes its limits from flags, and its cap otherwise from the editor', async () => {
    await spend(3);
    const ask = (...flags: string[]) => cli.run(['ask', ...flags, 'Hello']);
    await shareDailyCap(openStorage(cli.home, '').sharedMemory, 2);
    assert.match((await ask()).stderr, /daily cap of \$2\.00[^]*assume that you pay[^]*--tier free/);
    assert.match(
      (await ask('--daily-cap', '5', '--confirm-above', '0.01')).stderr,
      /\$0\.01 at which Leeway asks/,
    );
    assert.equal((await ask('--daily-cap', '1,5')).code, 2);
    assert.equal(cli.server.requests.length, 0);
    assert.equal((await ask('--daily-cap', '5')).code, 0);
    assert.equal((await ask('--yes')).code, 0);
    assert.equal((await ask()).code, 1);

    assert.ok((await total()).costUsd > 3);
    assert.equal((await ask('--tier', 'free')).code, 0);
    assert.equal((await total()).costUsd, 3);
  });

  it('keeps the cost of a killed run booked, and does not wait for it', async () => {
    cli.server.set({ reply: slowReply });
    const run = cli.start(['ask', 'Hello']);
    await until(run, () => cli.server.requests.length > 0);
    run.child.kill('SIGKILL');
    await run.ended;
    const { requests, costUsd } = await total();
    assert.ok(requests === 1 && costUsd > 0);
    const { code, stderr } = await cli.run(['ask', '--daily-cap', '0.5', 'Hello']);
    assert.deepEqual([code, /Waiting/.test(stderr)], [1, false]);
    assert.match(stderr, /\$0\.49 counted today/);
  });

  it('keeps the text and the cost when its terminal is closed', async function () {
    if (process.platform === 'win32') this.skip();
    cli.server.set({ reply: slowReply });
    const run = cli.onTerminal('leeway ask --chat notes Hello');
    await until(run, () => run.output.stdout.includes('and so on'));
    run.child.kill('SIGKILL');
    const { ledger, chats } = openStorage(cli.home, 'cli');
    // The command outlives its terminal, and gives up the chat's lock last of all.
    await (
      await chats.open('notes').lock()
    )();
    assert.match((await cli.run(['export', '--chat', 'notes'])).stdout, /and so on/);
    const settled = (await ledger.read(0)).find((record) => record.kind === 'request')!;
    assert.ok(settled.outcome === 'stopped' && settled.costUsd! > 0);
  });
});
