// Check Connection against the real API, and then one request that is too large for the model.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { describeNotice } from '../../src/cli/notices';
import { reportOnConnection } from '../../src/runtime/connection-report';
import { Leeway } from '../../src/core';
import { priceOf } from '../../src/core/models/prices';
import { DEFAULT_SETTINGS } from '../../src/core/types';
import { formatCount, formatUsd, messageOf } from '../../src/core/util';
import { connectionFromEnvironment, createGemini } from '../../src/gemini';
import { fetchThroughProxy, proxyFor } from '../../src/gemini/network';
import { createWorkerPort } from '../../src/worker/worker-port';
import { memoryStorage } from '../integration/core/memory-storage';
import { tokenizer } from '../support/tokenizer';

const model = process.argv[2] ?? DEFAULT_SETTINGS.model;
const connection = connectionFromEnvironment(process.env);
const gemini = createGemini(async () => connection, { fetch: fetchThroughProxy(process.env) });
const { signal } = new AbortController();
const leeway = new Leeway({
  ...memoryStorage(),
  model: gemini,
  worker: createWorkerPort(tokenizer),
  clock: { now: Date.now, random: Math.random, sleep: (ms, signal) => sleep(ms, undefined, { signal }) },
  log: { info: () => undefined, warn: console.error },
  settings: () => ({ ...DEFAULT_SETTINGS, model }),
});

/** On a small quota the request never reaches the window, and Leeway learns the quota instead. */
async function overflow(tokens: number): Promise<string> {
  const contents = [{ role: 'user' as const, parts: [{ text: ' word'.repeat(tokens) }] }];
  const outcome = await gemini.generate({ model, contents, maxOutputTokens: 16 }, () => undefined, signal);
  const failure = outcome.kind === 'failed' ? outcome.failure : undefined;
  if (failure?.kind === 'overflow' && failure.limit)
    return `refused at a window of ${formatCount(failure.limit)}`;
  const quota = failure?.kind === 'rateLimit' ? failure.quota : undefined;
  assert.ok(
    quota?.metric === 'tokens' && quota.limit,
    `no limit was stated (${failure?.message ?? outcome.kind})`,
  );
  return `refused at a quota of ${formatCount(quota.limit)} tokens a minute, so the window was not reached`;
}

async function main(): Promise<number> {
  const setup = {
    connection,
    proxyFor: (endpoint: URL) => proxyFor(endpoint, process.env),
    describe: (notice) => describeNotice({ ...notice, level: 'info' }, false),
  };
  const { report, failed } = await reportOnConnection(leeway, setup, signal);
  console.log(report);
  if (failed) return 1;

  const oversize = Math.ceil((await leeway.budget(model)).window * 1.2);
  const price = priceOf(model, oversize, {});
  const cost = price ? `about ${formatUsd((oversize * price.input) / 1e6)}` : "the model's input price";
  console.log(`The last request holds ${formatCount(oversize)} tokens. If accepted, it would cost ${cost}.`);
  try {
    console.log(`ok         Overflow        ${await overflow(oversize)}`);
    return 0;
  } catch (error) {
    console.log(`FAILED     Overflow        ${messageOf(error)}`);
    return 1;
  }
}

void main().then((code) => (process.exitCode = code));
