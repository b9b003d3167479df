import assert from 'node:assert/strict';
import { leadingNotice, quietNotices } from '../../../webview-ui/chat/transcript/quiet-notices';

const question = (id) => ({ kind: 'question', id });
const answer = (id) => ({ kind: 'answer', id });
const notice = (id, level = 'info', more = {}) => ({
  kind: 'notice',
  id,
  notice: { level, text: id, ...more },
});
const linesOf = (...items) =>
  Object.fromEntries(Array.from(quietNotices(items), ([id, line]) => [id, line.map(({ text }) => text)]));

describe('the line of notices above an answer', () => {
  it('is one for each send, across its tool steps', () => {
    const step = [answer('step'), { kind: 'tool', id: 'step:tools' }];
    const first = [question('q1'), notice('skipped'), ...step, notice('masked', 'warning'), answer('a1')];
    assert.deepEqual(linesOf(...first, question('q2'), notice('fit')), {
      skipped: ['skipped', 'masked'],
      masked: [],
      fit: ['fit'],
    });
  });

  it('leaves out errors, warnings with a remedy, and what is no part of a send', () => {
    const remedy = notice('switched', 'warning', { actions: [{ kind: 'selectModel' }] });
    const items = [notice('imported'), question('q'), remedy, notice('failed', 'error'), answer('a')];
    assert.deepEqual(linesOf(...items, notice('damaged', 'warning')), {});
  });

  it('leaves out a notice that has the Retry button', () => {
    assert.deepEqual(linesOf(question('q'), notice('paused', 'info', { actions: [{ kind: 'retry' }] })), {});
  });

  it('leads with a warning, and else with what was fitted', () => {
    const lead = (...items) => leadingNotice(items.map((item) => item.notice)).text;
    const skipped = notice('skipped', 'info', { list: ['a.bin'] });
    assert.equal(lead(skipped, notice('fit')), 'fit');
    assert.equal(lead(skipped, notice('masked', 'warning'), notice('fit')), 'masked');
  });
});
