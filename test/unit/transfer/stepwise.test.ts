import assert from 'node:assert/strict';
import { parseImport, parseImportInTurns } from '../../../src/core/transfer/import';
import { exportText } from '../../support/export-text';
import { message } from '../storage/entries';

describe('parseImportInTurns', () => {
  const many = (make: (index: number) => object) => Array.from({ length: 1000 }, (_, index) => make(index));
  const lines = (values: object[]) => values.map((value) => JSON.stringify(value)).join('\n');
  const turns = many((index) => ({ role: 'user', parts: [{ text: `Turn ${index}` }] }));
  const saved = many((index) => ({ id: `m${index}`, type: 'user', content: `Turn ${index}` }));

  afterEach(() => Reflect.deleteProperty(performance, 'now'));

  for (const [form, text] of Object.entries({
    'a list of turns': JSON.stringify(turns),
    'a request': JSON.stringify({ contents: turns }),
    'JSON Lines': lines(turns),
    'an export': exportText(many((index) => message(`m${index}`))),
    "Gemini CLI's log": lines([{ sessionId: 's', projectHash: 'p' }, ...saved]),
  })) {
    it(`reads ${form} as parseImport does, and lets other work run all along`, async () => {
      // On this clock every step uses up its turn, however fast the machine is.
      let time = 0;
      performance.now = () => (time += 1000);
      let others = 0;
      let next = setImmediate(function other() {
        others++;
        next = setImmediate(other);
      });
      const chat = await parseImportInTurns(text).finally(() => clearImmediate(next));
      assert.deepEqual(chat, parseImport(text));
      assert.ok(others >= 20, `${others} turns`);
    });
  }

  it('rejects with the place of a fault', () =>
    assert.rejects(parseImportInTurns(JSON.stringify([...turns, 7])), /At \[1000\]/));
});
