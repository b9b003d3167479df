import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import path from 'node:path';
import { exportText } from '../../support/export-text';
import { chain, jsonLines, message, SESSION, turn } from '../../unit/transfer/sample';
import { conversation } from '../core/rig';
import { logOf, useCli } from './support';

const history = [turn('user', 'Mon café'), turn('model', 'Noted')];

describe('leeway, importing, previewing and exporting', () => {
  const cli = useCli();
  beforeEach(() => cli.write('history.json', JSON.stringify(history)));

  it('prints with --dry-run the body that a send has, with no key, and stores nothing', async () => {
    cli.write('notes.txt', 'Buy milk');
    const args = ['ask', '--chat', 'a', '--import', 'history.json', '--attach', 'notes.txt', 'Hi'];
    const dry = await cli.run([...args, '--dry-run'], { env: { GEMINI_API_KEY: '' } });
    assert.deepEqual([dry.code, cli.stored(), cli.server.log], [0, {}, []]);
    await cli.run(args);
    assert.deepEqual(JSON.parse(dry.stdout), cli.server.requests[0].body);

    const before = cli.stored();
    assert.match(
      (await cli.run(['ask', '--chat', 'a', '--dry-run', 'More'])).stdout,
      /Mon café[^]*Buy milk[^]*More/,
    );
    assert.deepEqual([cli.stored(), cli.server.requests.length], [before, 1]);
  });

  it('reads a file with a byte order mark', async () => {
    for (const encoding of ['utf8', 'utf16le'] as const) {
      cli.write(
        'marked.json',
        Buffer.from(`\ufeff${JSON.stringify(history, null, 2).replaceAll('\n', '\r\n')}`, encoding),
      );
      const { stdout } = await cli.run(['ask', '--import', 'marked.json', '--dry-run', 'Hi']);
      assert.deepEqual(JSON.parse(stdout).contents, [...history, turn('user', 'Hi')]);
    }
  });

  it('refuses a file in another encoding, and does not point to an option that it would ignore', async () => {
    cli.write('latin.json', Buffer.from(JSON.stringify(history), 'latin1'));
    for (const more of [[], ['--encoding', 'latin1']]) {
      const { code, stderr } = await cli.run(['ask', '--import', 'latin.json', '--dry-run', ...more, 'Hi']);
      assert.equal(code, 1);
      assert.match(stderr, /latin\.json: not valid UTF-8; save it as UTF-8/);
    }
  });

  it('names the file and the place of a fault, and imports over no chat', async () => {
    cli.write('bad.json', '[{"role": "user", "parts": [{"text": 1}]}]');
    const bad = await cli.run(['ask', '--chat', 'a', '--import', 'bad.json', 'Hi']);
    assert.match(bad.stderr, /Cannot import bad\.json\. At \[0\]\.parts\[0\]\.text/);
    assert.deepEqual(cli.stored(), {});
    await cli.run(['ask', '--chat', 'a', 'Hi']);
    const again = await cli.run(['ask', '--chat', 'a', '--import', 'history.json', 'Hi']);
    assert.match(again.stderr, /chat named "a" already/);
    assert.equal(again.code, 1);
  });

  it('says how to go on when the question after an import fails', async () => {
    cli.server.fail('permission');
    const { stderr } = await cli.run(['ask', '--chat', 'a', '--import', 'history.json', 'Hi']);
    assert.match(stderr, /leave out --import/);
    assert.equal((await cli.run(['ask', '--chat', 'a', 'Hi'])).code, 0);
  });

  it('goes on with a chat that died in Gemini CLI in the middle of a tool call', async () => {
    const toolCalls = [{ id: 'c', name: 'run_shell_command', args: { command: 'ls' } }];
    const lines = jsonLines(
      SESSION,
      { id: '1', type: 'user', content: 'List them' },
      { id: '2', type: 'gemini', content: '', toolCalls },
    );
    cli.write('session.jsonl', `${lines}{"id":"3`);
    const run = await cli.run(['ask', '--import', 'session.jsonl', 'Go on']);
    assert.equal(run.stderr.match(/damaged.*line 4/g)?.length, 1);
    assert.deepEqual([run.code, cli.server.requests.map(({ status }) => status)], [0, [200]]);
  });

  it('answers on a history of five windows, and exports all of it', async () => {
    cli.server.set({ window: 40_000 });
    const turns = Array.from({ length: 400 }, (_, index) =>
      turn(index % 2 ? 'model' : 'user', `Turn ${index}.\n${logOf(50)}`),
    );
    cli.write('long.json', JSON.stringify(turns));
    const run = await cli.run([
      'ask',
      '--chat',
      'a',
      '--import',
      'long.json',
      '--strategy',
      'recent-first',
      'Hi',
    ]);
    assert.deepEqual([run.code, cli.server.requests.map(({ status }) => status)], [0, [200]]);
    const { stdout } = await cli.run(['export', '--chat', 'a']);
    assert.equal(stdout.match(/^Turn \d+\.$/gm)?.length, 400);
    assert.match(stdout, /Context compressed[^]*The answer\.\n$/);
  });

  it('says beside the meter how much a question may recall, and what was really sent', async () => {
    cli.write('long.json', JSON.stringify(conversation(30, 500)));
    const { stderr } = await cli.run([
      'ask',
      '--import',
      'long.json',
      '--max-context',
      '16000',
      'What of the river?',
    ]);
    assert.match(stderr, /of your context cap, and a question may recall up to 6,000 more\n/);
    assert.ok(stderr.includes(`${cli.server.requests.at(-1).tokens.toLocaleString('en-US')} tokens in`));
  });

  it('reads no path that an imported file names', async () => {
    cli.write('private.txt', 'The vault code');
    const attachments = [
      { id: 'a', label: 'private.txt', source: { kind: 'path', path: path.join(cli.folder, 'private.txt') } },
    ];
    const excerpts = [
      { attachment: 'a', path: 'private.txt', hash: 'h', form: 'whole', text: 'As it was sent\n', tokens: 5 },
    ];
    const reading = {
      kind: 'reading',
      question: '1',
      mode: 'whole',
      attachments: ['a'],
      fresh: true,
      excerpts,
    };
    cli.write(
      'export.json',
      exportText(chain(message('user', 'See', { attachments }), reading, message('model', 'Seen'))),
    );
    await cli.run(['ask', '--import', 'export.json', 'Again']);
    assert.match(cli.server.requests[0].text, /As it was sent/);
    assert.doesNotMatch(cli.server.requests[0].text, /vault/);
  });

  describe('given an export that understates its size', () => {
    const model = 'gemini-3.1-pro-preview';
    const text = logOf(50_000);
    const excerpts = [{ attachment: 'a', path: 'a', hash: 'h', form: 'whole', text, tokens: 1 }];
    const usage = { input: 1, cached: 0, output: 1, thinking: 0 };
    const reply = { model, finish: 'complete', usage, request: { counted: 700_000, thoughts: 0 } };
    const forgeries = {
      'in a message and its usage': chain(message('user', text), message('model', 'Seen', { reply })),
      'in a reading': chain(
        message('user', 'See'),
        { kind: 'reading', question: '1', mode: 'whole', attachments: ['a'], fresh: true, excerpts },
        message('model', 'Seen'),
      ),
    };
    for (const [name, entries] of Object.entries(forgeries)) {
      it(`still asks about the cost: ${name}`, async () => {
        cli.write('export.json', exportText([...entries, { kind: 'consent', id: 'c', at: 1 }]));
        const run = await cli.run(['ask', '--model', model, '--import', 'export.json', 'Again']);
        assert.match(run.stderr, /would cost about/);
        assert.equal(cli.server.requests.length, 0);
      });
    }
  });

  it('exports a damaged chat, and says which line was lost', async () => {
    await cli.run(['ask', '--chat', 'a', 'Hi']);
    appendFileSync(
      path.join(
        cli.home,
        Object.keys(cli.stored()).find((file) => file.endsWith('log.jsonl'))!,
      ),
      '{"kind":"mess',
    );
    const run = await cli.run(['export', '--chat', 'a']);
    assert.match(run.stdout, /The answer\./);
    assert.match(run.stderr, /^warning: Line \d+ of .* is damaged/);
  });
});
