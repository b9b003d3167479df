import assert from 'node:assert/strict';
import { closeRigs, conversation, draft, itemsOf, prose, startRig } from '../integration/core/rig';
import { queueFaults, randomFrom } from './support';

afterEach(closeRigs);

describe('10,000 sends under random faults', () => {
  it('each end in an answer or a named cause, in a bounded number of requests, with no message lost or doubled', async () => {
    const rig = await startRig({ server: { window: 4000 } });
    const random = randomFrom(2027);
    const outcomes = { answered: 0, failed: 0, most: 0 };
    rig.server.set({
      reply: ({ system }) =>
        system.startsWith('You summarise') ? undefined : { text: ['An', ' answer', ' here.'] },
    });

    for (let round = 0; round < 500; round++) {
      const chat = await rig.importing(conversation(2, 400));
      const asked = [];
      let answered = 0;
      for (let turn = 0; turn < 20; turn++) {
        queueFaults(rig.server, random);
        rig.logged.length = 0;
        asked.push(`Send ${turn}. ${prose(Math.floor(random() * 300), turn)}`);
        const result = await chat.send(draft(asked.at(-1)));
        outcomes[result.kind]++;
        outcomes.most = Math.max(outcomes.most, rig.server.requests.length);
        if (result.kind === 'answered') answered++;
        else
          assert.deepEqual(
            [result.kind, /unexpected/.test(result.notice.text), chat.items().at(-1).notice],
            ['failed', false, result.notice],
          );
        rig.clock.time += random() * 600_000;
      }
      const stored = await rig.restart().openChat(chat.id, rig.host);
      assert.deepEqual(
        itemsOf(stored, 'question')
          .slice(2)
          .map(({ text }) => text),
        asked,
      );
      assert.equal(itemsOf(stored, 'answer').filter(({ finish }) => finish === 'complete').length, answered);
      await chat.dispose();
      await rig.storage.chats.delete(chat.id);
    }
    console.log(`      ${JSON.stringify(outcomes)}`);
    assert.ok(outcomes.most <= 30 && outcomes.answered > 7000 && outcomes.failed > 500);
  }).timeout(900_000);
});
