import assert from 'node:assert/strict';
import { closeProxies, GENERATE, startProxy, startUpstream, STREAM } from '../integration/proxy/support';
import { model, step, steps, user } from '../support/agent-history';
import { billOf } from '../support/server-bill';
import { below, damageBytes, damageJson, pick, queueFaults, randomFrom, runs } from './support';

afterEach(closeProxies);

const TASK = 'Tell me what these files compute.';
const tools = [{ functionDeclarations: [{ name: 'read_file', description: 'Reads a file.' }] }];

describe('the proxy under random faults', () => {
  it('gives each request one reply or an error in Google’s shape, and books every attempt once', async () => {
    const random = randomFrom(2028);
    const rig = await startProxy({
      server: { window: 6000, reply: () => ({ text: ['An', ' answer', '.'] }) },
    });
    const history = [user(TASK), ...steps(16, 500)];
    const outcomes = { relayed: 0, brokenOff: 0, refused: 0, most: 0 };

    for (let run = 0; run < runs(300); run++) {
      queueFaults(rig.server, random);
      rig.logged.length = 0;
      const since = (rig.clock.time += 1 + random() * 600_000);
      const contents = history.slice(0, 1 + 2 * below(17, random));
      const reply = await rig
        .send(pick([GENERATE, STREAM], random), { contents, tools })
        .catch(() => undefined);
      const { requests } = rig.server;
      outcomes[!reply ? 'brokenOff' : reply.status === 200 ? 'relayed' : 'refused']++;
      outcomes.most = Math.max(outcomes.most, requests.length);

      if (reply && reply.status !== 200) {
        assert.equal(reply.json().error.code, reply.status);
        assert.ok(reply.status !== 500 || !reply.text.includes('Leeway'), reply.text);
      }
      assert.ok(requests.filter(({ status }) => status === 200).length <= 1);
      for (const { text } of requests) assert.ok(text.startsWith(TASK));
      const booked = (await rig.leeway.ledger.read(since)).filter((record) => record.kind === 'request');
      assert.equal(booked.length, requests.length);
      const heldUsd = booked.reduce((total, { heldUsd, costUsd }) => total + (heldUsd ?? costUsd ?? 0), 0);
      assert.ok(
        booked.some(({ free }) => free) || billOf(requests) <= heldUsd + 1e-9,
        JSON.stringify(booked),
      );
    }
    console.log(`      ${JSON.stringify(outcomes)}`);
    assert.ok(outcomes.most <= 30 && outcomes.relayed > runs(300) * 0.6 && outcomes.refused > 0);
  }).timeout(900_000);
});

describe('the proxy with damaged requests and replies', () => {
  const requestOf = (contents) => ({
    systemInstruction: { parts: [{ text: 'You are an agent.' }] },
    contents,
    tools,
    generationConfig: { maxOutputTokens: 1000 },
  });
  const image = { role: 'user', parts: [{ inlineData: { mimeType: 'image/png', data: 'AAAA' } }] };
  const small = requestOf([user(TASK), ...step('a', 'one', 'two'), model('Done.'), image]);
  const large = requestOf([...small.contents, ...steps(3, 2500)]);
  const parts = [
    { text: 'Hm', thought: true },
    { text: 'Here.' },
    { functionCall: { id: 'b', name: 'read_file', args: {} }, thoughtSignature: 'c2lnbmVk' },
  ];
  const answer = {
    candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }],
    usageMetadata: { promptTokenCount: 1200, candidatesTokenCount: 9, totalTokenCount: 1209 },
    modelVersion: 'gemini-3.8-flash',
    responseId: 'abc',
  };
  const details = [
    { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '2s' },
    {
      '@type': 'type.googleapis.com/google.rpc.QuotaFailure',
      violations: [{ quotaId: 'GenerateRequestsPerMinutePerProjectPerModel', quotaValue: '60' }],
    },
  ];
  const rejection = {
    error: { code: 429, message: 'Quota exceeded.', status: 'RESOURCE_EXHAUSTED', details },
  };

  it('passes on what fits and every reply byte for byte, never fails itself, and books each attempt', async () => {
    const random = randomFrom(2029);
    const bytesOf = (value) => Buffer.from(JSON.stringify(value));
    const damaged = (value) =>
      random() < 0.25 ? damageBytes(bytesOf(value), random) : bytesOf(damageJson(value, random));
    let reply: { status: number; bytes: Buffer };
    const upstream = await startUpstream((response) => response.writeHead(reply.status).end(reply.bytes));
    const env = { GOOGLE_GEMINI_BASE_URL: upstream.url };
    const rig = await startProxy({ env, settings: { maxContextTokens: 6000 } });
    let shrunk = 0;

    for (let run = 0; run < runs(300); run++) {
      // A new day and a new key forget the limits that damaged replies taught.
      const since = (rig.clock.time += 86_400_000);
      const headers = { 'x-goog-api-key': `simulated-key-${run}` };
      upstream.received.length = rig.logged.length = 0;
      const body = pick([small, large], random);
      const sent = damaged(body);
      reply =
        random() < 0.8 ? { status: 200, bytes: damaged(answer) } : { status: 429, bytes: damaged(rejection) };
      const isStream = reply.status === 200 && random() < 0.5;
      if (isStream) reply.bytes = Buffer.concat([Buffer.from('data: '), reply.bytes, Buffer.from('\n\n')]);
      const context = `run ${run}: ${sent.toString().slice(0, 1500)}\n${reply.bytes.toString()}`;

      const { status, bytes, text } = await rig
        .send(isStream ? STREAM : GENERATE, sent, { headers })
        .catch((error) => assert.fail(`${error} in ${context}`));
      const [first] = upstream.received;
      if (first) assert.deepEqual({ status, bytes }, reply, context);
      else assert.match(text, /Raise the context cap/, context);
      if (first && !first.body.equals(sent)) {
        shrunk++;
        assert.ok(sent.length > 5000 && JSON.parse(first.body.toString()).contents.length > 0, context);
      }
      const booked = (await rig.leeway.ledger.read(since)).filter((record) => record.kind === 'request');
      assert.equal(booked.length, upstream.received.length, context);
      for (const { outcome, costUsd = 0 } of booked)
        assert.ok(outcome !== 'unsettled' && costUsd >= 0, context);
    }
    assert.ok(shrunk > runs(300) / 10);
  }).timeout(900_000);
});
