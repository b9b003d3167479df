import type { Content } from '../src/core/types/content';
import type { ChatSession } from '../src/core/chat/session';
import type { Leeway } from '../src/core/leeway';
import type { Row } from './support/benchmark';
import { readCorpus } from './support/corpus';
import { HOST, tokenizer } from './support/first-request';
import { answered, draft, withServer } from './support/served';
import { median, timed } from './support/timing';

const SENDS = 11;

const ms = (time: number) => `${time.toFixed(time < 10 ? 1 : 0)} ms`;

export async function run(): Promise<Row[]> {
  const texts = readCorpus().flatMap(({ messages }) => messages);
  return [
    // A chat of a million tokens goes uncompressed only in a window larger than today's.
    await withServer({ window: 2_097_152 }, (leeway) => sending(leeway, texts)),
    ...(await withServer({}, (leeway) => compressing(leeway, texts))),
    ...(await withServer({}, (leeway) => opening(leeway, texts))),
    await withServer({ countScale: 1.15 }, (leeway) => calibrating(leeway, texts, '15% more')),
    await withServer({ countScale: 0.85 }, (leeway) => calibrating(leeway, texts, '15% less')),
  ];
}

/** Turns of real text, each message at most `length` characters, until there is `enough`. */
function historyOf(
  texts: string[],
  length: number,
  enough: (messages: number, tokens: number) => boolean,
): Content[] {
  const contents: Content[] = [];
  for (let tokens = 0; contents.length % 2 === 1 || !enough(contents.length, tokens);) {
    const text = texts[(contents.length * 7) % texts.length].slice(0, length).toWellFormed();
    contents.push({ role: contents.length % 2 === 0 ? 'user' : 'model', parts: [{ text }] });
    tokens += tokenizer.count(text);
  }
  return contents;
}

async function sending(leeway: Leeway, texts: string[]): Promise<Row> {
  const contents = historyOf(texts, 4000, (_messages, tokens) => tokens >= 1e6);
  const chat = await leeway.importChat({ kind: 'contents', contents }, HOST);
  let leftAt = 0;
  // The chat shows that the server is silent from when it hands the request to the SDK.
  chat.subscribe((event) => {
    if (event.kind === 'activity' && event.activity.kind === 'streaming' && event.activity.silentSince)
      leftAt = performance.now();
  });
  const own: number[] = [];
  const serialising: number[] = [];
  for (let send = 0; send < SENDS; send++) {
    const { body } = await chat.nextRequest(draft('And then?'));
    serialising.push((await timed(async () => JSON.stringify(body))).ms);
    const start = performance.now();
    await answered(chat, `Question ${send}`);
    own.push(leftAt - start);
  }
  await chat.dispose();
  const ratio = median(own) / median(serialising);
  return {
    what: "Leeway's own time before a request leaves, in a warm chat of 1M tokens",
    leeway: `${ms(median(own))}, ${ratio.toFixed(1)} times the serialising`,
    peers: `JSON.stringify of the request: ${ms(median(serialising))}`,
    target: 'at most 3 times',
    met: ratio <= 3,
  };
}

async function compressing(leeway: Leeway, texts: string[]): Promise<Row[]> {
  const contents = historyOf(texts, 4000, (_messages, tokens) => tokens >= 6e6);
  // Loading the SDK and its first request are no part of compressing.
  await answered(leeway.newChat(HOST), 'Hello');
  const chat = await leeway.importChat({ kind: 'contents', contents }, HOST);
  const { ms: took, blockMs } = await timed(async () => {
    const preview = await chat.previewCompression({});
    if (!preview?.summary)
      throw new Error(`The measured compression made no summary: ${preview?.summaryProblem}`);
    await chat.applyCompression(preview);
    await chat.nextRequest(draft('How are failed requests retried?'));
  });
  await chat.dispose();
  return [
    {
      what: 'Longest block of the calling thread while summarising, compressing and indexing 6M tokens',
      leeway: `${ms(blockMs)}, in ${(took / 1000).toFixed(1)} s`,
      target: 'at most 50 ms',
      met: blockMs <= 50,
    },
  ];
}

async function opening(leeway: Leeway, texts: string[]): Promise<Row[]> {
  async function measure(length: number) {
    const contents = historyOf(texts, 600, (messages) => messages >= length);
    const { id } = await leeway.importChat({ kind: 'contents', contents }, HOST);
    let chat!: ChatSession;
    const open = await timed(async () => {
      chat = await leeway.openChat(id, HOST);
      chat.items();
      await chat.measure(draft(''));
    });
    const typing: number[] = [];
    for (const text of [
      'How',
      'How are',
      'How are failed',
      'How are failed requests',
      'How are failed requests retried?',
    ]) {
      typing.push((await timed(() => chat.measure(draft(text)))).blockMs);
    }
    await chat.dispose();
    return { openMs: open.ms, typingMs: median(typing) };
  }
  const small = await measure(5000);
  const large = await measure(50_000);
  return [
    {
      what: 'Opening and measuring a chat of 5,000 messages',
      leeway: `${ms(small.openMs)}; a pause in typing then blocks for ${ms(small.typingMs)}`,
      target: 'under 1 s',
      met: small.openMs < 1000,
    },
    {
      what: 'Opening and measuring a chat of 50,000 messages',
      leeway: `${ms(large.openMs)}, ${(large.openMs / small.openMs).toFixed(1)} times as long; typing blocks for ${ms(large.typingMs)}`,
      target: 'at most 12 times as long',
      met: large.openMs <= 12 * small.openMs,
    },
  ];
}

async function calibrating(leeway: Leeway, texts: string[], how: string): Promise<Row> {
  const chat = leeway.newChat(HOST);
  for (const text of ['Hello', 'How are you?', 'Tell me more']) await answered(chat, text);
  const long = texts.slice(0, 100).join('');
  const { meter } = await chat.measure(draft(long));
  await answered(chat, long);
  const reported = chat.items().findLast((item) => item.kind === 'answer')!.usage!.input;
  const error = Math.abs(meter.tokens / reported - 1);
  return {
    what: `Error of the meter on a long draft, after three short replies from a server that counts ${how}`,
    leeway: `${(100 * error).toFixed(2)}%`,
    target: 'within 1%',
    met: error <= 0.01,
  };
}
