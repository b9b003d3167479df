import assert from 'node:assert/strict';
import { focusSaving } from '../../../webview-ui/chat/composer/focus-saving';

const chip = (id, whole, focus, more = {}): any => ({
  inDraft: true,
  estimate: {
    id,
    mode: 'whole',
    offers: [
      { mode: 'whole', tokens: whole, costUsd: whole / 1000 },
      { mode: 'focus', tokens: focus, costUsd: focus / 1000 },
    ],
    ...more,
  },
});

describe('the offer of Focus', () => {
  it('covers the attachments that would cost under a third', () => {
    assert.deepEqual(focusSaving([chip('a', 4000, 1000), chip('b', 3000, 1000)]), {
      ids: ['a'],
      whole: 4000,
      focus: 1000,
      savedUsd: 3,
    });
  });

  it('promises no money for what has been sent, which may be cached', () => {
    const sent = { ...chip('a', 4000, 1000), inDraft: false };
    assert.deepEqual(focusSaving([sent]), { ids: ['a'], whole: 4000, focus: 1000, savedUsd: 0 });
  });

  for (const more of [
    { mode: 'focus' },
    { mode: 'everything' },
    { mark: 'pinned' },
    { mark: 'leftOut' },
    { offers: [] },
  ]) {
    it(`is not made for ${JSON.stringify(more)}`, () =>
      assert.equal(focusSaving([chip('a', 9000, 1000, more)]), undefined));
  }
});
