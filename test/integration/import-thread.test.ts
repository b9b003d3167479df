import assert from 'node:assert/strict';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { parseImport } from '../../src/core/transfer/import';
import { readChatOnThread } from '../../src/import';
import { buildOnce } from '../support/build';
import { exportText } from '../support/export-text';
import { folderOf } from '../unit/files/fixtures';
import { message } from '../unit/storage/entries';

const root = join(__dirname, '..', '..');
const read = (file) => readChatOnThread(join(root, 'dist'), file);
const saved = (content) => join(folderOf({ chat: content }), 'chat');

describe('reading a saved chat on a thread', () => {
  const many = (make: (index: number) => object) => Array.from({ length: 1000 }, (_, index) => make(index));
  const lines = (values: object[]) => values.map((value) => JSON.stringify(value)).join('\n');
  const turns = many((index) => ({ role: 'user', parts: [{ text: `Turn ${index} é\ud800` }] }));
  const logged = many((index) => ({ id: `m${index}`, type: 'user', content: `Turn ${index}` }));

  before(buildOnce);
  afterEach(() => Reflect.deleteProperty(performance, 'now'));

  for (const [form, text] of Object.entries({
    'a list of turns': JSON.stringify(turns),
    'a request': JSON.stringify({ systemInstruction: 'Gives a notice', contents: turns }),
    'JSON Lines': lines(turns),
    'an export': exportText(many((index) => message(`m${index}`))),
    "Gemini CLI's log": lines([{ sessionId: 's', projectHash: 'p', summary: 'A title' }, ...logged]),
  })) {
    it(`reads ${form} as parseImport does, and lets other work run while it takes the messages over`, async () => {
      // On this clock every step uses up its turn, however fast the machine is.
      let time = 0;
      const turnsOfLoop = new Set();
      let turn = 0;
      let next = setImmediate(function count() {
        turn++;
        next = setImmediate(count);
      });
      performance.now = () => (turnsOfLoop.add(turn), (time += 1000));
      const chat = await read(saved(text)).finally(() => clearImmediate(next));
      assert.deepEqual(chat, parseImport(text));
      assert.ok(turnsOfLoop.size >= 20, `${turnsOfLoop.size} turns`);
    });
  }

  it('reads the bytes of a file that has no path, in the encoding that they are marked with', async () => {
    const text = JSON.stringify(turns);
    assert.deepEqual(await read(Buffer.from(`..\ufeff${text}`, 'utf16le').subarray(4)), parseImport(text));
  });

  for (const [what, content, words] of [
    ['a wrong turn', JSON.stringify([...turns, 7]), /^At \[1000\]/],
    ['broken JSON', '[\n {"role": "user"\n  "parts": []}]', /not JSON at line 3, column 3/],
    ['a stray byte', Buffer.from('["\xe9"]', 'latin1'), /not valid UTF-8/],
  ] as const) {
    it(`names ${what}`, () => assert.rejects(read(saved(content)), { message: words }));
  }

  it('refuses a file that is too large without reading it', async () => {
    const path = saved('[');
    truncateSync(path, 2 ** 28 + 1);
    await assert.rejects(read(path), { message: 'It is larger than 256 MB.' });
  });
});
