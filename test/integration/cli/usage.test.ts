import assert from 'node:assert/strict';
import { useCli } from './support';

describe('leeway, given bad input', () => {
  const cli = useCli();

  const cases: [string[], number, RegExp][] = [
    [[], 2, /Usage: leeway/],
    [['aks', 'Hi'], 2, /unknown command 'aks'/],
    [['ask'], 2, /missing required argument 'question'/],
    [['ask', 'two', 'words'], 2, /too many arguments/],
    [['ask', ' '], 2, /It is empty/],
    [['ask', '--attach', '', 'Hi'], 2, /--attach.*It is empty/],
    [['ask', '--max-context', '1.5', 'Hi'], 2, /--max-context.*whole number/],
    [['ask', '--focus', '0', 'Hi'], 2, /--focus.*above zero/],
    [['ask', '--strategy', 'magic', 'Hi'], 2, /recent-first, summary/],
    [['ask', '--model', '../files', 'Hi'], 2, /Give a model id/],
    [['ask', '--encoding', 'klingon', 'Hi'], 1, /Unknown encoding "klingon"/],
    [['ask', '-'], 1, /stdin is empty/],
    [['ask', '--attach', 'missing', 'Hi'], 1, /missing: no such file/],
    [['ask', '--import', 'missing.json', 'Hi'], 1, /missing.json: no such file/],
    [['ask', '--read-everything', 'Hi'], 1, /nothing to read/],
    [['count', 'missing'], 1, /missing: no such file/],
    [['export'], 2, /--chat <name>' not specified/],
    [['export', '--chat', 'never'], 1, /no chat named "never"/],
  ];
  for (const [args, code, message] of cases) {
    it(`explains ${JSON.stringify(args)}`, async () => {
      const run = await cli.run(args);
      assert.match(run.stderr, message);
      assert.doesNotMatch(run.stderr, /^\s+at /m);
      assert.deepEqual([run.code, run.stdout, cli.server.requests.length], [code, '', 0]);
    });
  }

  it('prints the help and the version as results', async () => {
    const help = await cli.run(['ask', '--help']);
    assert.match(help.stdout, /--read-everything[^]*LEEWAY_HOME/);
    assert.equal(help.code, 0);
    assert.match((await cli.run(['--version'])).stdout, /^\d+\.\d+\.\d+\n$/);
  });
});
