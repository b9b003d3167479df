import assert from 'node:assert/strict';
import { labelOf } from '../../../src/core/transcript/title';
import { plainLabel } from '../../../webview-ui/dashboard/plain-label';

describe('the label of a large message', () => {
  for (const [markdown, plain] of [
    ['# Plan\n\nUse **bold**, *thin* and `code`.', 'Plan Use bold, thin and code.'],
    ['Done.\n\n## Next steps\n\n---\n\n***All*** ~~old~~ _new ones_', 'Done. Next steps All old new ones'],
    ['> - [x] See [the guide](https://example.org/a) ![chart](c.png)', 'See the guide chart'],
    ['Steps:\n* **Run `npm ci`** first', 'Steps: Run npm ci first'],
    ['```py\n# add\nf(**a, **b)\n```\nThat is all', '# add f(**a, **b) That is all'],
    ['A \\*star\\* and ``a ` tick``', 'A *star* and a ` tick'],
    ['It is **cut sho', 'It is cut sho'],
    ['It is **cut short*', 'It is cut short'],
    ['It is **20°C** with **', 'It is 20°C with'],
    ['Call `parse(te', 'Call parse(te'],
    ['See [the guide](https://exa', 'See the guide'],
  ]) {
    it(`reads ${JSON.stringify(markdown)} as plain text`, () =>
      assert.equal(plainLabel(labelOf(markdown)), plain));
  }

  it('keeps signs that are no marks, and a label that is nothing else', () => {
    for (const text of [
      '2 * 3 * 4 and 2**8',
      'C# bug #12, a > b',
      'max_size in __init__.py',
      'src/**/*.ts or *.js',
      'a[0] C:\\temp',
      '```',
    ])
      assert.equal(plainLabel(text), text);
  });
});
