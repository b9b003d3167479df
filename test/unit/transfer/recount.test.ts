import assert from 'node:assert/strict';
import { recount } from '../../../src/core/transfer/recount';
import { createWorkerPort } from '../../../src/worker/worker-port';
import { tokenizer } from '../../support/tokenizer';
import { chain, checkpoint, message } from './sample';

describe('recount', () => {
  it('believes no count in an imported chat', async () => {
    const text = 'one two three four five';
    const claim = () => ({ text, tokens: -1, through: '1' });
    const media = { mimeType: 'image/png', data: 'AAAA' };
    const entries = chain(
      message('user', text, { tokens: -1 }),
      { kind: 'reading', excerpts: [claim(), { ...claim(), media }] },
      { ...checkpoint, report: {}, selection: { summary: claim() } },
      { ...checkpoint, report: {}, selection: {} },
      { kind: 'revision', summary: claim() },
      { kind: 'digest', ...claim() },
      { kind: 'switch' },
    );
    const worker = createWorkerPort(tokenizer);
    await recount(entries, worker);
    const [image] = await worker.countParts([[{ inlineData: media }]]);
    const counts = Array.from(JSON.stringify(entries).matchAll(/"tokens":(-?\d+)/g), ([, count]) =>
      Number(count),
    );
    assert.ok(image > 0);
    assert.deepEqual(counts, [5, 5, 5 + image, 5, 5, 5]);
  });
});
