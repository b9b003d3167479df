import assert from 'node:assert/strict';
import { folderOf } from '../../unit/files/fixtures';
import { ask, attach, closeRigs, meterOf, prose, startRig } from './rig';

describe('a part of a folder that is unticked', () => {
  afterEach(closeRigs);

  it('leaves the price at once and every later request, and comes back when it is ticked', async () => {
    const rig = await startRig();
    const root = folderOf({
      'big/a.txt': `quince ${prose(5000)}`,
      'bigger.txt': 'medlar',
      'lib/big/b.txt': 'damson',
    });
    const whole = attach(rig.chat, root);
    const trimmed = { ...whole, source: { ...whole.source, leftOut: ['big'] } };
    const sent = () => ['quince', 'medlar', 'damson'].filter((word) => rig.last().text.includes(word));

    await ask(rig.chat, 'What is here?', whole);
    const [before, after] = [await meterOf(rig.chat, 'Now?'), await meterOf(rig.chat, 'Now?', trimmed)];
    assert.ok(after.tokens < before.tokens - 4500 && after.costUsd < before.costUsd);
    await ask(rig.chat, 'Now?', trimmed);
    await ask(rig.chat, 'And now?');
    assert.deepEqual(sent(), ['medlar', 'damson']);
    await ask(rig.chat, 'All of it', whole);
    assert.deepEqual(sent(), ['quince', 'medlar', 'damson']);
  });
});
