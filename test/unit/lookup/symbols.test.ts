import assert from 'node:assert/strict';
import { join } from 'node:path';
import { GOOGLE_KEY } from '../files/fixtures';
import { projectOf } from './support';

describe('looking up a name', () => {
  const files = {
    '.gitignore': 'out',
    'a.js': `parseAll();\n  parse('${GOOGLE_KEY}');\n`,
    'out/a.js': 'parse(hidden);\n',
    'a.test.js': 'function parse() {}\n',
    'z.js': '// Calls parse.\nexport function parse(text) {\n}\n',
  };

  it('puts a definition in the source first, or else the use nearest to a line', async () => {
    const { worker, attachments, root } = projectOf(files);
    const first = async (query) => (await worker.findName(attachments, { name: 'parse', ...query }))[0];
    assert.deepEqual(await first({}), {
      location: join(root, 'z.js'),
      line: 2,
      column: 16,
      isDefinition: true,
    });
    assert.deepEqual(await first({ path: 'a.js' }), {
      location: join(root, 'a.js'),
      line: 2,
      column: 2,
      isDefinition: false,
    });
    assert.equal((await first({ path: 'z.js', line: 1 })).line, 1);
  });

  it("shows a language service's places masked, and only counts those in hidden files", async () => {
    const { places, root } = projectOf(files);
    const found = [
      ['out/a.js', 1],
      ['a.js', 2],
      ['a.js', 2],
    ] as const;
    assert.equal(
      await places({
        name: 'parse',
        find: 'references',
        places: found.map(([path, line]) => ({ location: join(root, path), line })),
      }),
      'The language service found 1 line with a reference to parse, and 1 in files that you may not see. ' +
        "The word stands in 4 lines in all, which grep lists.\nproject/a.js:2: parse('[masked]');\n",
    );
  });
});
