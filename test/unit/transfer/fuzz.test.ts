import assert from 'node:assert/strict';
import fc from 'fast-check';
import { partSchema } from '../../../src/core/types/content-schemas';
import { entrySchema } from '../../../src/core/types/entries';
import { LeewayError } from '../../../src/core/util/errors';
import { parseImport } from '../../../src/core/transfer/import';
import { exportText, markdownOf } from '../../support/export-text';
import { chain, checkpoint, jsonLines, message, SESSION, turn } from './sample';

const RUNS = { seed: 20_260_101, numRuns: Number(process.env.LEEWAY_FUZZ_RUNS ?? 1500) };

const call = { id: 'c', name: 'f', args: { a: 1 } };
const response = { functionResponse: { id: 'c', name: 'f', response: { output: 'x' }, parts: [] } };
const messages = [
  {
    id: '1',
    type: 'user',
    content: [{ text: 'a' }, { inline_data: { mime_type: 'image/png', data: 'AAAA' } }],
  },
  {
    id: '2',
    type: 'gemini',
    content: 'b',
    thoughts: [{ subject: 's', description: 'd' }],
    toolCalls: [{ ...call, result: [response] }],
  },
];
const SAMPLES = [
  JSON.stringify({
    systemInstruction: { parts: ['s'] },
    contents: [turn('user', 'a'), { parts: [{ functionCall: call }, response] }],
  }),
  JSON.stringify({ ...SESSION, summary: 't', messages }),
  jsonLines(SESSION, ...messages, { $rewindTo: '2' }, { $set: { messages } }),
  exportText(chain(message('user', 'a'), message('model', 'b'), checkpoint)),
];

/** Any text either imports as a chat that can be stored and exported, or is refused in words. */
function importsOrRefuses(text: string): void {
  let chat;
  try {
    chat = parseImport(text);
  } catch (error) {
    if (error instanceof LeewayError) return;
    throw error;
  }
  if (chat.kind === 'entries') {
    assert.deepEqual(chat.entries, entrySchema.array().parse(chat.entries));
    assert.match(markdownOf('T', chat.entries), /^## /m);
    return;
  }
  for (const { role, parts } of chat.contents) {
    assert.match(role, /^(user|model)$/);
    assert.deepEqual(parts, partSchema.array().min(1).parse(parts));
  }
}

describe('parseImport, fuzzed', () => {
  const sample = fc.constantFrom(...SAMPLES);

  it('survives text that is cut and spliced', () => {
    fc.assert(
      fc.property(
        sample,
        fc.nat(),
        fc.nat(40),
        fc.string({ unit: 'binary', maxLength: 3 }),
        (text, at, length, insert) => {
          const start = at % text.length;
          importsOrRefuses(text.slice(0, start) + insert + text.slice(start + length));
        },
      ),
      RUNS,
    );
  });

  it('survives any value in the place of any other', () => {
    fc.assert(
      fc.property(sample, fc.nat(70), fc.jsonValue({ maxDepth: 2 }), (text, target, replacement) => {
        let seen = 0;
        const mutate = (json) =>
          JSON.stringify(JSON.parse(json, (_, value) => (seen++ === target ? replacement : value)));
        importsOrRefuses(
          text.includes('$set') ? text.trim().split('\n').map(mutate).join('\n') : mutate(text),
        );
      }),
      RUNS,
    );
  });

  it('keeps any text word for word, through an import and both exports', () => {
    const said = fc.tuple(fc.constantFrom('user', 'model'), fc.string({ unit: 'binary', minLength: 1 }));
    fc.assert(
      fc.property(fc.array(said, { minLength: 1 }), (turns) => {
        const contents = turns.map(([role, text]) => turn(role, text));
        assert.deepEqual(parseImport(JSON.stringify(contents)), { kind: 'contents', contents });
        const entries = chain(...turns.map(([role, text]) => message(role, text)));
        assert.deepEqual(parseImport(exportText(entries)), { kind: 'entries', entries });
        const markdown = markdownOf('T', entries);
        for (const [, text] of turns) assert.ok(markdown.includes(text));
      }),
      { ...RUNS, numRuns: 200 },
    );
  });
});
