import assert from 'node:assert/strict';
import { CONTINUE_PROMPT } from '../../../src/core/context/prompts';
import { openFenceOf } from '../../../webview-ui/chat/markdown/blocks';
import { continued, openFences } from '../../../webview-ui/chat/transcript/continuing';

const question = (text) => ({ kind: 'question', id: text, text });
const answer = (id, text, finish = 'truncated') => ({ kind: 'answer', id, text, finish });

describe('a reply that is cut inside a block of code', () => {
  it('is told from one whose blocks are closed', () => {
    for (const open of ['```py', '```py\n', '```py\na', '```py\na\n', '````\n```\n'])
      assert.equal(openFenceOf(`Text\n\n${open}`), open);
    for (const closed of [
      'Text',
      '```\n```',
      '```py\na\n```',
      '```\n\n```\n',
      '- a\n  ```\n  b\n  ```',
      '    a',
    ])
      assert.equal(openFenceOf(closed), undefined, closed);
  });

  it('is shown whole in the reply that continues it, however often it was cut', () => {
    const items = [
      answer('a', 'Here:\n\n```py\none'),
      question(CONTINUE_PROMPT),
      answer('b', '()\ntwo'),
      question(CONTINUE_PROMPT),
    ];
    const { byReply, next } = openFences(items);
    assert.deepEqual([...byReply], [['b', '```py\none']]);
    assert.equal(continued(next, '()\n```\nDone'), '```py\none()\ntwo()\n```\nDone');
    assert.equal(continued(next, '```py\nthree'), '```py\nthree');
    assert.equal(openFences([...items, question('Something else')]).next, undefined);
  });
});
