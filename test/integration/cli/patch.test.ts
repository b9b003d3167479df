import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { useCli } from './support';

const edit = (file, oldText, newText) => ({ name: 'edit', args: { path: file, oldText, newText } });

describe('leeway ask, when the model edits', function () {
  this.timeout(60_000);
  const cli = useCli();
  const read = (name) => readFileSync(path.join(cli.folder, name), 'utf8');

  it('prints a patch alone for git apply, and changes nothing itself', async () => {
    const before = '\ufeffdef f():\r\n\tpassword = "Zq8#vLm2$Xw9pT4r"\r\n\x0c\r\n\treturn 1\r\n';
    cli.write('src/a.py', before);
    const text = 'Not this:\n--- a/other\n+++ b/other\n@@ -1 +1 @@\n-a\n+b\n';
    const calls = [edit('src/a.py', '    return 1', '    return 2'), edit('src/b.py', '', 'b = 1\n')];
    cli.server.set({ reply: () => ({ text, calls }) });
    const { code, stdout, stderr } = await cli.run(['ask', '--attach', 'src', 'Change it']);
    assert.deepEqual([code, cli.server.requests.length, read('src/a.py')], [0, 1, before]);
    assert.match(stderr, /Not this/);
    execFileSync('git', ['apply', '--whitespace=nowarn'], { cwd: cli.folder, input: stdout });
    assert.deepEqual(
      [read('src/a.py'), read('src/b.py')],
      [before.replace('return 1', 'return 2'), 'b = 1\n'],
    );
  });

  it('edits a file in the encoding that it was attached in earlier', async () => {
    cli.write('old/a.txt', Buffer.from('un café\n', 'latin1'));
    await cli.run(['ask', '--chat', 'a', '--encoding', 'latin1', '--attach', 'old', 'Hi']);
    cli.server.set({ reply: () => ({ calls: [edit('old/a.txt', 'un café', 'un cafe noir')] }) });
    const { code, stdout } = await cli.run(['ask', '--chat', 'a', 'Change it']);
    assert.equal(code, 0);
    assert.match(stdout, /^-un caf.\n\+un cafe noir$/m);
  });

  it('tells the model of a printed patch, and not that it was turned down', async () => {
    cli.write('a.txt', 'one\n');
    const replies = [{ calls: [edit('a.txt', 'one', 'two')] }];
    cli.server.set({ reply: () => replies.shift() });
    await cli.run(['ask', '--chat', 'a', '--attach', 'a.txt', 'Change it']);
    await cli.run(['ask', '--chat', 'a', 'Next']);
    assert.match(cli.server.requests.at(-1).question, /^\[The user was given a patch, .* a\.txt\.\]\s+Next$/);
  });

  it('fails when no edit could be made, whatever the reply says', async () => {
    cli.write('a.txt', 'one\n');
    const replies = [{ calls: [edit('a.txt', 'three', 'two')] }, 'Done.'];
    cli.server.set({ reply: () => replies.shift() });
    const { code, stdout, stderr } = await cli.run(['ask', '--attach', 'a.txt', 'Change it']);
    assert.deepEqual([code, stdout], [1, 'Done.\n']);
    assert.match(
      stderr,
      /warning: None of the reply’s edits could be made\.\s+- The text to replace is not in a\.txt/,
    );
  });

  it('fails when some of the edits are missing from the patch', async () => {
    cli.write('src/a.py', 'a = 1\n');
    const replies = [
      { calls: [edit('src/a.py', 'a = 1', 'a = 2'), edit('../out.py', '', 'b')] },
      'One is left.',
    ];
    cli.server.set({ reply: () => replies.shift() });
    const { code, stdout, stderr } = await cli.run(['ask', '--attach', 'src', 'Change it']);
    assert.equal(code, 1);
    assert.match(stdout, /^--- a\/src\/a\.py\n[^]*\+a = 2\n$/);
    assert.match(stderr, /Some edits are missing.*outside the workspace/);
  });
});
