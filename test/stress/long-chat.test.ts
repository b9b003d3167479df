import assert from 'node:assert/strict';
import { toMarkdown } from '../../src/core/transfer/export';
import { ask, closeRigs, itemsOf, prose, startRig } from '../integration/core/rig';

afterEach(closeRigs);

describe('a chat on a budget of 100,000', () => {
  it('goes on for 1,000 turns with the cache hitting, and still finds the third', async () => {
    const rig = await startRig({ settings: { maxContextTokens: 100_000 } });
    let turn = 0;
    rig.server.set({
      reply: (request) =>
        request.system.startsWith('You summarise')
          ? undefined
          : { text: [`Answer ${turn}. ${prose(800, turn)}`] },
    });
    const sent = { tokens: 0, repeated: 0 };
    for (; turn < 1000; turn++) {
      await ask(
        rig.chat,
        turn === 2 ? 'Remember: the deploy codeword is marzipan.' : `Question ${turn}. ${prose(200, -turn)}`,
      );
      sent.tokens += rig.last().tokens;
      sent.repeated += rig.last().sharedPrefix;
      rig.assertNoRejection();
      rig.server.requests.length = rig.server.log.length = 0;
    }
    await ask(rig.chat, 'What is the deploy codeword?');
    assert.match(rig.last().text, /marzipan/);
    const compressions = itemsOf(rig.chat, 'checkpoint').length;
    console.log(
      `      ${compressions} compressions; ${((100 * sent.repeated) / sent.tokens).toFixed(1)}% of tokens repeat a prefix`,
    );
    assert.ok(compressions >= 20 && sent.repeated / sent.tokens >= 0.8);
    assert.equal(toMarkdown(rig.chat).match(/^Answer \d+\. /gm).length, 1001);
  }).timeout(600_000);
});
