import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { textOf } from '../../../src/core/types/content';
import { createGemini } from '../../../src/gemini';
import { ERRORS } from '../../gemini-server';
import { ask, useServer, user } from './support';

const event = (text, finishReason?) =>
  `data: ${JSON.stringify({ candidates: [{ content: { parts: [{ text }] }, finishReason }] })}\n\n`;

describe('failures through the SDK', () => {
  const bench = useServer();
  const failWith = async (fault, port = bench.port) => {
    bench.server.fail(fault);
    return ask(port);
  };

  for (const [fault, kind] of Object.entries({
    overflow: 'overflow',
    overflowWithoutNumbers: 'overflow',
    tokenQuota: 'rateLimit',
    rateLimit: 'rateLimit',
    bare429: 'rateLimit',
    dailyQuota: 'dailyQuota',
    noQuota: 'noQuota',
    modelNotFound: 'modelNotFound',
    overloaded: 'overloaded',
    server: 'server',
    outputLimit: 'outputLimit',
    badConfig: 'badConfig',
    badHistory: 'badHistory',
    badSignature: 'badHistory',
    payloadTooLarge: 'payloadTooLarge',
    invalidKey: 'auth',
    unauthenticated: 'auth',
    permission: 'permission',
    billing: 'billing',
    region: 'region',
    opaque: 'other',
    disconnect: 'network',
    blockedPrompt: 'blocked',
    blockedReply: 'blocked',
    empty: 'stream',
  })) {
    it(`reports ${fault} as ${kind}, after one request`, async () => {
      assert.equal((await failWith(fault)).failure.kind, kind);
      assert.equal(bench.server.requests.length, 1);
    });
  }

  it('gives the figures of an overflow', async () => {
    bench.server.set({ enforcedWindow: 1000 });
    const { failure } = await ask(bench.port, { contents: [user('word '.repeat(2000))] });
    const [{ tokens, error }] = bench.server.requests;
    assert.deepEqual(failure, { kind: 'overflow', tokens, limit: 1000, status: 400, message: error });
  });

  it('heeds Retry-After, in seconds or as a date', async () => {
    const delayOf = async (value) =>
      (await failWith({ ...ERRORS.bare429(), headers: { 'retry-after': value } })).failure.retryAfterMs;
    assert.equal(await delayOf('7'), 7000);
    assert.equal(await delayOf('soon'), undefined);
    assert.equal(Math.round((await delayOf(new Date(Date.now() + 600_000).toUTCString())) / 60_000), 10);
  });

  it('takes a long Retry-After, in seconds or as a date, for a quota that no wait cures', async () => {
    for (const value of ['7200', new Date(Date.now() + 7_200_000).toUTCString()]) {
      for (const error of [ERRORS.bare429(), { status: 429, body: 'Daily limit reached.' }]) {
        const { failure } = await failWith({ ...error, headers: { 'retry-after': value } });
        assert.deepEqual([failure.kind, Math.round(failure.retryAfterMs / 60_000)], ['dailyQuota', 120]);
      }
    }
  });

  it('keeps the status of an empty body that is labelled JSON', async () => {
    const { failure } = await failWith({
      status: 503,
      body: '',
      headers: { 'content-type': 'application/json' },
    });
    assert.deepEqual(failure, { kind: 'overloaded', status: 503, message: 'Service Unavailable' });
  });

  it('names a web page that came in place of a reply', async () => {
    const { failure } = await failWith({
      status: 200,
      body: '<html>',
      headers: { 'content-type': 'text/html' },
    });
    assert.match(failure.message, /web page/);
  });

  it('reports a closed port as a network failure', async () => {
    await bench.server.close();
    assert.equal((await ask(bench.port)).failure.kind, 'network');
  });

  it('sends nothing while signed out, or for an id that is no model', async () => {
    assert.equal((await ask(createGemini(async () => undefined))).failure.kind, 'signedOut');
    assert.equal(
      (await ask(createGemini(() => Promise.reject(new Error('No keyring.'))))).failure.message,
      'No keyring.',
    );
    for (const model of ['', '../files', 'a#b', 'a b'])
      assert.equal((await ask(bench.port, { model })).failure.kind, 'modelNotFound');
    assert.equal(bench.server.log.length, 0);
  });

  for (const [fault, cause] of Object.entries({
    cut: 'cut',
    torn: 'cut',
    reset: 'cut',
    stall: 'stalled',
    error: 'overloaded',
    bareError: 'overloaded',
  })) {
    it(`keeps the text before a stream's ${fault}`, async () => {
      bench.server.set({ reply: () => ({ text: ['One ', 'two ', 'three'] }) });
      const { failure, parts } = await failWith(fault, bench.portWith({ stallMs: 1000 }));
      assert.deepEqual([failure.how ?? failure.kind, textOf(parts)], [cause, 'One two ']);
    });
  }

  it('finds an error in a stream however the reads fall', async () => {
    const error = JSON.stringify(ERRORS.dailyQuota({ model: 'm' }).body);
    for (const raw of [
      [`${event('Half')}${error}\n\n`],
      [event('Half'), error.slice(0, 5), error.slice(5)],
      [event('Half'), `data: [${error}]\n\n`],
      [event('Half'), `${error}\n\n${event('', 'STOP')}`],
    ]) {
      const { failure, parts } = await failWith({ raw });
      assert.deepEqual([failure.kind, failure.quota.limit, textOf(parts)], ['dailyQuota', 20, 'Half']);
    }
  });

  it('takes no answer about errors for an error', async () => {
    const text = `\n${JSON.stringify(ERRORS.overloaded().body, null, 2)}`;
    assert.equal((await failWith({ raw: [': ping\n\n', event(text, 'STOP')] })).kind, 'complete');
  });

  it('keeps a finished answer when the stream then breaks', async () => {
    assert.equal((await failWith({ raw: [event('All', 'STOP'), 'data: {"usage'] })).kind, 'complete');
  });

  it('waits longer for thinking than for the rest of an answer, but not for ever', async () => {
    bench.server.set({ reply: () => sleep(1200, 'Done.') });
    assert.equal((await ask(bench.portWith({ stallMs: 1000 }))).kind, 'complete');
    assert.equal((await failWith('hang', bench.portWith({ stallMs: 50 }))).failure.how, 'stalled');
  });

  it('stops at once in a stream, and gives no part afterwards', async () => {
    bench.server.set({ reply: () => ({ text: ['One ', 'two ', 'three'] }) });
    const controller = new AbortController();
    const outcome = await ask(bench.port, {}, () => controller.abort(), controller.signal);
    await sleep(50);
    assert.deepEqual([outcome.kind, textOf(outcome.parts)], ['stopped', 'One ']);
  });

  it('stops before sending, and while waiting for the server', async () => {
    assert.equal((await ask(bench.port, {}, undefined, AbortSignal.abort())).kind, 'stopped');
    assert.equal(bench.server.log.length, 0);
    const controller = new AbortController();
    bench.server.set({ reply: () => (controller.abort(), { fault: 'hang' }) });
    assert.equal((await ask(bench.port, {}, undefined, controller.signal)).kind, 'stopped');
  });
});
