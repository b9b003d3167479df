import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { pdf } from '../../unit/files/fixtures';
import { docx, linesOf, paragraph, zip } from '../../unit/readers/support';
import { useCli } from './support';

describe('logs, tables and documents in the CLI', () => {
  const cli = useCli();
  const ask = async (args: string[], options = {}) => {
    const run = await cli.run(['ask', ...args], options);
    assert.equal(run.code, 0, run.stderr);
    return { ...cli.server.requests.at(-1)!, stderr: run.stderr };
  };

  it('sends a log as a few thousand tokens, and its new counts once it has grown', async () => {
    cli.write(
      'app.log',
      linesOf(90_000, (n) => `2026-03-01 10:00:00 ${n % 9000 ? 'INFO served' : 'ERROR lost'} ${n}`),
    );
    const first = await ask(['--chat', 'a', '--attach', 'app.log', 'What errors occur, and how often?']);
    assert.match(first.text, /10× lines 1-81001.*ERROR lost 0/);
    assert.ok(first.tokens < 5000);
    assert.match(first.stderr, /has gone through all of app\.log, and is sending a digest/);
    assert.doesNotMatch(first.stderr, /Read everything/);

    appendFileSync(path.join(cli.folder, 'app.log'), '2026-03-01 11:00:00 ERROR lost 5\n');
    assert.match((await ask(['--chat', 'a', 'And now?'])).text, /11× lines 1-90001/);
  });

  it('digests a table and JSON, also from stdin', async () => {
    const table = `id;price\n${linesOf(3000, (n) => `${n};9,5`)}`;
    cli.write('a.json.gz', gzipSync(JSON.stringify(Array.from({ length: 3000 }, (_, id) => ({ id })))));
    const { text } = await ask(['--max-context', '10000', '--attach', '-', '--attach', 'a.json.gz', 'Sum?'], {
      stdin: table,
    });
    assert.match(text, /"price": number; 0 empty; from 9.5 to 9.5; sum 28500/);
    assert.match(text, /\$\[\]\.id: 3,000 number/);
  });

  it('stops naming a skipped file once it is hidden', async () => {
    cli.write('docs/README.md', 'Hello');
    cli.write('docs/layoffs.xlsx', 'not a zip');
    assert.match((await ask(['--chat', 'a', '--attach', 'docs', 'One'])).text, /layoffs/);
    cli.write('.geminiignore', 'layoffs.*\n');
    assert.doesNotMatch((await ask(['--chat', 'a', 'Two'])).text, /layoffs/);
  });

  it('reads the documents of a folder, and says what it could not read', async () => {
    cli.write('docs/README.md', Buffer.from('Kept for 30 days in the café.', 'latin1'));
    cli.write('docs/a.pdf', pdf(['The PDF says 45 days.']));
    cli.write('docs/b.docx', await docx(paragraph('Word says 45 days.')));
    cli.write('docs/c.xlsx', await zip({ 'xl/workbook.xml': '<workbook/>' }));
    cli.write('docs/d.pptx', 'not a zip');
    const { text, stderr } = await ask(['--attach', 'docs', 'How long are backups kept?']);
    assert.match(
      text,
      /The PDF says 45 days[^]*Word says 45 days[^]*Skipped \(a damaged Office file.*\): docs\/d\.pptx\n.*README\.md: 1 of its/,
    );
    assert.match(
      stderr,
      /warning: 1 character of docs\/README\.md could not be read as utf-8\. .*--encoding/,
    );
    assert.match((await cli.run(['count', 'docs'])).stderr, /warning: 1 character of docs\/README\.md/);
  });

  it('keeps to an attachment’s encoding in later questions', async () => {
    cli.write('old.txt', Buffer.from('un café au lait', 'latin1'));
    cli.write('new.txt', 'un thé vert');
    await cli.run(['ask', '--chat', 'a', '--encoding', 'latin1', '--attach', 'old.txt', 'Hi']);
    await cli.run(['ask', '--chat', 'a', '--attach', 'new.txt', 'Again']);
    const { text } = cli.server.requests.at(-1);
    assert.match(text, /café[^]*thé/);
    assert.doesNotMatch(text, /\ufffd|changed/);
  });

  it('keeps to an encoding that was named after a warning, also when the file is attached again', async () => {
    cli.write('old.txt', Buffer.from('un café au lait', 'latin1'));
    const ask = (...args) => cli.run(['ask', '--chat', 'a', ...args, 'Hi']);
    assert.match((await ask('--attach', 'old.txt')).stderr, /--encoding/);
    for (const args of [['--encoding', 'latin1'], [], ['--attach', 'old.txt']]) {
      await ask(...args);
      assert.match(cli.server.requests.at(-1).text.match(/caf./g).at(-1), /é/);
    }
  });

  it('leaves earlier attachments in their own encodings when a new one names another', async () => {
    cli.write('plain/a.txt', 'naïve');
    cli.write('west.txt', Buffer.from('café', 'latin1'));
    cli.write('east.txt', Buffer.from([0xe4, 0xe0]));
    const ask = (...args) => cli.run(['ask', '--chat', 'a', ...args, 'Hi']);
    await ask('--attach', 'plain');
    await ask('--encoding', 'latin1', '--attach', 'west.txt');
    await ask('--encoding', 'windows1251', '--attach', 'east.txt');
    const { text } = cli.server.requests.at(-1);
    assert.match(text, /naïve[^]*café[^]*да/);
    assert.doesNotMatch(text, /changed|removed/);
  });
});
