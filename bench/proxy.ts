import { readFileSync } from 'node:fs';
import type { RequestListener } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { GoogleGenAI } from '@google/genai';
import { DEFAULT_SETTINGS, formatCount, formatUsd, priceOf, sum } from '../src/core/common';
import { startGeminiServer } from '../test/gemini-server';
import { step, user } from '../test/support/agent-history';
import type { BenchOptions, Row } from './support/benchmark';
import { readCorpus } from './support/corpus';
import { share, tokenizer } from './support/first-request';
import { post, withProxy, withUpstream } from './support/served-proxy';
import { median } from './support/timing';

const { model } = DEFAULT_SETTINGS;
const STREAM = `/v1beta/models/${model}:streamGenerateContent?alt=sse`;
const TASK = 'Find out why the build fails.';
const KEY = { 'x-goog-api-key': 'made-up' };

export async function run({ recordings }: BenchOptions): Promise<Row[]> {
  const pieces = readCorpus()
    .filter(({ kind }) => ['TypeScript', 'JavaScript', 'English documentation'].includes(kind))
    .flatMap(({ messages }) => messages);
  return [
    await addedTime(pieces, 200_000, []),
    await addedTime(pieces, 200_000, ['--max-context', '100000']),
    await addedTime(pieces, 2_000_000, []),
    await memory(pieces),
    ...(await cappedRun(pieces)),
    await hugeScript(pieces),
    ...(recordings ? [await replay(recordings)] : []),
  ];
}

/** Answers at once, and counts nothing, so that only the proxy's work is timed. */
const answerAtOnce: RequestListener = (request, response) => {
  const chunk = { candidates: [{ content: { parts: [{ text: 'Done.' }] }, finishReason: 'STOP' }] };
  request.resume().on('end', () => response.end(`data: ${JSON.stringify(chunk)}\n\n`));
};

function addedTime(pieces: string[], tokens: number, flags: string[]): Promise<Row> {
  const contents: object[] = [user(TASK)];
  const addStep = () => {
    const output = `${contents.length}\n${pieces[contents.length % pieces.length]}`;
    contents.push(...step(`s${contents.length}`, output));
    return tokenizer.count(JSON.stringify(output));
  };
  for (let total = 0; total < tokens;) total += addStep();
  return withUpstream(answerAtOnce, (direct) =>
    withProxy(direct, flags, async ({ url }) => {
      const rounds = [];
      for (let round = 0; round < 120; round++) {
        contents.push(...step(`more${round}`, pieces[round].slice(0, 400)));
        const body = Buffer.from(JSON.stringify({ contents }));
        const start = performance.now();
        JSON.parse(body.toString());
        const parseMs = performance.now() - start;
        const [without, through] = [
          await post(direct + STREAM, body, KEY),
          await post(url + STREAM, body, KEY),
        ];
        if (through.status !== 200) throw new Error(through.body.toString());
        rounds.push({ parseMs, addedMs: through.firstByteMs - without.firstByteMs });
      }
      const warm = rounds.slice(20);
      const [addedMs, parseMs] = [
        median(warm.map((each) => each.addedMs)),
        median(warm.map((each) => each.parseMs)),
      ];
      return {
        what: `Proxy: time added before the first byte, ${formatCount(tokens)} tokens ${flags.join(' ')}`,
        leeway: `${addedMs.toFixed(1)} ms, ${(addedMs / parseMs).toFixed(1)}× parsing`,
        peers: `${parseMs.toFixed(1)} ms to parse the body`,
        target: 'at most 5×',
        met: addedMs <= 5 * parseMs,
      };
    }),
  );
}

/** Twenty clients, each of which starts a new conversation every 25 steps. */
function memory(pieces: string[]): Promise<Row> {
  return withUpstream(answerAtOnce, (upstream) =>
    withProxy(upstream, ['--max-context', '4000'], async ({ url, heldBytes }) => {
      const held = [];
      for (let batch = 0; batch < 20; batch++) {
        const clients = Array.from({ length: 20 }, async (_, client) => {
          const contents: object[] = [user(`${TASK} ${batch} ${client}`)];
          for (let count = 0; count < 25; count++) {
            contents.push(
              ...step(
                `s${count}`,
                pieces[(batch * 500 + client * 25 + count) % pieces.length].slice(0, 1000),
              ),
            );
            const reply = await post(url + STREAM, JSON.stringify({ contents }), KEY);
            if (reply.status !== 200) throw new Error(reply.body.toString());
          }
        });
        await Promise.all(clients);
        if (batch === 3 || batch === 19) held.push((await heldBytes()) / 1e6);
      }
      return {
        what: 'Proxy: memory held after 2,000 and 10,000 requests of twenty clients',
        leeway: `${held[0].toFixed(1)} MB, ${held[1].toFixed(1)} MB`,
        target: 'within 10%',
        met: held[1] <= held[0] * 1.1,
      };
    }),
  );
}

