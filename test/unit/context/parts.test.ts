import assert from 'node:assert/strict';
import { largestPart } from '../../../src/core/jobs/reading-requests';

describe('the parts of a complete reading', () => {
  it('are a sixteenth of a large input, within the room, and one part where that holds it all', () => {
    const sizes = [6_400_000, 60_000_000, 1_000_000, 800_000].map((total) => largestPart(total, 838_000));
    assert.deepEqual(sizes, [400_000, 838_000, 200_000, 838_000]);
  });
});
