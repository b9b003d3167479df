import assert from 'node:assert/strict';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, utimesSync, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { bookedRecords } from '../../src/core/usage/booked-records';
import { openStorage } from '../../src/storage';
import { CHAT_MODEL, prose } from '../integration/core/rig';
import { until, useCli } from '../integration/cli/support';
import { fileOf, user } from '../support/agent-history';
import { below, kills, randomFrom } from './support';

const KILLS = kills(50);
/** A killed process leaves a lock that takes three seconds to go stale, so the kills go round several chats. */
const CHATS = 6;

/** Each request that the server got is booked once. A kill may also leave `spare` booked that had not left yet. */
async function assertBooked({ home, server }, spare: number) {
  const records = await bookedRecords(await openStorage(home, 'cli').ledger.read(0));
  const booked = records.filter((record) => record.kind === 'request');
  assert.equal(new Set(booked.map(({ id }) => id)).size, booked.length);
  const extra = booked.length - server.requests.length;
  assert.ok(extra >= 0 && extra <= spare, `${booked.length} booked, ${server.requests.length} sent`);
  return booked;
}

describe('a process that is killed while it streams, compresses and saves', () => {
  const cli = useCli();

  it(`leaves chats that reopen with all that was acknowledged, and each request booked once, ${KILLS} times`, async () => {
    const random = randomFrom(200);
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
    for (let attempt = 0, killed = 0; killed < KILLS; attempt++) {
      const chat = chats[attempt % CHATS];
      const mark = `Mark ${attempt}.`;
      const run = ask(chat, mark);
      await untilWorking(run);
      await Promise.race([sleep(random() * windowMs), run.ended]);
      run.child.kill('SIGKILL');
      const { code, stdout, stderr } = await run.ended;
      assert.ok(code === null || code === 0, stderr);
      if (code === null) killed++;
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
    await assertBooked(cli, KILLS);
    const acknowledged = chats.flatMap((chat) => chat.acknowledged).length;
    console.log(`      ${acknowledged} messages acknowledged, ${checkpoints} compressions`);
    assert.ok(acknowledged > 0 && checkpoints > 0);
  }).timeout(1_200_000);
});

describe('a proxy that is killed while it relays', () => {
  const cli = useCli();
  const CLIENTS = 4;

  it(`has booked each request once, and settled each reply that ended, ${kills(5)} times`, async () => {
    const random = randomFrom(201);
    let answered = 0;
    async function askUntilKilled(url) {
      for (;;) {
        const reply = await fetch(`${url}/v1beta/models/${CHAT_MODEL}:streamGenerateContent?alt=sse`, {
          method: 'POST',
          headers: { 'x-goog-api-key': cli.server.key },
          body: JSON.stringify({ contents: [user('Hello')] }),
        });
        assert.match(await reply.text(), /The answer/);
        answered++;
      }
    }

    for (let kill = 0; kill < kills(5); kill++) {
      const run = cli.start(['serve', '--daily-cap', '100000']);
      await until(run, () => run.output.stdout.includes('/vertex\n'));
      const [url] = /http:\S+/.exec(run.output.stdout)!;
      const clients = Promise.allSettled(Array.from({ length: CLIENTS }, () => askUntilKilled(url)));
      const before = answered;
      await until(run, () => answered > before);
      await sleep(random() * 100);
      run.child.kill('SIGKILL');
      await run.ended;
      for (const { reason } of await clients) assert.equal(reason.name, 'TypeError');
    }
    const booked = await assertBooked(cli, CLIENTS * kills(5));
    assert.ok(booked.filter(({ outcome }) => outcome === 'complete').length >= answered);
    const { stdout } = await cli.run(['usage', '--json']);
    assert.equal(JSON.parse(stdout).total.requests, booked.length);
    console.log(`      ${answered} replies, ${booked.length} requests booked`);
  }).timeout(1_200_000);
});

describe('a process that is killed while it stores the index', () => {
  const cli = useCli();

  it(`leaves a cache that gives what no cache gives, ${kills(3)} times`, async () => {
    const random = randomFrom(202);
    const pack = ['pack', '--budget', '3000', '--question', 'Where is addedLater?', 'src'];
    const cache = join(cli.home, 'cache', 'index');
    mkdirSync(cache, { recursive: true });
    for (let file = 0; file < 60; file++) cli.write(`src/f${file}.ts`, fileOf(`f${file}`, 4000));

    for (let attempt = 0, killed = 0; killed < kills(3); attempt++) {
      for (let file = attempt % 2; file < 60; file += 2) {
        const path = join(cli.folder, `src/f${file}.ts`);
        appendFileSync(path, `export const addedLater${attempt} = ${file};\n`);
        // Only a file that was not written just now is cached.
        utimesSync(path, 1e9, 1e9);
      }
      const watcher = watch(cache);
      const run = cli.start(pack);
      const isWriting = await Promise.race([once(watcher, 'change'), run.ended.then(() => false)]);
      await sleep(below(5, random));
      run.child.kill('SIGKILL');
      watcher.close();
      assert.ok(isWriting, run.output.stderr);
      if ((await run.ended).code === null) killed++;
      const env = { LEEWAY_HOME: join(cli.folder, `empty${attempt}`) };
      const [cached, fresh] = await Promise.all([cli.run(pack), cli.run(pack, { env })]);
      assert.match(cached.stdout, new RegExp(`addedLater${attempt}`));
      assert.deepEqual(cached, fresh);
    }
  }).timeout(1_200_000);
});
