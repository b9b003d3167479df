import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { tokenizer } from '../../support/tokenizer';
import { GOOGLE_KEY, png } from '../../unit/files/fixtures';
import { fileOf } from '../../support/agent-history';
import { useCli } from './support';

const NO_KEY = { env: { GEMINI_API_KEY: '' } };
const code = (name, length = 150) =>
  Array.from({ length }, (_, at) => `def ${name}_step${at}(value):\n    return value + ${at}\n\n`).join('');
const filesIn = (text) => [
  ...new Set(Array.from(text.matchAll(/File ([\w/.-]+)/g), (match: any) => match[1])),
];
const told = (stderr) => Number(/([\d,]+) tokens: /.exec(stderr)![1]!.replaceAll(',', ''));

describe('leeway pack', () => {
  const cli = useCli();
  const pack = (...args) => cli.run(['pack', ...args], NO_KEY);
  function writeShop() {
    for (let at = 0; at < 60; at++) cli.write(`shop/area${at}.py`, code(`area${at}`));
    cli.write('shop/billing.py', `${code('bill', 60)}def compute_refund(order):\n    return order.total\f\n`);
  }

  it('prints what fits whole and masked, with its exact count, no key and no request', async () => {
    cli.write('app/a.ts', `const key = '${GOOGLE_KEY}';\n`);
    cli.write('app/.env', 'PASSWORD=hunter2');
    const run = await pack('app', 'app/a.ts', '--question', `Is ${GOOGLE_KEY} valid?`);
    assert.match(
      run.stdout,
      /^File app\/a.ts\n```\nconst key = '\[masked\]';\n```\n[^]*\nIs \[masked\] valid\?\n$/,
    );
    assert.deepEqual(filesIn(run.stdout), ['app/a.ts']);
    assert.equal(told(run.stderr), tokenizer.count(run.stdout));
    assert.match(run.stderr, /masked 1 in app\/a.ts[^]*1 file, whole/);
    assert.deepEqual([run.code, cli.server.log], [0, []]);
  });

  it('maps a nested folder under its own name, and gives no count for the folders above it', async () => {
    for (const name of ['a', 'b', 'c']) cli.write(`outer/inner/deep/${name}.ts`, fileOf(name, 9000));
    const { stdout } = await cli.run(['pack', '--budget', '8000', 'outer/inner/deep']);
    assert.match(stdout, /^Map of outer\/inner\/deep \(3 files\)\n`+\nouter\/inner\/deep\/: a\.ts/m);
  });

  it('fits a Focus to the budget, the same with a cache as without', async () => {
    writeShop();
    cli.write('NOTES.md', 'Prices are in cents.\n');
    const args = ['shop', 'NOTES.md', '--budget', '3000', '--question', 'How is a refund computed?'];
    const first = await pack(...args);
    const tokens = tokenizer.count(first.stdout);
    assert.ok(tokens <= 3000 && tokens > 2400, String(tokens));
    assert.equal(told(first.stderr), tokens);
    assert.match(
      first.stdout,
      /Prices are in cents[^]*def compute_refund[^]*\nHow is a refund computed\?\n$/,
    );
    assert.ok(Object.keys(cli.stored()).some((name) => name.startsWith('cache')));
    assert.deepEqual(await pack(...args), first);
    cli.write('shop/billing.py', 'def compute_refund(): return 0\n');
    assert.match((await pack(...args)).stdout, /compute_refund\(\): return 0/);
    rmSync(`${cli.folder}/shop/billing.py`);
    assert.doesNotMatch((await pack(...args)).stdout, /billing/);
  });

  it('leaves out a named secret and an image, and says so', async () => {
    cli.write('.env', 'NAME=hunter2');
    cli.write('shot.png', png());
    cli.write('a.txt', 'text');
    const run = await pack('.env', 'shot.png', 'a.txt');
    assert.deepEqual(filesIn(run.stdout), ['a.txt']);
    assert.match(run.stderr, /left out \.env: it may hold secrets\nleft out shot\.png: /);
  });

  for (const [args, error] of [
    [['missing'], /Cannot read .*missing: no such file/],
    [['shop', '--include', '*.rs'], /No text file is left to pack/],
    [['shop', '--budget', '50', '--question', 'Why?'], /50 tokens leaves no room/],
    [['shop', '--include', '!*.py'], /cannot begin with "!"/],
  ] as const) {
    it(`prints nothing and fails for ${args.join(' ')}`, async () => {
      cli.write('shop/a.py', code('a'));
      const run = await pack(...args);
      assert.match(run.stderr, error);
      assert.deepEqual([run.stdout, run.code === 0], ['', false]);
    });
  }
});

describe('leeway ask --read, --include and --exclude', () => {
  const cli = useCli();
  const lastRequest = () => JSON.stringify(cli.server.log.at(-1));

  it('focuses a folder that would fit whole', async () => {
    for (let at = 0; at < 10; at++) cli.write(`shop/area${at}.py`, code(`area${at}`));
    const ask = (...args) =>
      cli.run(['ask', 'area3_step7?', '--attach', 'shop', '--focus', '2000', '--dry-run', ...args]);
    const [whole, focused] = [await ask(), await ask('--read', 'focus')];
    assert.ok(focused.stdout.includes('def area3_step7(') && focused.stdout.length < whole.stdout.length / 3);
  });

  it('keeps to the globs in later questions of a chat', async () => {
    for (const name of ['a.ts', 'a.test.ts', 'b.md']) cli.write(`app/src/${name}`, 'text\n');
    await cli.run([
      'ask',
      'One',
      '--chat',
      'c',
      '--attach',
      'app',
      '--include',
      '*.ts',
      '--exclude',
      '*.test.ts',
    ]);
    cli.write('app/src/c.ts', 'text\n');
    await cli.run(['ask', 'Two', '--chat', 'c']);
    assert.deepEqual(filesIn(lastRequest()), ['app/src/a.ts', 'app/src/c.ts']);
  });
});
