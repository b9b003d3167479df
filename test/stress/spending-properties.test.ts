import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { openStorage } from '../../src/storage';
import { billOf } from '../support/server-bill';
import { CHAT_MODEL, closeRigs, draft, LITE_MODEL, prose, startRig } from '../integration/core/rig';

const DEAR_MODEL = 'gemini-4-neon';

/** Input is dear, so that small requests reach the limits. */
const prices = {
  [CHAT_MODEL]: { input: 40, cached: 4, output: 7.5 },
  [DEAR_MODEL]: { input: 80, cached: 4, output: 15 },
  [LITE_MODEL]: { input: 8, cached: 1, output: 2.5 },
};

const send = fc.record({
  shape: fc.constantFrom('short', 'short', 'longChat', 'everything'),
  /** The answers to its questions. Any further one is declined. */
  consents: fc.array(fc.constantFrom('yes', 'no'), { maxLength: 2 }),
});

const reply = fc.record({
  thinkingTokens: fc.constantFrom(0, 500, 20_000, 65_000),
  callsTool: fc.boolean(),
  fault: fc.constantFrom(undefined, undefined, undefined, 'cut', 'reset', 'error'),
});

const scenario = fc.record({
  dailyCapUsd: fc.constantFrom(0.3, 1, 2.5),
  confirmAboveUsd: fc.constantFrom(0.2, 1, 100),
  fallbackModels: fc.subarray([DEAR_MODEL, LITE_MODEL]),
  countScale: fc.constantFrom(1, 1.15),
  rejections: fc.array(fc.constantFrom('overloaded', 'rateLimit', 'dailyQuota', 'outputLimit'), {
    maxLength: 3,
  }),
  replies: fc.array(reply, { minLength: 1, maxLength: 12 }),
  processes: fc.array(fc.array(send, { minLength: 1, maxLength: 2 }), {
    minLength: 1,
    maxLength: 8,
    size: 'max',
  }),
});

/** Every line names its send, so that each request, a summary or a part too, can be traced to it. */
const markedText = (mark: string, lines: number) =>
  Array.from({ length: lines }, (_, line) => `${mark} ${prose(14, line)}`).join('\n');

async function run(rig, leeway, mark: string, { shape, consents }) {
  const allowed = { usd: rig.settings.confirmAboveUsd, passesCap: false, mark };
  const answers = [...consents];
  const host = {
    ...rig.host,
    async confirm({ kind, allowsUsd }) {
      const consent = answers.shift() ?? 'no';
      if (consent === 'yes')
        Object.assign(allowed, { usd: allowsUsd, passesCap: allowed.passesCap || kind === 'dailyCap' });
      return consent;
    },
  };
  const contents = Array.from({ length: 16 }, (_, turn) => ({
    role: turn % 2 ? 'model' : 'user',
    parts: [{ text: markedText(mark, 25) }],
  }));
  const chat =
    shape === 'longChat'
      ? await leeway.importChat({ kind: 'contents', contents }, host)
      : leeway.newChat(host);
  const log = chat.attachment({ kind: 'text', name: 'log', text: markedText(mark, 500) }, []);
  await chat.send(
    draft(`${mark} What happened?`, ...(shape === 'everything' ? [{ ...log, mode: 'everything' }] : [])),
  );
  return allowed;
}

describe('what the server would bill', () => {
  it('never passes what was allowed, with up to eight cores on one ledger', async () => {
    const seen = { billed: 0, confirmed: 0, bounded: 0 };
    const property = fc.asyncProperty(
      scenario,
      async ({ countScale, rejections, replies, processes, ...settings }) => {
        const home = mkdtempSync(join(tmpdir(), 'leeway-spending-'));
        try {
          let replied = 0;
          const rig = await startRig({
            storage: openStorage(home, ''),
            settings: { ...settings, prices, maxContextTokens: 5000 },
            server: {
              countScale,
              tier: 'paid',
              reply({ body }) {
                const { callsTool, ...rest } = replies[replied++ % replies.length];
                const mayCall = body.tools && body.toolConfig?.functionCallingConfig?.mode !== 'NONE';
                return {
                  ...rest,
                  text: prose(60),
                  calls: mayCall && callsTool ? [{ name: 'search', args: { query: 'river' } }] : [],
                };
              },
            },
          });
          for (const fault of rejections) rig.server.fail(fault);

          const runs = processes.map(async (sends, process) => {
            const leeway = rig.restart(openStorage(home, ''));
            const allowed = [];
            for (const [index, each] of sends.entries())
              allowed.push(await run(rig, leeway, `Send${process}x${index}`, each));
            return allowed;
          });
          const sends = (await Promise.all(runs)).flat();

          const { requests } = rig.server;
          const requestsOf = ({ mark }) => requests.filter(({ text }) => text.includes(mark));
          assert.equal(sends.flatMap(requestsOf).length, requests.length);
          for (const each of sends) assert.ok(billOf(requestsOf(each), prices) <= each.usd, each.mark);
          const capped = sends.filter(({ passesCap }) => !passesCap).flatMap(requestsOf);
          assert.ok(billOf(capped, prices) <= settings.dailyCapUsd);
          assert.ok(billOf(requests, prices) <= (await rig.leeway.ledger.today()).spentUsd + 1e-9);

          seen.billed += billOf(requests, prices);
          seen.confirmed += sends.filter(({ passesCap }) => passesCap).length;
          seen.bounded += requests.filter(
            ({ body }) => body.generationConfig?.maxOutputTokens > 11_000,
          ).length;
        } finally {
          await closeRigs();
          rmSync(home, { recursive: true });
        }
      },
    );
    const { LEEWAY_TEST_SEED = 1, LEEWAY_TEST_RUNS = 15 } = process.env;
    await fc.assert(property, {
      seed: Number(LEEWAY_TEST_SEED),
      numRuns: Number(LEEWAY_TEST_RUNS),
      endOnFailure: true,
    });
    assert.ok(seen.billed > 5 && seen.confirmed > 0 && seen.bounded > 0, JSON.stringify(seen));
  }).timeout(600_000);
});
