import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { translateNotice } from '../../../src/core/common';
import { useHome } from './support';

const SAMPLE = join(__dirname, 'version-2');

function storedIn(name) {
  const file = readdirSync(SAMPLE, { recursive: true }).find((path) => path.endsWith(name));
  return readFileSync(join(SAMPLE, file), 'utf8')
    .trim()
    .split('\n')
    .slice(1)
    .map((line) => JSON.parse(line));
}

// The sample has the kinds of line that format 2 added. Never change it: if this fails, users' data no longer opens.
describe('data stored in format 2', () => {
  const home = useHome();
  beforeEach(() => cpSync(SAMPLE, home.path(), { recursive: true }));

  it('opens with every field of the chat', async () => {
    assert.deepEqual(await home.open().chats.open('ports').read(), {
      entries: storedIn('log.jsonl'),
      problems: [],
    });
  });

  it('has its notices put into words', async () => {
    const { entries } = await home.open().chats.open('ports').read();
    const { text, detail } = translateNotice(entries.find(({ kind }) => kind === 'notice').notice);
    assert.deepEqual(
      [text, detail],
      ['gemini-3.8-flash is overloaded.', 'Leeway retried 3 times. Last error: 503 Try later.'],
    );
  });

  it('opens with every field of the ledger', async () => {
    assert.deepEqual(await home.open().ledger.read(0), storedIn('2027-01-01.jsonl'));
  });
});
