import assert from 'node:assert/strict';
import { openSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { logOf, until, useCli } from './support';

const LONG_REPLY = logOf(40);

describe('leeway ask', () => {
  const cli = useCli();

  it('prints the answer alone on stdout, and keeps nothing but usage', async () => {
    const run = await cli.run(['ask', '--model', 'models/gemini-3.5-flash-lite', 'What is a narwhal?']);
    assert.deepEqual([run.code, run.stdout], [0, 'The answer.\n']);
    assert.ok(run.stderr.includes(` · ${cli.server.requests[0].tokens} tokens in, `));
    assert.match(run.stderr, /^[█░]{20} [\d,]+ \/ 1,048,576 tokens \(0%\).*\ngemini-3.5-flash-lite/);
    assert.deepEqual(
      Object.keys(cli.stored()).filter((file) => !/^(ledger|memory)/.test(file)),
      [],
    );
    assert.match(JSON.stringify(cli.stored()), /gemini-3.5-flash-lite/);
    assert.doesNotMatch(JSON.stringify(cli.stored()), /narwhal/);
  });

  it('asks first when usage cannot be stored, since the cap would miss it', async () => {
    cli.write('taken/ledger', '');
    const refused = await cli.run(['ask', 'Hello'], { env: { LEEWAY_HOME: 'taken' } });
    assert.match(refused.stderr, /cannot be held to your daily cap.*taken/);
    assert.deepEqual([refused.code, cli.server.requests.length], [1, 0]);
    const run = await cli.run(['ask', '--yes', 'Hello'], { env: { LEEWAY_HOME: 'taken' } });
    assert.deepEqual([run.code, run.stdout], [0, 'The answer.\n']);
    assert.equal(run.stderr.match(/^warning: Could not record usage: .*taken/gm)?.length, 1);
  });

  it('attaches stdin when told to, and else says that it does not', async () => {
    await cli.run(['ask', '--attach', '-', 'Review'], { stdin: '+quince\r\n' });
    assert.match(cli.server.requests[0].text, /File stdin\n```\n\+quince\n```/);
    const { stdout } = await cli.onTerminal('echo quince | leeway ask Review').ended;
    assert.match(stdout, /piped to stdin is not sent/);
    assert.doesNotMatch(cli.server.requests[1].text, /quince/);
    assert.match((await cli.run(['ask', '--attach', '-', '-'], { stdin: 'a' })).stderr, /not both/);
  });

  it('continues a named chat, and exports it', async () => {
    await cli.run(['ask', '--chat', '../내 chat', 'First']);
    await cli.run(['ask', '--chat', '../내 chat', '-'], { stdin: Buffer.from('\ufeffSecond', 'utf16le') });
    assert.match(cli.server.requests[1].text, /First\s*The answer\.\s*Second$/);
    const { stdout } = await cli.run(['export', '--chat', '../내 chat']);
    assert.match(
      stdout,
      /^# First\n\n## You\n\nFirst\n\n## Gemini.*The answer\.\n\n## You\n\nSecond\n\n## Gemini/s,
    );
  });

  it('fits an attachment to the cap, and says what it read', async () => {
    cli.write('logs/big.log', logOf(5000));
    const run = await cli.run([
      'ask',
      '--attach',
      'logs',
      '--max-context',
      '20,000',
      '--focus',
      '5000',
      'When was entry 4321?',
    ]);
    assert.equal(run.code, 0);
    assert.match(run.stderr, /Made to fit\. Tokens in full: [\d,]+ \/ 20,000/);
    assert.match(run.stderr, /Read 0 files whole, 1 in part/);
    assert.match(cli.server.requests[0].text, /entry 4321 was/);
    assert.ok(cli.server.requests[0].tokens < 6500);
  });

  it('reads everything, also of an attachment from an earlier question', async () => {
    cli.write('big.log', logOf(3000));
    const ask = ['ask', '--chat', 'logs', '--max-context', '15000'];
    await cli.run([...ask, '--attach', 'big.log', 'What is this?']);
    const run = await cli.run([...ask, '--read-everything', 'List every entry']);
    assert.deepEqual([run.code, run.stdout], [0, 'The answer.\n']);
    assert.match(run.stderr, /[█░]{10} /);
    const seen = cli.server.requests.slice(1).flatMap(({ text }) => text.match(/entry \d+ was/g) ?? []);
    assert.equal(new Set(seen).size, 3000);
  });

  it('says how much of the closing meter is only room for a Focus', async () => {
    cli.write('big.log', logOf(3000));
    const { stderr } = await cli.run([
      'ask',
      '--max-context',
      '15000',
      '--attach',
      'big.log',
      '--read-everything',
      'List',
    ]);
    assert.match(stderr, /of your context cap, [\d,]+ of them room for the next question’s Focus\n/);
  });

  it('prints a retried answer once', async () => {
    cli.server.set({ reply: () => LONG_REPLY });
    cli.server.fail('cut');
    const run = await cli.run(['ask', 'Hi']);
    assert.deepEqual([run.code, run.stdout, cli.server.requests.length], [0, LONG_REPLY, 2]);
  });

  it('fails when the reply is unfinished, and prints what came', async () => {
    cli.server.set({ reply: () => ({ text: 'Half an', finishReason: 'MAX_TOKENS' }) });
    const run = await cli.run(['ask', '--chat', 'a', 'Hi']);
    assert.deepEqual([run.code, run.stdout], [1, 'Half an\n']);
    assert.match(run.stderr, /output limit[^]*ask "Continue" with the same --chat/);
  });

  it('says how to set a key that is missing or wrong, and never shows it', async () => {
    for (const key of ['', 'a-wrong-key']) {
      const run = await cli.run(['ask', 'Hi'], { env: { GEMINI_API_KEY: key } });
      assert.deepEqual([run.code, run.stdout], [1, '']);
      assert.match(run.stderr, /Set GEMINI_API_KEY/);
      assert.doesNotMatch(run.stderr, /a-wrong-key/);
    }
  });

  it('keeps control codes from a pipe, and gives them to a file', async () => {
    const reply = 'a\x1b]52;c;aGk=\x07b\x9b2J\rc\r\n\td\n';
    cli.server.set({ reply: () => reply });
    assert.equal(
      (await cli.run(['ask', 'Hi'])).stdout,
      'a\\u001b]52;c;aGk=\\u0007b\\u009b2J\\u000dc\r\n\td\n',
    );
    const file = path.join(cli.folder, 'out.txt');
    await cli.run(['ask', 'Hi'], { stdout: openSync(file, 'w') });
    assert.equal(readFileSync(file, 'utf8'), reply);
  });

  describe('needing a confirmation', () => {
    beforeEach(() => cli.write('.env', 'COLOUR=teal'));
    const ask = 'ask --attach .env Hi';

    it('refuses with no terminal, and goes on with --allow-secrets', async () => {
      const refused = await cli.run(ask.split(' '), { stdin: 'yes\n' });
      assert.match(refused.stderr, /looks like a secret[^]*no terminal.*--allow-secrets/);
      assert.deepEqual([refused.code, cli.server.requests.length], [1, 0]);
      assert.equal((await cli.run([...ask.split(' '), '--allow-secrets'])).code, 0);
      assert.match(cli.server.requests[0].text, /COLOUR=teal/);
    });

    it('refuses a dear send with no terminal', async () => {
      cli.write('big.log', logOf(50_000));
      const run = await cli.run(['ask', '--model', 'gemini-3.1-pro-preview', '--attach', 'big.log', 'Hi']);
      assert.match(run.stderr, /would cost about \$\d[^]*--yes/);
      assert.deepEqual([run.code, cli.server.requests.length], [1, 0]);
    });

    const answers = [
      [`leeway ${ask}`, 'y\n', 0],
      [`leeway ${ask}`, '\n', 1],
      [`leeway ${ask}`, '\x03', 130],
      ['echo Hi | leeway ask --attach .env -', 'y\n', 0],
    ] as const;
    for (const [line, keys, code] of answers) {
      it(`asks on a terminal: ${line}, then ${JSON.stringify(keys)}`, async () => {
        const run = cli.onTerminal(line);
        await until(run, () => run.output.stdout.includes('Go on?'));
        run.child.stdin!.write(keys);
        assert.deepEqual([(await run.ended).code, cli.server.requests.length], [code, code === 0 ? 1 : 0]);
      });
    }
  });

  it('streams to a terminal, where Ctrl-C keeps the partial reply', async () => {
    cli.server.set({ reply: () => LONG_REPLY });
    cli.server.fail('stall');
    const run = cli.onTerminal('leeway ask --chat a Hi');
    await until(run, () => run.output.stdout.includes('entry 0'));
    run.child.stdin!.write('\x03');
    assert.equal((await run.ended).code, 130);
    assert.match((await cli.run(['export', '--chat', 'a'])).stdout, /entry 0[^]*This reply was stopped/);
  });

  it('marks on a terminal where a retried attempt ends', async () => {
    cli.server.set({ reply: () => LONG_REPLY });
    cli.server.fail('cut');
    const { stdout } = await cli.onTerminal('leeway ask Hi').ended;
    assert.match(stdout, /entry 0 [^]*\[The reply above is unfinished\.\][^]*entry 0 [^]*entry 39 /);
  });
});
