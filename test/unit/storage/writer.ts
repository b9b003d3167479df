// A process that writes to the chat "shared", and prints each id once its append has been acknowledged.
import { writeSync } from 'node:fs';
import { openStorage } from '../../../src/storage';
import { message, WORKSPACE } from './entries';

const NOBODY = 65534;

const [home, job, name] = process.argv.slice(2);
const { chats, ledger, memory } = openStorage(home, WORKSPACE);
const log = chats.open('shared');
const say = (line: string) => writeSync(1, `${line}\n`);

async function append(times: number) {
  for (let index = 0; index < times; index++) {
    const id = `${name}-${index}`;
    await log.append([message(id, 'é'.repeat(index % 4 === 3 ? 400_000 : 50))]);
    say(id);
  }
}

const jobs: Record<string, () => Promise<unknown>> = {
  append: () => append(40),
  forever: () => append(Infinity),
  async record() {
    for (let at = 0; at < 40; at++) await ledger.append({ kind: 'undo', at, checkpoint: name });
  },
  async turns() {
    let seen = 0;
    for (let turn = 0; turn < 20; turn++) {
      const release = await log.lock();
      seen += (await log.read()).entries.length;
      await log.append([message(`${name}-${turn}`, String(seen++))]);
      await release();
    }
  },
  async hold() {
    await log.lock();
    say('held');
    setInterval(() => {}, 1000);
  },
  async unprivileged() {
    // Permissions do not bind root.
    if (process.getuid?.() === 0) process.setuid?.(NOBODY);
    const writes = [
      () => append(1),
      () => log.lock(),
      () => chats.delete('shared'),
      () => ledger.append({ kind: 'undo', at: 1, checkpoint: 'c' }),
      () => memory.set('key', 1),
    ];
    for (const write of writes) await write().catch((error) => say(String(error)));
    say(JSON.stringify([(await log.read()).entries.length, (await chats.list('text')).length]));
  },
};

jobs[job]().catch((error) => say(String(error)));
