import assert from 'node:assert/strict';
import { pathFilter } from '../../../src/files/path-filter';

const PATHS = ['a.ts', 'b.md', 'src/a.ts', 'src/test/a.ts', 'docs/.hidden.md'];

describe('include and exclude globs', () => {
  for (const [globs, kept] of [
    [{}, PATHS],
    [{ include: ['*.md'] }, ['b.md', 'docs/.hidden.md']],
    [{ include: ['src'], exclude: ['test/'] }, ['src/a.ts']],
    [{ include: ['./a.ts'] }, ['a.ts']],
    [{ include: ['src/*.{ts,js}'] }, ['src/a.ts']],
    [{ include: ['packages/app/docs/**'] }, ['docs/.hidden.md']],
    [{ exclude: ['**/test/**', 'app', '*.md'] }, ['a.ts', 'src/a.ts']],
  ] as [object, string[]][]) {
    it(`keeps ${kept.join(', ')} for ${JSON.stringify(globs)}`, () => {
      const filter = pathFilter('/test/packages/app', globs);
      assert.deepEqual(
        PATHS.filter((path) => filter.keepsFile(path)),
        kept,
      );
    });
  }
});
