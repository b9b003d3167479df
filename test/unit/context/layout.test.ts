import assert from 'node:assert/strict';
import { SIGNATURE_PLACEHOLDER } from '../../../src/core/context/prompts';
import { contentsOf } from '../../../src/core/context/segments';
import { call, historyOf, model, outline, result, stateOf, turns, user } from './support';

describe('the layout of a request', () => {
  for (const [what, contents, marks, expected] of [
    ['keeps the order', [...turns(2, 1), user('Q')], {}, ['Q0', 'A0', 'Q1', 'A1', 'Q']],
    ['never opens with the model', [model('Hello'), user('Q')], {}, ['…', 'Hello', 'Q']],
    [
      'puts a turn between results and a question',
      [user('Q0'), call('a'), result('a'), user('Q')],
      {},
      ['Q0', 'call', 'result', '…', 'Q'],
    ],
    ['sends a call with no result as text', [user('Q0'), call('a'), user('Q')], {}, ['Q0', 'read{}', 'Q']],
    [
      'leaves a call out with its result',
      [user('Q0'), call('a'), result('a'), user('Q')],
      { 1: 'leftOut' },
      ['Q0', 'Q'],
    ],
  ]) {
    it(what, async () => {
      const { segments, hasGap } = await stateOf(await historyOf(contents, marks));
      assert.deepEqual([outline(segments), hasGap], [expected, false]);
    });
  }

  it('puts the note and the summary after the opening request, and keeps a pin', async () => {
    const history = await historyOf([...turns(4, 1), user('Q')], { 3: 'pinned' });
    const ids = history.messages.map(({ id }) => id);
    const summary = { text: 'In short', tokens: 2, through: ids[5] };
    const temporarySelection = { through: ids[5], kept: [{ id: ids[0] }], summary, focused: [] };
    const { segments, hasGap } = await stateOf(history, { temporarySelection });
    assert.deepEqual([outline(segments), hasGap], [['Q0', '[Some', '[Summary', 'A1', 'Q3', 'A3', 'Q'], true]);
    assert.deepEqual(
      contentsOf(segments).map(({ role }) => role),
      ['user', 'model', 'user', 'model', 'user'],
    );
  });

  it('sends a signature only where it is the model’s own, and no tool step after a rejection', async () => {
    const history = await historyOf([user('Q'), call('a', { thoughtSignature: 'signed' }), result('a')]);
    const sent = async (options) => (await stateOf(history, options)).segments[1].parts[0];
    assert.equal((await sent({})).thoughtSignature, SIGNATURE_PLACEHOLDER);
    assert.equal((await sent({ owner: { trustsSignatures: true } })).thoughtSignature, 'signed');
    assert.deepEqual(await sent({ limits: { plainHistory: true } }), { text: 'read{}' });
  });
});
