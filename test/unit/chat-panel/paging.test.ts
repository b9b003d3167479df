import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { ItemWindow } from '../../../src/editor/chat/item-window';
import { reduce } from '../../../webview-ui/chat/state';

const said = (id, text = id, kind = 'question') => ({ kind, id, text });
const chatOf = (length) => Array.from({ length }, (_, index) => said(`m${index}`));

describe('the items that the page holds', () => {
  it('opens on the end of a long chat, and then sends only what changed', () => {
    const items = chatOf(5000);
    const window = new ItemWindow();
    const first = window.next(items);
    assert.deepEqual([first.changed.length, first.earlier, first.later], [30, 4970, 0]);
    assert.deepEqual(window.next([...items, said('new')]).changed, [said('new')]);
  });

  it('cuts a huge message between characters, and says how much is missing', () => {
    const text = `a${'😀'.repeat(5_000_000)}`;
    const [shown] = new ItemWindow().next([said('big', text)]).changed;
    assert.equal(shown.text.length, 3999);
    assert.equal(shown.text.length + shown.omitted, text.length);
  });

  it('makes a short page of long replies', () => {
    const items = Array.from({ length: 50 }, (_, index) => said(`a${index}`, 'x'.repeat(60_000), 'answer'));
    assert.deepEqual(new ItemWindow().next(items).ids, ['a48', 'a49']);
  });

  it('reaches both ends by paging', () => {
    const items = chatOf(1000);
    const window = new ItemWindow();
    for (const [toward, rest] of [
      ['earlier', 'earlier'],
      ['later', 'later'],
    ]) {
      for (let turns = 0; turns < 40 && window.next(items)[rest] > 0; turns++) window.move(items, toward);
      assert.equal(window.next(items)[rest], 0);
    }
  });

  it('leaves the page with a true, bounded run of the chat whatever happens', () => {
    const step = fc.tuple(
      fc.constantFrom('earlier', 'later', 'latest', 'include', 'grow', 'shrink', 'change'),
      fc.nat(400),
    );
    fc.assert(
      fc.property(fc.nat(400), fc.array(step, { maxLength: 30, size: 'max' }), (length, steps) => {
        let items = chatOf(length);
        let made = 0;
        const window = new ItemWindow();
        let state = reduce(undefined, { kind: 'snapshot' });
        for (const [what, number] of steps) {
          const target = items[number % items.length];
          if (what === 'grow') items = [...items, ...chatOf(number % 50).map(() => said(`n${made++}`))];
          else if (what === 'shrink') items = items.slice(0, number);
          else if (what === 'change')
            items = items.map((item) => (item === target ? said(item.id, `t${made++}`) : item));
          else if (what === 'include') window.include(items, target?.id);
          else window.move(items, what);

          state = reduce(state, { kind: 'items', page: window.next(items) });
          const { items: held, earlier, later } = state.conversation;
          assert.deepEqual(held, items.slice(earlier, items.length - later));
          assert.ok(held.length <= 150 && held.length >= Math.min(1, items.length));
          if (what === 'include' && target) assert.ok(held.some(({ id }) => id === target.id));
          if (what === 'latest') assert.equal(later, 0);
        }
      }),
      { seed: 3, numRuns: 300 },
    );
  });
});
