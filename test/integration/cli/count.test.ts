import assert from 'node:assert/strict';
import { existsSync, openSync } from 'node:fs';
import { tokenizer } from '../../support/tokenizer';
import { useCli } from './support';

describe('leeway count', () => {
  const cli = useCli();

  it('gives exact counts and the skipped files as JSON, with no key and no request', async () => {
    const text = 'const 이름 = "Leeway";\n';
    cli.write('src/a b.ts', text);
    cli.write('src/.env', 'A=1');
    const run = await cli.run(['count', '--json', 'src', 'src/a b.ts'], { env: { GEMINI_API_KEY: '' } });
    const { skipped, ...counted } = JSON.parse(run.stdout);
    const tokens = tokenizer.count(text);
    assert.deepEqual(counted, { tokens, files: [{ path: 'src/a b.ts', tokens }] });
    assert.deepEqual(
      skipped.map(({ path }) => path),
      ['src/.env'],
    );
    assert.deepEqual([run.code, run.stderr, cli.server.log, cli.stored()], [0, '', [], {}]);
  });

  it('lists the largest first, and shows control codes in a name as text', async () => {
    cli.write('src/a\x1b[2J\n.txt', 'one');
    cli.write('src/b.txt', 'one two three');
    const { stdout } = await cli.run(['count', 'src']);
    assert.equal(stdout, '3  src/b.txt\n1  src/a\\u001b[2J\\u000a.txt\n4  total, in 2 files\n');
  });

  it('reads the encoding that it is given, and guesses none', async () => {
    cli.write('old.txt', Buffer.from('à été', 'latin1'));
    assert.match((await cli.run(['count', 'old.txt'])).stderr, /old\.txt: not valid utf-8.*--encoding/);
    const run = await cli.run(['count', '--json', '--encoding', 'windows1252', 'old.txt']);
    assert.equal(JSON.parse(run.stdout).tokens, tokenizer.count('à été'));
  });

  it('is quiet when its reader has gone', async () => {
    cli.write('a.txt', 'one');
    const run = cli.start(['count', 'a.txt']);
    run.child.stdout!.destroy();
    assert.deepEqual(await run.ended, { code: 0, stdout: '', stderr: '' });
  });

  it('fails when its output cannot be written', async function () {
    if (!existsSync('/dev/full')) this.skip();
    cli.write('a.txt', 'one');
    const run = await cli.run(['count', 'a.txt'], { stdout: openSync('/dev/full', 'w') });
    assert.match(run.stderr, /^error: .*no space left/);
    assert.equal(run.code, 1);
  });

  it('sums by folder with --tree, largest first', async () => {
    for (const [name, words] of Object.entries({
      'app/a.txt': 4,
      'app/lib/b.txt': 3,
      'app/lib/c.txt': 2,
      'app/only/d.txt': 1,
    }))
      cli.write(name, ' word'.repeat(words));
    const { stdout } = await cli.run(['count', '--tree', 'app']);
    assert.deepEqual(stdout.split('\n').slice(0, 6), [
      '10  app/',
      ' 5    lib/',
      ' 3      b.txt',
      ' 2      c.txt',
      ' 4    a.txt',
      ' 1    only/d.txt',
    ]);
  });
});
