import assert from 'node:assert/strict';
import { TerminalOutput } from '../../../src/editor/workspace/terminal-output';

function shown(...writes) {
  const output = new TerminalOutput();
  for (const data of writes) output.add(data);
  return output.text;
}

describe("a command's output", () => {
  it('loses its colours and marks, also those that arrive in two pieces', () => {
    assert.equal(
      shown('\x1b]633;C\x07\x1b[3', '1mFAIL\x1b[0m a.js\r\n\x1b(B\tat b\r\n\x1b]633;D;1\x07'),
      'FAIL a.js\n\tat b',
    );
  });

  it('keeps the last state of a progress bar', () => {
    assert.equal(shown('10%\r50%\r100%\r\n', '|\x1b[1G\x1b[0Kdone\r\n'), '100%\ndone');
  });

  it('keeps whole lines of the start and the end of a long one', () => {
    const lines = shown(Array.from({ length: 300_000 }, (_, at) => `line ${at};\r\n`).join('')).split('\n');
    assert.deepEqual([lines[0], lines.at(-1)], ['line 0;', 'line 299999;']);
    assert.deepEqual(
      lines.filter((line) => !/^line \d+;$/.test(line)),
      ['[… the middle of the output was left out …]'],
    );
    assert.ok(lines.length < 80_000);
  });
});
