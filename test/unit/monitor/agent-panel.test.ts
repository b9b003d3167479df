import assert from 'node:assert/strict';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { build } from 'esbuild';
import { DEFAULT_SETTINGS } from '../../../src/core/common';

/** Preact draws strings and numbers, and passes over any other child that is no element. */
function wordsIn(node) {
  if (Array.isArray(node)) return node.flatMap(wordsIn);
  return typeof node === 'string' ? [node] : node?.props ? wordsIn(Object.values(node.props)) : [];
}

describe('the dashboard’s panel for a Gemini CLI session', () => {
  it('says how many turns are left', async () => {
    const { outputFiles } = await build({
      entryPoints: [join(__dirname, '../../../webview-ui/dashboard/unprotected-agent.tsx')],
      bundle: true,
      globalName: 'panel',
      loader: { '.css': 'empty' },
      write: false,
    });
    const { UnprotectedAgent } = runInNewContext(`${outputFiles[0].text}; panel`, {
      acquireVsCodeApi() {},
      document: { documentElement: { lang: 'en' } },
    });
    const budget = { tokens: 1000, bound: 'window', window: 1000, reserve: 0 };
    const session = { id: 's', at: 0, tokens: 600, budget, level: 'info', turnsLeft: 4, events: [] };
    const panel = UnprotectedAgent({ session, thresholds: DEFAULT_SETTINGS.thresholds });
    assert.match(wordsIn(panel).join('\n'), /^About 4 turns left at this rate\.$/m);
  });
});
