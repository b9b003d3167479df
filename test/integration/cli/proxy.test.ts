import assert from 'node:assert/strict';
import { fileOf } from '../../support/agent-history';
import { CLI, until, useCli } from './support';

/** A client that takes its address from the environment, as Google's SDKs do. */
const CLIENT = `
  const text = require('node:fs').readFileSync(0, 'utf8');
  fetch(process.env.GOOGLE_GEMINI_BASE_URL + '/v1beta/models/gemini-3.8-flash:generateContent', {
    method: 'POST',
    headers: { 'x-goog-api-key': process.env.GEMINI_API_KEY, 'user-agent': 'shop-bot/1.0' },
    body: JSON.stringify({ contents: [{ role: 'user', parts: [{ text }] }] }),
  }).then(async (reply) => console.log(reply.status, await reply.text()));`;

const node = (script: string, ...args: string[]) => ['--', process.execPath, '-e', script, '--', ...args];

describe('leeway run', () => {
  const cli = useCli();

  it('fits the command’s requests, and ends with one line on what it saved', async () => {
    const stdin = fileOf('big', 30_000);
    const { code, stdout, stderr } = await cli.run(['run', '--max-context', '5000', ...node(CLIENT)], {
      stdin,
    });
    assert.equal(code, 0);
    assert.match(stdout, /^200 .*The answer/s);
    assert.ok(cli.server.requests[0].tokens <= 5000);
    assert.match(
      stderr,
      /^Leeway made 1 of 1 answered requests smaller, and saved about [\d,]+ tokens\. .*\$0\.01, if billed\.\n$/,
    );
    const stored = Object.values(cli.stored()).join();
    assert.match(stored, /"client":"shop-bot"/);
    assert.doesNotMatch(stored, new RegExp(`big_1|${cli.server.key}`));
  });

  it('counts what failed, and gives the cost that `usage` does', async () => {
    cli.server.set({ requestsPerDay: 1 });
    const twice = CLIENT.replace(/fetch\(([^]*);$/, 'const ask = () => fetch($1; ask().then(ask);');
    const { stderr } = await cli.run(['run', ...node(twice)], { stdin: 'Hello' });
    assert.match(
      stderr,
      /every answered request fitted \(1\)\. 1 request ended in an error\. Estimated cost: Free\.\n$/,
    );
    assert.match((await cli.run(['usage'])).stdout, /^total .* Free$/m);
  });

  it('does not take a model for missing because a client’s version of the API lacks it', async () => {
    const model = 'gemini-3.1-pro-preview';
    const client = CLIENT.replace('v1beta/models/gemini-3.8-flash', `v1/models/${model}`);
    assert.match((await cli.run(['run', ...node(client)], { stdin: 'Hello' })).stdout, /^404/);
    await cli.run(['ask', '--model', model, 'Hello']);
    assert.equal(cli.server.requests.at(-1).model, model);
  });

  it('hands over the arguments and the exit code, and says when no client came', async () => {
    const script = 'console.log(JSON.stringify(process.argv.slice(1))); process.exit(7)';
    const { code, stdout, stderr } = await cli.run(['run', ...node(script, '--help', 'a b;$c', '').slice(1)]);
    assert.deepEqual([code, JSON.parse(stdout)], [7, ['--help', 'a b;$c', '']]);
    assert.match(stderr, /^No request came through Leeway.*Google login/);
  });

  it('passes a signal on, and reports the command’s death by it as a shell would', async () => {
    const script = `process.once('SIGINT', () => console.log('interrupted')); console.log('ready'); setInterval(() => {}, 1000)`;
    const run = cli.start(['run', ...node(script)]);
    await until(run, () => run.output.stdout.includes('ready'));
    run.child.kill('SIGINT');
    await until(run, () => run.output.stdout.includes('interrupted'));
    run.child.kill('SIGTERM');
    assert.equal((await run.ended).code, 143);
  });

  it('gives the command the terminal, and one Ctrl-C only once', async () => {
    cli.write(
      'agent.js',
      `let count = 0;
       process.on('SIGINT', () => count++ || setTimeout(() => (console.log('count ' + count), process.exit(0)), 300));
       console.log(['ready', process.stdin.isTTY, process.stdout.isTTY].join(' ')); setInterval(() => {}, 1000);`,
    );
    const run = cli.onTerminal('leeway run -- "$NODE" agent.js');
    await until(run, () => run.output.stdout.includes('ready true true'));
    run.child.stdin!.write('\x03');
    const { code, stdout } = await run.ended;
    assert.deepEqual([code, /count \d+/.exec(stdout)?.[0]], [0, 'count 1']);
  });

  it('books a request once when Leeway itself runs inside it', async () => {
    const leeway = ['--', process.execPath, CLI];
    for (const inner of [
      ['run', ...node(CLIENT)],
      ['ask', 'Hello'],
    ]) {
      const { code, stderr } = await cli.run(['run', ...leeway, ...inner], { stdin: 'Hello' });
      assert.deepEqual([code, /No request came through Leeway/.test(stderr)], [0, true]);
    }
    assert.equal(cli.server.requests.length, 2);
  });

  it('applies --daily-cap unless --tier is free', async () => {
    const capped = ['run', '--daily-cap', '0'];
    assert.match((await cli.run([...capped, ...node(CLIENT)], { stdin: 'Hi' })).stdout, /^400 .*--daily-cap/);
    assert.match(
      (await cli.run([...capped, '--tier', 'free', ...node(CLIENT)], { stdin: 'Hi' })).stdout,
      /^200 /,
    );
  });

  it('names a command that is missing, and a base URL that is none', async () => {
    const missing = await cli.run(['run', '--', 'no-such-command']);
    assert.deepEqual([missing.code, missing.stderr], [127, 'error: no-such-command was not found.\n']);
    const wrong = await cli.run(['run', ...node('')], { env: { GOOGLE_GEMINI_BASE_URL: '127.0.0.1' } });
    assert.match(wrong.stderr, /GOOGLE_GEMINI_BASE_URL must begin with https/);
    assert.equal((await cli.run(['run'])).code, 2);
  });
});

describe('leeway serve', () => {
  const cli = useCli();

  it('prints the variables to set, and serves until it is stopped', async () => {
    const run = cli.start(['serve']);
    await until(run, () => run.output.stdout.includes('/vertex\n'));
    const [, url, port] = /^export GOOGLE_GEMINI_BASE_URL=(http:\/\/127\.0\.0\.1:(\d+))\n/.exec(
      run.output.stdout,
    )!;
    const reply = await fetch(`${url}/v1beta/models`, { headers: { 'x-goog-api-key': cli.server.key } });
    assert.ok((await reply.json()).models.length > 0);

    assert.match((await cli.run(['serve', '--port', port])).stderr, /cannot listen on port/);
    const looped = await cli.run(['serve', '--port', port], { env: { GOOGLE_GEMINI_BASE_URL: url } });
    assert.match(looped.stderr, /names port \d+ itself/);
    assert.equal((await cli.run(['serve', '--port', '70000'])).code, 2);
    run.child.kill('SIGINT');
    assert.equal((await run.ended).code, 0);
  });
});
