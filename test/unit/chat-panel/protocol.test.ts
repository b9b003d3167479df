import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { parseIntent } from '../../../src/protocol/chat';

const VALID = [
  { kind: 'ready' },
  { kind: 'draft', text: '안녕' },
  { kind: 'page', toward: 'earlier' },
  { kind: 'consent', consent: 'always' },
  { kind: 'action', action: { kind: 'openSetting', setting: 'model' } },
  { kind: 'attachBytes', name: 'a.png', data: 'AAAA' },
  { kind: 'attachUris', uris: ['file:///a'] },
  { kind: 'readMode', id: 'a', mode: 'everything' },
  { kind: 'openFile', path: 'a.ts', lines: [1, 2], name: 'run' },
  { kind: 'previewCompression', options: { strategy: 'summary', targetTokens: 5 } },
];

describe('the check on messages from the chat page', () => {
  it('passes valid messages unchanged', () => {
    for (const message of VALID) assert.deepEqual(parseIntent(message), message);
  });

  it('refuses values that the host could not act on', () => {
    for (const message of [
      null,
      'send',
      { kind: 'constructor' },
      { kind: 'command', command: 'workbench.action.terminal.new' },
      { kind: 'action', action: { kind: 'runCommand' } },
      { kind: 'attachBytes', name: 'a', data: 'not base64' },
      { kind: 'openFile', path: 'a', lines: [0, 1] },
      { kind: 'previewCompression', options: { targetTokens: -1 } },
      { kind: 'previewCompression', options: { targetTokens: Number.NaN } },
    ])
      assert.equal(parseIntent(message), undefined, JSON.stringify(message));
  });

  it('takes a file as large as the page may send', () => {
    const data = Buffer.alloc(50 * 2 ** 20, 7).toString('base64');
    assert.equal(parseIntent({ kind: 'attachBytes', name: 'a.pdf', data })?.kind, 'attachBytes');
  });

  it('never throws, and lets through only the fields of the kind, with their types', () => {
    const field = fc.oneof(fc.constantFrom(...VALID.flatMap(Object.keys)), fc.string());
    fc.assert(
      fc.property(fc.constantFrom(...VALID), field, fc.anything(), (valid, key, value) => {
        assert.doesNotThrow(() => parseIntent(value));
        const parsed = parseIntent({ ...valid, [key]: value });
        if (parsed?.kind !== valid.kind) return;
        for (const [name, kept] of Object.entries(parsed))
          if (kept !== undefined) assert.equal(typeof kept, typeof valid[name], name);
      }),
      { seed: 7, numRuns: 3000 },
    );
  });
});
