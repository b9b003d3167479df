import assert from 'node:assert/strict';
import { matchPaths, onlyPath } from '../../../src/editor/chat/match-paths';
import {
  mentionsIn,
  mentionsToRenew,
  recallStep,
  slashCommandOf,
  triggerAt,
} from '../../../webview-ui/chat/composer/typing';
import { isSubmit } from '../../../webview-ui/chat/keys';

describe('the message box', () => {
  it('sends on Enter, unless it belongs to an input method or starts a line', () => {
    assert.equal(isSubmit({ key: 'Enter', keyCode: 13 }), true);
    for (const press of [{ isComposing: true }, { keyCode: 229 }, { shiftKey: true }])
      assert.equal(isSubmit({ key: 'Enter', keyCode: 13, ...press }), false);
  });

  it('completes @ at the start of a word, and / at the start of the text', () => {
    const at = (text) => triggerAt(text, text.length);
    assert.deepEqual(at('see @src/a'), { sign: '@', query: 'src/a', start: 4 });
    assert.deepEqual(at('/co'), { sign: '/', query: 'co', start: 0 });
    for (const text of ['me@example.com', 'a /co', '@a ', `x@${'y'.repeat(199)}`])
      assert.equal(at(text), undefined);
  });

  it('takes only whole commands as commands', () => {
    assert.deepEqual(slashCommandOf('/undo '), { kind: 'command', command: 'undo' });
    assert.deepEqual(slashCommandOf('/compress keep the SQL'), {
      kind: 'openCompressor',
      focus: 'keep the SQL',
    });
    for (const text of ['/usr/bin is empty', '/new ideas?', '/constructor'])
      assert.equal(slashCommandOf(text), undefined);
  });

  it('recalls prompts without ever replacing typed text', () => {
    const prompts = ['one', 'two'];
    assert.equal(recallStep(prompts, 0, '', -1), 1);
    assert.equal(recallStep(prompts, 1, 'two', -1), 0);
    assert.equal(recallStep(prompts, 0, 'one', -1), undefined);
    assert.equal(recallStep(prompts, 1, 'two', 1), 2);
    assert.equal(recallStep(prompts, 1, 'two, edited', -1), undefined);
    assert.equal(recallStep([], 0, '', -1), undefined);
  });

  it('suggests a match in the name before one in the folder or in scattered letters', () => {
    const entries = ['r/e/t/r/y.ts', 'retry/index.ts', 'src/no.ts', 'src/on-retry.ts', 'src/deep/Retry.ts'];
    assert.deepEqual(
      matchPaths(
        entries.map((path) => ({ path })),
        'retry',
        9,
      ).map(({ path }) => path),
      ['src/deep/Retry.ts', 'src/on-retry.ts', 'retry/index.ts', 'r/e/t/r/y.ts'],
    );
  });
});

describe('a mention that is typed out or pasted', () => {
  it('is a known word or a path, without the punctuation after it', () => {
    assert.deepEqual(mentionsIn('Does @changes, fix @src/a.py? Ask @maria, a@b.example or @browse'), [
      { kind: 'mention', what: 'changes' },
      { kind: 'attachNamed', names: ['src/a.py'] },
    ]);
  });

  it('is renewed in a recalled prompt only if it would have gone stale', () => {
    assert.deepEqual(mentionsToRenew('@workspace @a.py @problems'), [{ kind: 'mention', what: 'problems' }]);
  });

  it('names one file or none', () => {
    const entries = ['a.py', 'src/a.py', 'src/b.py', 'src/x/c.py', 'test/c.py', 'src/x'].map((path) => ({
      path,
    }));
    const named = ['a.py', 'b.py', './src/x/', 'x\\c.py', 'c.py', '.py', '../a.py'];
    assert.deepEqual(
      named.map((name) => onlyPath(entries, name)?.path),
      ['a.py', 'src/b.py', 'src/x', 'src/x/c.py', undefined, undefined, undefined],
    );
  });
});
