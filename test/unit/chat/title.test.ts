import assert from 'node:assert/strict';
import { titleOf } from '../../../src/core/transcript/title';

describe('the title of a chat', () => {
  for (const [opening, expected] of [
    ['\n## Marks are cached wrongly\nVersion: 5.4', 'Marks are cached wrongly'],
    ['Hi,\n\nwhy does   this fail?\nTraceback', 'Hi, why does this fail?'],
    ['seventeen '.repeat(20), `${'seventeen '.repeat(7).trim()}…`],
    ['토'.repeat(100), `${'토'.repeat(79)}…`],
    [' ', ''],
  ]) {
    it(`is "${expected.slice(0, 30)}"`, () => assert.equal(titleOf(opening), expected));
  }
});
