import assert from 'node:assert/strict';
import { largestFirst, requestDocument, tallyDocument } from '../../../src/editor/commands/reports';
import { withoutIcons, withoutLinks } from '../../../src/editor/common/plain-text';

describe('the read-only reports', () => {
  it('keeps every notice in a comment, above the exact body', () => {
    const body = { contents: [{ role: 'user', parts: [{ text: 'a\n// b' }] }] };
    const notices = [{ level: 'info', text: 'Left\nout', detail: 'Why', list: ['a\r\n{'] }];
    const lines = requestDocument({ model: 'm', tokens: 1200, body, notices }).split('\n');
    assert.deepEqual(lines.slice(0, 4), [
      '// The next request to m: 1,200 tokens. Nothing has been sent.',
      '// Left out',
      '// Why',
      '// a {',
    ]);
    assert.deepEqual(JSON.parse(lines.slice(4).join('\n')), body);
  });

  it('lists files largest first, then what was skipped', () => {
    const files = [
      { path: '/w/a', tokens: 5 },
      { path: '/w/b', tokens: 1200 },
    ];
    const tally = largestFirst({ tokens: 1205, files, skipped: [{ path: '/w/c', reason: 'binary' }] });
    assert.equal(
      tallyDocument(tally, (path) => path.slice(3)),
      '1,205 tokens in 2 files\n\n1,200  b\n    5  a\n\nSkipped\nc: binary\n',
    );
  });
});

describe('text from elsewhere', () => {
  it('reads the same in a notification, but holds no link', () => {
    const name = '[a](command:b).txt';
    assert.doesNotMatch(withoutLinks(name), /\]\(/);
    assert.equal(withoutLinks(name).replaceAll('\u200b', ''), name);
  });

  it('escapes only what would become an icon', () => {
    assert.equal(withoutIcons('$(zap) $(sync~spin) $(a b)'), '\\$(zap) \\$(sync~spin) $(a b)');
  });
});
