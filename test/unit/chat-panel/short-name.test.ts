import assert from 'node:assert/strict';
import { shortName } from '../../../src/core/util';

describe('a chip’s name', () => {
  it('is the shortest end of its path that no neighbour has', () => {
    const chips = ['shop/api/src', 'shop/web/src', 'shop/a.ts', 'a.ts', 'shop/data.ts'].map((label) => ({
      label,
    }));
    assert.deepEqual(
      chips.map(({ label }) => shortName(label, chips)),
      ['api/src', 'web/src', 'shop/a.ts', 'a.ts', 'data.ts'],
    );
  });
});
