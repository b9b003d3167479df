import assert from 'node:assert/strict';
import { pastFailures, unfinishedTurn } from '../../../webview-ui/chat/transcript/remedies';
import { splitDetail } from '../../../webview-ui/chat/wording';

const question = { kind: 'question' };
const answer = (finish, text = 'some') => ({ kind: 'answer', finish, text });
const failure = (id) => ({ kind: 'notice', id, notice: { actions: [{ kind: 'retry' }] } });

describe('Retry and Continue', () => {
  it('go once the question is answered', () => {
    assert.equal(unfinishedTurn([question, failure('a'), answer('complete')]), undefined);
    assert.equal(unfinishedTurn([question, answer(undefined)]), undefined);
  });

  it('are on the newest notice of the last turn alone', () => {
    assert.equal(unfinishedTurn([question, failure('a'), failure('b')]).notice, 'b');
    assert.deepEqual(unfinishedTurn([question, failure('a'), question]), {
      remedies: ['retry'],
      notice: undefined,
    });
  });

  it('include Continue only where there is text to go on from', () => {
    assert.deepEqual(unfinishedTurn([question, answer('stopped')]).remedies, ['continue', 'retry']);
    assert.deepEqual(unfinishedTurn([question, answer('truncated', '')]).remedies, ['retry']);
    assert.deepEqual(unfinishedTurn([question, answer('blocked')]).remedies, ['retry']);
  });
});

describe('a failure', () => {
  const notice = (id, level) => ({ kind: 'notice', id, notice: { level } });

  it('is past once a reply, a question or another failure follows it', () => {
    const items = [question, notice('a', 'error'), notice('b', 'error'), notice('c', 'warning')];
    assert.deepEqual([...pastFailures(items)], ['a']);
    assert.deepEqual([...pastFailures([...items, answer('complete')])], ['a', 'b']);
  });

  it('folds a long detail after a sentence, and loses none of it', () => {
    const long = `It resets at 8:00. Last error: ${'quota '.repeat(90)}`;
    assert.deepEqual(splitDetail(long), ['It resets at 8:00.', long.slice(19)]);
    assert.deepEqual(splitDetail('Short. Whole.'), ['Short. Whole.', '']);
  });
});
