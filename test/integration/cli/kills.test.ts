import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { openStorage } from '../../../src/storage';
import { prose, seeded } from '../core/rig';
import { useCli } from './support';

const KILLS = Number(process.env.LEEWAY_TEST_KILLS ?? 50);
/** A killed process leaves a lock that takes three seconds to go stale, so the kills go round several chats. */
const CHATS = 6;

describe('a process that is killed while it streams, compresses and saves', () => {
  const cli = useCli();

  it(`leaves chats that reopen with all that was acknowledged, ${KILLS} times`, async () => {
    const random = seeded(200);
    const chats = Array.from({ length: CHATS }, (_, number) => ({
      name: `chat ${number}`,
      acknowledged: [] as string[],
    }));
    const ask = (chat, mark) =>
      cli.start([
        'ask',
        '--chat',
        chat.name,
        '--max-context',
        '4000',
        '--daily-cap',
        '1000',
        `${mark} ${prose(1300)}`,
      ]);
    cli.server.set({
      chunkDelayMs: 3,
      reply: ({ system, question }) =>
        system.startsWith('You summarise')
          ? undefined
          : `Reply to ${question.match(/Mark \d+\./g).at(-1)} ${prose(60)}`,
    });

    // The first request for the model list marks the start of the work, after Node has loaded.
    async function untilWorking(run) {
      const seen = cli.server.log.length;
      while (cli.server.log.length === seen && run.child.exitCode === null) await sleep(1);
    }

    let windowMs = 200;
    for (let attempt = 0, kills = 0; kills < KILLS; attempt++) {
      const chat = chats[attempt % CHATS];
      const mark = `Mark ${attempt}.`;
      const run = ask(chat, mark);
      await untilWorking(run);
      await Promise.race([sleep(random() * windowMs), run.ended]);
      run.child.kill('SIGKILL');
      const { code, stdout, stderr } = await run.ended;
      assert.ok(code === null || code === 0, stderr);
      if (code === null) kills++;
      // The window follows the machine's speed, so that kills fall on every stage up to the last.
      windowMs *= code === null ? 1.03 : 0.85;
      const sent = cli.server.requests.some(
        ({ system, text }) => !system.startsWith('You summarise') && text.includes(mark),
      );
      if (sent) chat.acknowledged.push(mark);
      if (stdout) chat.acknowledged.push(`Reply to ${mark}`);
    }

    let checkpoints = 0;
    for (const chat of chats) {
      assert.equal((await ask(chat, 'Mark 0.').ended).code, 0);
      const { stdout } = await cli.run(['export', '--chat', chat.name]);
      const lines = stdout.split('\n');
      for (const said of chat.acknowledged)
        assert.ok(
          lines.some((line) => line.startsWith(said)),
          `${said} is lost`,
        );
      const { entries } = await openStorage(cli.home, 'cli').chats.open(chat.name).read();
      checkpoints += entries.filter(({ kind }) => kind === 'checkpoint').length;
    }
    const acknowledged = chats.flatMap((chat) => chat.acknowledged).length;
    console.log(`      ${acknowledged} messages acknowledged, ${checkpoints} compressions`);
    assert.ok(acknowledged > 0 && checkpoints > 0);
  }).timeout(1_200_000);
});
