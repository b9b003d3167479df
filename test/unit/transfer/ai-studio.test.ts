import assert from 'node:assert/strict';
import { parseImport } from '../../../src/core/transfer/import';
import { translate } from '../../../src/core/util';
import { turn } from './sample';

const read = (chunks, more = {}): any =>
  parseImport(
    JSON.stringify({
      runSettings: { model: 'models/gemini-2.5-pro', temperature: 1 },
      systemInstruction: {},
      chunkedPrompt: { chunks, pendingInputs: [{ text: '', role: 'user' }] },
      ...more,
    }),
  );

describe("importing AI Studio's saved chats", () => {
  it('reads each reply once, with its thoughts, and reports no change', () => {
    const chat = read([
      { text: 'Why is the sky blue?', role: 'user', tokenCount: 7 },
      {
        text: 'Think of light.',
        role: 'model',
        isThought: true,
        parts: [{ text: 'Think of light.', thought: true }],
      },
      {
        text: 'Air scatters it.',
        role: 'model',
        finishReason: 'STOP',
        parts: [{ text: 'Air ' }, { text: 'scatters it.' }],
      },
    ]);
    assert.deepEqual(chat, {
      kind: 'contents',
      contents: [
        turn('user', 'Why is the sky blue?'),
        { role: 'model', parts: [{ text: 'Think of light.', thought: true }, { text: 'Air scatters it.' }] },
      ],
    });
  });

  it('keeps the instruction and a pasted image, and names a file that stayed on Drive', () => {
    const image = { mimeType: 'image/png', data: 'AAAA' };
    const { contents, notice } = read(
      [
        { role: 'user', inlineImage: image },
        { role: 'user', driveDocument: { id: 'abc' }, tokenCount: 900 },
        { role: 'user', text: 'Compare them' },
        { role: 'model', errorMessage: 'An internal error has occurred.' },
      ],
      { systemInstruction: { text: 'Be brief.' } },
    );
    assert.deepEqual(contents[0], turn('user', 'Be brief.'));
    assert.deepEqual(contents[1].parts[0], { inlineData: image });
    assert.match(
      contents[1].parts.map(({ text }) => text).join(''),
      /not imported: https:\/\/drive\.google\.com\/file\/d\/abc\]\s+Compare them$/,
    );
    assert.equal(contents.length, 2);
    assert.match(
      notice.list.map(translate).join('\n'),
      /the file is not fetched \(at chunkedPrompt\.chunks\[1\][^]*An empty message/,
    );
  });

  it('gives the place of a fault', () => {
    assert.throws(
      () => read([{ role: 'user', text: 'a' }, 7]),
      /At chunkedPrompt\.chunks\[1\]: Expected a turn/,
    );
    assert.throws(() => read('none'), /At chunkedPrompt\.chunks: Expected a list/);
    assert.throws(() => read([]), /holds no messages/);
  });
});
