import assert from 'node:assert/strict';
import { git, GOOGLE_KEY } from '../../unit/files/fixtures';
import { useCli } from './support';

describe('secrets on the command line', () => {
  const cli = useCli();
  async function sent(args, options?) {
    const { code, stderr } = await cli.run(['ask', ...args], options);
    assert.equal(code, 0, stderr);
    return { text: cli.server.requests.at(-1)!.text, stderr };
  }

  it('sends a named file of secrets with --allow-secrets, and not with --yes', async () => {
    cli.write('.env', 'COLOUR=teal');
    const refused = await cli.run(['ask', '--yes', '--attach', '.env', 'Hi']);
    assert.match(refused.stderr, /looks like a secret[^]*--allow-secrets/);
    assert.deepEqual([refused.code, cli.server.requests.length], [1, 0]);
    assert.match((await sent(['--allow-secrets', '--attach', '.env', 'Hi'])).text, /COLOUR=teal/);
  });

  it('masks a key in the question, unless it is allowed', async () => {
    const { text, stderr } = await sent(['--yes', `Is ${GOOGLE_KEY} valid?`]);
    assert.equal(text, 'Is [masked] valid?');
    assert.match(stderr, /masked in your message[^]*--allow-secrets/);
    assert.equal(
      (await sent(['--allow-secrets', `Is ${GOOGLE_KEY} valid?`])).text,
      `Is ${GOOGLE_KEY} valid?`,
    );
  });

  it('says at each later question that a file is still unmasked, until it is attached without leave', async () => {
    cli.write('a.ts', `use('${GOOGLE_KEY}');`);
    await sent(['--chat', 'a', '--allow-secrets', '--attach', 'a.ts', 'Hi']);
    assert.match((await sent(['--chat', 'a', 'And?'])).stderr, /a\.ts still goes unmasked/);
    const { text, stderr } = await sent(['--chat', 'a', '--attach', 'a.ts', 'Now?']);
    assert.deepEqual([text.includes(GOOGLE_KEY), /still goes/.test(stderr)], [false, false]);
  });

  it('never lets --allow-secrets into a folder', async () => {
    cli.write('src/.env', 'COLOUR=teal');
    cli.write('src/a.ts', `use('${GOOGLE_KEY}');`);
    const { text } = await sent(['--allow-secrets', '--attach', 'src', 'Hi']);
    assert.match(text, /use\('\[masked\]'\)/);
    assert.doesNotMatch(text, /teal/);
  });

  it('leaves secret and ignored files out of a piped diff', async () => {
    const write = (word) =>
      ['.env', 'people.csv', 'a.txt'].forEach((name) => cli.write(name, `${word} in ${name}\n`));
    write('old');
    cli.write('.geminiignore', '*.csv\n');
    git(cli.folder, 'init');
    git(cli.folder, 'add', '.');
    write('new');
    const stdin = git(cli.folder, 'diff');
    const added = async (...args) => (await sent(args, { stdin })).text.match(/new in \S+/g);
    assert.deepEqual(await added('--attach', '-', 'Review'), ['new in a.txt']);
    assert.deepEqual(await added('-'), ['new in a.txt']);
    assert.deepEqual(await added('--allow-secrets', '--attach', '-', 'Review'), [
      'new in .env',
      'new in a.txt',
    ]);
  });
});
