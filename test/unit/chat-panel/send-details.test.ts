import assert from 'node:assert/strict';
import { headlineOf, sendDetails } from '../../../webview-ui/chat/transcript/send-details';

const question = (id) => ({ kind: 'question', id });
const answer = (id, more = {}) => ({ kind: 'answer', id, thinking: '', ...more });
const tool = (id, ...steps) => ({ kind: 'tool', id: `${id}:tools`, steps });
const checkpoint = (id, automatic = true) => ({ kind: 'checkpoint', id, automatic, state: 'active' });
const notice = (id, level = 'info', more = {}) => ({
  kind: 'notice',
  id,
  notice: { level, text: id, ...more },
});
const linesOf = (...items) =>
  Object.fromEntries(Array.from(sendDetails(items), ([id, line]) => [id, line.map((item) => item.id)]));

describe('the line above an answer', () => {
  it('is one for each send, with its notices, compression, retries, look-ups and thinking', () => {
    const first = [
      question('q1'),
      notice('skipped'),
      checkpoint('compressed'),
      answer('cut', { finish: 'interrupted' }),
      notice('switched', 'warning', { actions: [{ kind: 'selectModel' }] }),
      answer('step'),
      tool('step'),
      notice('masked', 'warning'),
      answer('a1', { thinking: 'So.' }),
    ];
    assert.deepEqual(linesOf(...first, question('q2'), notice('fit')), {
      q1: ['skipped', 'compressed', 'switched', 'step:tools', 'masked', 'a1'],
      q2: ['fit'],
    });
  });

  it('leaves out errors, a masked question, and what is no part of a send', () => {
    const masked = notice('masked', 'warning', { actions: [{ kind: 'sendAsTyped' }] });
    const items = [notice('imported'), question('q'), masked, notice('failed', 'error')];
    const rest = [checkpoint('mine', false), answer('a', { thinking: 'So.' }), notice('damaged', 'warning')];
    assert.deepEqual(linesOf(...items, ...rest), {});
  });

  it('leaves out a notice that has the Retry button', () => {
    assert.deepEqual(linesOf(question('q'), notice('paused', 'info', { actions: [{ kind: 'retry' }] })), {});
  });

  it('leads with a warning, and else with what was fitted, compressed or looked up', () => {
    const lead = (...items) => headlineOf(items).text;
    const skipped = notice('skipped', 'info', { list: ['a.bin'] });
    assert.equal(lead(skipped, notice('fit')), 'fit');
    assert.equal(lead(skipped, notice('masked', 'warning'), notice('fit')), 'masked');
    assert.equal(lead(skipped, checkpoint('c'), tool('s', 'Read a')), 'Compressed automatically');
    assert.deepEqual(headlineOf([skipped, tool('s', 'Read a', 'Read b')]), {
      text: 'Read b',
      isWarning: false,
      others: 2,
    });
  });
});