async function cappedRun(pieces: string[]): Promise<Row[]> {
  const runWith = async (flags: string[]) => {
    const server = await startGeminiServer({
      reply: () => ({ calls: [{ name: 'read_file' }], thinkingTokens: 0 }),
    });
    try {
      await withProxy(server.url, flags, async ({ url }) => {
        const contents: object[] = [user(TASK)];
        for (let count = 0, next = 0; count < 200; count++) {
          // From one to six pieces, or about 1,000 to 7,000 tokens.
          contents.push(...step(`s${count}`, pieces.slice(next, (next += 1 + ((count * 7) % 6))).join('')));
          const reply = await post(url + STREAM, JSON.stringify({ contents }), {
            'x-goog-api-key': server.key,
          });
          if (reply.status !== 200) throw new Error(reply.body.toString());
        }
      });
      const { input, cached } = priceOf(model, 0, {})!;
      const tokens = sum(server.requests, (request) => request.tokens);
      const fromCache = sum(server.requests, ({ usage }) => Number(usage?.cachedContentTokenCount ?? 0));
      return {
        tokens,
        repeated: sum(server.requests, (request) => request.sharedPrefix),
        usd: ((tokens - fromCache) * input + fromCache * cached) / 1e6,
      };
    } finally {
      await server.close();
    }
  };
  const [capped, uncapped] = [await runWith(['--max-context', '100000']), await runWith([])];
  return [
    {
      what: 'Proxy: tokens that repeat the previous prefix, 200 steps under a cap of 100,000',
      leeway: share(capped.repeated, capped.tokens),
      peers: `${share(uncapped.repeated, uncapped.tokens)} uncapped`,
      target: 'at least 80%',
      met: capped.repeated >= 0.8 * capped.tokens,
    },
    {
      what: 'Proxy: input of those 200 steps, with cached tokens at their price',
      leeway: `${formatUsd(capped.usd)}, ${formatCount(capped.tokens)} tokens`,
      peers: `${formatUsd(uncapped.usd)}, ${formatCount(uncapped.tokens)} tokens uncapped`,
    },
  ];
}

async function hugeScript(pieces: string[]): Promise<Row> {
  const [tokens, fact, question] = [
    5_911_388,
    '\nThe launch code is 7421.\n',
    '\n\nWhat is the launch code?',
  ];
  const corpus = pieces.join('');
  const half = corpus.repeat(Math.floor(tokens / 2 / tokenizer.count(corpus)));
  const bulk = `${half}${fact}${half}.`;
  const text = bulk + ' a'.repeat(tokens - tokenizer.count(bulk + question)) + question;
  const server = await startGeminiServer({
    reply: (request) => (request.text.includes(fact) ? '7421' : 'No idea.'),
  });
  try {
    return await withProxy(server.url, [], async ({ url }) => {
      const sdk = new GoogleGenAI({
        apiKey: server.key,
        vertexai: false,
        apiVersion: 'v1beta',
        httpOptions: { baseUrl: url },
      });
      const start = performance.now();
      const reply = await sdk.models.generateContent({ model, contents: text });
      const seconds = (performance.now() - start) / 1000;
      const rejections = server.requests.length - 1;
      return {
        what: `Proxy: a script on the SDK sends ${formatCount(tokenizer.count(text))} tokens`,
        leeway: `"${reply.text}" in ${seconds.toFixed(1)} s, ${rejections} rejections`,
        target: 'the fact in the middle',
        met: reply.text === '7421' && rejections <= 1,
      };
    });
  } finally {
    await server.close();
  }
}

/** Each recording has a key of its own, so that none is paced by another's quota, and states a timeout of 10 s. */
function replay(file: string): Promise<Row> {
  const recordings = readFileSync(file, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  let current = recordings[0];
  let arrived: string[] = [];
  const answer: RequestListener = async (request, response) => {
    arrived.push(`${request.url} ${String(await buffer(request))}`);
    const type = current.response.startsWith('data:') ? 'text/event-stream' : 'application/json';
    response.writeHead(current.status, { 'content-type': type }).end(current.response);
  };
  return withUpstream(answer, (upstream) =>
    withProxy(upstream, [], async ({ url }) => {
      let unchanged = 0;
      for (const [index, recording] of recordings.entries()) {
        [current, arrived] = [recording, []];
        const isVertex = recording.backend === 'vertex';
        const parent = isVertex ? `projects/p${index}/locations/global/publishers/google/` : '';
        const query = recording.method === 'streamGenerateContent' ? '?alt=sse' : '';
        const path = `/${recording.apiVersion}/${parent}models/${recording.model}:${recording.method}${query}`;
        const body = JSON.stringify(recording.request, undefined, 1);
        const headers = { 'x-goog-api-key': `key-${index}`, 'x-server-timeout': '10' };
        const reply = await post(url + (isVertex ? '/vertex' : '') + path, body, headers);
        const wentOnce = arrived.length === 1 && arrived[0] === `${path} ${body}`;
        unchanged += Number(
          wentOnce && reply.status === recording.status && String(reply.body) === recording.response,
        );
      }
      return {
        what: 'Proxy: recorded exchanges that pass unchanged both ways',
        leeway: `${unchanged} of ${recordings.length}`,
        target: 'all',
        met: unchanged === recordings.length,
      };
    }),
  );
}
