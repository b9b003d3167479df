import assert from 'node:assert/strict';
import { setImmediate } from 'node:timers/promises';
import { Leeway } from '../../../src/core/leeway';
import { DEFAULT_SETTINGS } from '../../../src/core/types/settings';
import { createGemini } from '../../../src/gemini';
import { createWorkerPort } from '../../../src/worker/worker-port';
import { startGeminiServer } from '../../gemini-server';
import { tokenizer } from '../../support/tokenizer';
import { memoryStorage } from './memory-storage';

export const CHAT_MODEL = DEFAULT_SETTINGS.model;
export const LITE_MODEL = DEFAULT_SETTINGS.summaryModel;

const QUIET_TICKS = 20;
const open = [];

export function seeded(seed) {
  let state = seed;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** Time passes only for a sleeper, and only once no request is under way, unless `impatient` is set. */
function simulatedClock() {
  const clock = {
    time: Date.UTC(2027, 0, 5, 18),
    requests: 0,
    impatient: false,
    now: () => clock.time,
    random: seeded(1),
    async sleep(ms, signal) {
      const until = clock.time + ms;
      for (
        let quiet = 0;
        quiet < QUIET_TICKS;
        quiet = clock.requests === 0 || clock.impatient ? quiet + 1 : 0
      ) {
        await setImmediate();
        signal?.throwIfAborted();
      }
      clock.time = Math.max(clock.time, until);
    },
  };
  return clock;
}

/** The whole core on the real SDK and tokenizer, against a test server of its own, on a simulated clock. */
export async function startRig({
  settings: overrides = {},
  server: options = {},
  storage = memoryStorage(),
  stallMs,
} = {}) {
  const clock = simulatedClock();
  const server = await startGeminiServer({ now: clock.now, ...options });
  const settings = { ...DEFAULT_SETTINGS, confirmAboveUsd: 1000, dailyCapUsd: 1e6, ...overrides };
  const rig = {
    server,
    clock,
    settings,
    storage,
    signedIn: true,
    logged: [],
    asked: [],
    consent: 'yes',
    instructions: undefined,
    host: {
      background: false,
      readOptions: () => ({}),
      instructions: async () => rig.instructions,
      confirm: async (question) => (rig.asked.push(question), rig.consent),
    },
    /** Another process on the same stored data. */
    restart: (own = {}) => new Leeway({ ...ports, ...own }),
    importing: (contents) => rig.leeway.importChat({ kind: 'contents', contents }, rig.host),
    questions: () => server.requests.filter(({ system }) => !/^You (summarise|read one|merge)/.test(system)),
    summaries: () => server.requests.filter(({ system }) => system.startsWith('You summarise')),
    last: () => rig.questions().at(-1),
    rejections: () => server.requests.filter(({ status }) => status >= 400),
    assertNoRejection: () =>
      assert.deepEqual(
        rig.rejections().map(({ error }) => error),
        [],
      ),
  };
  const connection = { credentials: { auth: 'apiKey', key: server.key }, baseUrl: server.url };
  const gemini = createGemini(async () => (rig.signedIn ? connection : undefined), { stallMs });
  const generate = (...args) => {
    clock.requests++;
    return gemini.generate(...args).finally(() => clock.requests--);
  };
  const ports = {
    ...storage,
    model: { ...gemini, generate },
    worker: createWorkerPort(tokenizer),
    clock,
    log: { info: (line) => rig.logged.push(line), warn: (line) => rig.logged.push(line) },
    settings: () => settings,
  };
  rig.leeway = new Leeway(ports);
  rig.chat = rig.leeway.newChat(rig.host);
  open.push(server);
  return rig;
}

export async function closeRigs() {
  for (const server of open.splice(0)) await server.close();
}

export function draft(text, ...attachments) {
  return { text, attachments };
}

/** Sends a question that must be answered. */
export async function ask(chat, text, ...attachments) {
  assert.deepEqual(await chat.send(draft(text, ...attachments)), { kind: 'answered' });
}

export function attach(chat, path, more = {}) {
  return { ...chat.attachment({ kind: 'path', path }, []), ...more };
}

export async function meterOf(chat, text = '', ...attachments) {
  return (await chat.measure(draft(text, ...attachments))).meter;
}

export function itemsOf(chat, kind) {
  return chat.items().filter((item) => item.kind === kind);
}

/** Every notice of the chat, as one text. */
export function noticesOf(chat) {
  return itemsOf(chat, 'notice')
    .map(({ notice }) => [notice.text, notice.detail, ...(notice.list ?? [])].join(' '))
    .join('\n');
}

const WORDS =
  'river stone window garden market letter winter bridge candle forest engine paper silver ladder'.split(' ');

/** Prose of very nearly this many tokens. */
export function prose(tokens, seed = 1) {
  const random = seeded(seed);
  return Array.from({ length: tokens }, (_, at) =>
    at % 16 === 15 ? '\n' : ` ${WORDS[Math.floor(random() * WORDS.length)]}`,
  )
    .join('')
    .trim();
}

/** A conversation whose turn N begins "Question N." and "Answer N.", with messages of about `tokens` each. */
export function conversation(turns, tokens) {
  return Array.from({ length: turns }, (_, turn) => [
    { role: 'user', parts: [{ text: `Question ${turn}. ${prose(tokens, turn)}` }] },
    { role: 'model', parts: [{ text: `Answer ${turn}. ${prose(tokens, turn + 1e6)}` }] },
  ]).flat();
}

/** Source files of about `tokens` each; file N alone defines `featureN`. */
export function sources(count, tokens) {
  return Object.fromEntries(
    Array.from({ length: count }, (_, file) => [
      `src/module${file}.ts`,
      `export function feature${file}() {}\n/*\n${prose(tokens, file)}\n*/\n`,
    ]),
  );
}
