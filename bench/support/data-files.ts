import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { seededRandom } from './loghub';

const USERS = ['alice', 'bob', 'carol', 'dmitri', 'eun-ji', 'farid', 'grace', 'hiro'];
const CITIES = ['Berlin', 'Lagos', 'Lima', 'Osaka', '"Washington, DC"', 'Seoul', 'Pune', 'Oslo'];
export const FATAL = 'FATAL [storage] write-ahead log is corrupt, shutting down';

type Random = ReturnType<typeof seededRandom>;

const timeOf = (second: number) => new Date(Date.UTC(2026, 0, 1) + second * 1000).toISOString();

function logLine(number: number, random: Random): string {
  const id = random(2 ** 31).toString(16);
  const messages = [
    () => `INFO  [http] GET /api/orders/${random(1e6)} status=200 took ${random(900)}ms request=${id}`,
    () =>
      `INFO  [auth] user ${USERS[random(USERS.length)]} signed in from 10.${random(255)}.${random(255)}.${random(255)}`,
    () => `DEBUG [cache] miss for item:${random(1e5)}, loading it from the database (${random(40)} waiting)`,
    () => `WARN  [pool] connection ${random(64)} was idle for ${random(600)} s and has been closed`,
    () =>
      `ERROR [billing] charge ${id} failed\njava.net.SocketTimeoutException: Read timed out\n\tat shop.Billing.charge(Billing.java:88)`,
  ];
  const kind = random(1000);
  return `${timeOf(number / 20)} ${number === 77_777 ? FATAL : messages[kind < 995 ? kind % 4 : 4]()}\n`;
}

function tableRow(number: number, random: Random): string {
  const cells = [
    number,
    timeOf(number).slice(0, 19),
    `customer-${random(500_000)}`,
    CITIES[random(CITIES.length)],
  ];
  return `${[...cells, random(20), (random(1e6) / 100).toFixed(2), random(9) ? 'paid' : 'refunded', random(5) ? '' : 'gift wrap'].join()}\n`;
}

function write(path: string, megabytes: number, header: string, lineOf: typeof logLine): string {
  const random = seededRandom(1);
  writeFileSync(path, header);
  for (let [size, number] = [0, 0]; size < megabytes * 1e6;) {
    const block = Array.from({ length: 10_000 }, () => lineOf(++number, random)).join('');
    appendFileSync(path, block);
    size += block.length;
  }
  return path;
}

/** Making up lines is slow, so a log past 250 MB repeats them. */
export function writeLog(path: string, megabytes: number): string {
  const lines = readFileSync(write(path, Math.min(megabytes, 250), '', logLine));
  for (let size = 250; size < megabytes; size += 250) appendFileSync(path, lines);
  return path;
}

export const writeTable = (path: string, megabytes: number) =>
  write(path, megabytes, 'id,placed,customer,city,items,amount,status,note\n', tableRow);
