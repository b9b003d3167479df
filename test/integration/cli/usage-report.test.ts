import assert from 'node:assert/strict';
import { appendFileSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fillLedger } from '../../support/fill-ledger';
import { header, loggedReply, writeSessionFile } from '../../support/gemini-cli-sessions';
import { billOf } from '../../support/server-bill';
import { request } from '../../unit/monitor/fixtures';
import { useCli } from './support';

const NOON = '2027-01-05T12:00:00Z';

describe('leeway usage', () => {
  const cli = useCli();
  const write = (name, contents) => writeSessionFile(cli.folder, name, contents);

  async function report(args: string[] = [], TZ = 'UTC') {
    const { code, stdout, stderr } = await cli.run(['usage', '--json', ...args], {
      env: { TZ, GEMINI_API_KEY: '' },
    });
    assert.equal(code, 0, stderr);
    const { rows, total } = JSON.parse(stdout);
    return { total, stderr, inputs: Object.fromEntries(rows.map(({ key, input }) => [key, input])) };
  }

  it('agrees with the server on what Leeway asked', async () => {
    await cli.run(['ask', 'Hello']);
    const { total, inputs } = await report(['--by', 'source']);
    const { promptTokenCount: input, candidatesTokenCount: output } = cli.server.requests[0].usage!;
    assert.deepEqual([inputs, total.requests, total.output], [{ cli: input }, 1, output]);
    assert.ok(Math.abs(total.costUsd - billOf(cli.server.requests)) < 1e-6);
  });

  it('counts each of Gemini CLI’s replies once, in both formats, rewound or not, wherever it was copied', async () => {
    const [old, first, second] = [
      loggedReply('old', NOON, 1),
      loggedReply('first', NOON, 10),
      loggedReply('second', NOON, 100),
    ];
    const document = JSON.stringify({ ...header('s'), messages: [old] }, null, 2);
    const decoy = [
      { name: 'save', args: { tokens: second.tokens, messages: [loggedReply('decoy', NOON, 7)] } },
    ];
    const { tokens, ...afterCalls } = loggedReply('late', NOON, 1000);
    write(`${'a'.repeat(64)}/chats/session-s.json`, document);
    write('shop/.project_root', '/work/shop');
    write('shop/chats/session-s.json', `\ufeff${document}`);
    write('shop/chats/session-s.jsonl', [
      header('s'),
      old,
      { ...first, tokens: null },
      first,
      { ...first, toolCalls: decoy },
      { $rewindTo: 'first' },
      { $set: { messages: [old, second] } },
      { ...afterCalls, content: 'é'.repeat(400_000), toolCalls: decoy, tokens },
    ]);
    write('shop/chats/s/helper.jsonl', [header('helper'), loggedReply('helper', NOON, 10_000)]);
    const { total, inputs, stderr } = await report(['--by', 'project']);
    assert.deepEqual([inputs, stderr], [{ '/work/shop': 11_111 }, '']);
    assert.deepEqual([total.requests, total.output, total.thinking], [5, 500, 100]);
    assert.equal(total.listPriceUsd, total.costUsd);
    assert.deepEqual((await report(['--by', 'session'])).inputs, { s: 11_111 });
    assert.deepEqual((await report(['--no-gemini-cli'])).inputs, {});
  });

  it('counts a request that was both proxied and logged once', async () => {
    const usage = { input: 500, cached: 0, output: 100, thinking: 20 };
    await fillLedger(cli.home, [request({ at: Date.parse(NOON) + 40, purpose: 'proxy', usage })]);
    write('shop/chats/session-s.jsonl', [
      header('s'),
      loggedReply('a', NOON, 500),
      loggedReply('b', NOON, 500),
      loggedReply('c', NOON, 1),
    ]);
    assert.deepEqual((await report(['--by', 'source'])).inputs, { proxy: 500, 'gemini-cli': 501 });
  });

  it('goes by the local day, and prices a request as of its time', async () => {
    write('shop/chats/session-s.jsonl', [
      header('s'),
      loggedReply('a', '2026-12-31T23:00Z', 1e6),
      loggedReply('b', '2027-01-01T02:00Z', 2e6),
    ]);
    const { inputs, total } = await report();
    assert.deepEqual([inputs, total.costUsd], [{ '2026-12-31': 1e6, '2027-01-01': 2e6 }, 3.75135]);
    assert.deepEqual((await report([], 'America/Los_Angeles')).inputs, { '2026-12-31': 3e6 });
    assert.deepEqual((await report(['--since', '2027-01-01', '--by', 'month'])).inputs, { '2027-01': 2e6 });
    assert.equal((await cli.run(['usage', '--since', '2027-02-30'])).code, 2);
    const { stdout, stderr } = await cli.run(['usage']);
    assert.match(stdout, /^total +2 +3,000,000 +0 +200 +40 +\$3\.75\*$/m);
    assert.match(stderr, /list prices/);
  });

  it('names a torn, foreign or newer file, and counts the rest', async () => {
    const torn = write('shop/chats/session-torn.jsonl', [header('torn'), loggedReply('a', NOON, 5)]);
    appendFileSync(torn, '{"id":"b","timestamp":"2027');
    utimesSync(torn, 1, 1);
    write('shop/chats/session-foreign.jsonl', [{ event: 'start' }]);
    write('shop/chats/session-newer.jsonl', [
      header('newer'),
      loggedReply('c', NOON, 0, { tokens: { prompt: 9 } }),
    ]);
    for (let run = 0; run < 2; run++) {
      const { total, stderr } = await report();
      assert.equal(total.input, 5);
      assert.deepEqual(stderr.match(/session-\w+/g), ['session-foreign', 'session-newer', 'session-torn']);
    }
  });

  it('follows files that grow and go, and survives a damaged cache', async () => {
    const path = write('shop/chats/session-s.jsonl', [header('s'), loggedReply('a', NOON, 1)]);
    assert.equal((await report()).total.input, 1);
    appendFileSync(path, `${JSON.stringify(loggedReply('b', NOON, 2))}\r\n`);
    assert.equal((await report()).total.input, 3);
    const cache = join(cli.home, 'cache');
    writeFileSync(join(cache, readdirSync(cache)[0]), 'damaged');
    assert.equal((await report()).total.input, 3);
    rmSync(path);
    assert.equal((await report()).total.input, 0);
  });
});
