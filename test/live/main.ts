import assert from 'node:assert/strict';
import { textOf, type Content } from '../../src/core/types/content';
import { priceOf } from '../../src/core/models/prices';
import { messageOf } from '../../src/core/util/errors';
import { formatCount, formatUsd } from '../../src/core/util/format';
import type { ModelOutcome, ModelRequest } from '../../src/core/ports/model';
import { DEFAULT_SETTINGS } from '../../src/core/types/settings';
import { connectionFromEnvironment, createGemini } from '../../src/gemini';
import { tokenizer } from '../support/tokenizer';

/** Leeway's calibration is tested on servers that count this much more or less. */
const COUNT_TOLERANCE = 0.15;

const model = process.argv[2] ?? DEFAULT_SETTINGS.model;
const connection = connectionFromEnvironment(process.env);
const gemini = createGemini(async () => connection);

const user = (text: string): Content => ({ role: 'user', parts: [{ text }] });

function generate(request: Omit<ModelRequest, 'model'>, onPart = () => {}): Promise<ModelOutcome> {
  const settings = { model, thinking: 'low', maxOutputTokens: 2048 } as const;
  return gemini.generate({ ...settings, ...request }, onPart, new AbortController().signal);
}

function describeOutcome(outcome: ModelOutcome): string {
  return outcome.kind === 'failed' ? `${outcome.failure.kind}: ${outcome.failure.message}` : outcome.kind;
}

async function answer(...request: Parameters<typeof generate>): Promise<ModelOutcome> {
  const outcome = await generate(...request);
  assert.ok(outcome.kind === 'complete', describeOutcome(outcome));
  return outcome;
}

async function streamedReply(): Promise<string> {
  let pieces = 0;
  await answer({ contents: [user('Count from one to sixty in words.')] }, () => pieces++);
  assert.ok(pieces > 1, 'the reply came in one piece');
  return `${pieces} pieces`;
}

async function toolLoop(): Promise<string> {
  const tools = [{ name: 'get_word', description: 'Gives the word of the day.' }];
  const question = user('What is the word of the day?');
  const { parts } = await answer({ contents: [question], tools, toolMode: 'any' });
  const responses = parts
    .flatMap((part) => part.functionCall ?? [])
    .map(({ id, name }) => ({ functionResponse: { id, name, response: { word: 'marzipan' } } }));
  assert.ok(responses.length > 0, 'the model called no tool');
  const step: Content = { role: 'model', parts: parts.filter((part) => !part.thought) };
  const reply = await answer({
    contents: [question, step, { role: 'user', parts: responses }],
    tools,
    toolMode: 'none',
  });
  assert.match(textOf(reply.parts), /marzipan/i, "the answer lacks the tool's result");
  return 'the answer used the result';
}

async function tokenCount(): Promise<string> {
  const sample =
    'const total = items.reduce((sum, { price }) => sum + price, 0); // 합계, 合計, Σ 12,345.67\n';
  const text = `${sample.repeat(50)}Reply with OK.`;
  const { usage } = await answer({ contents: [user(text)] });
  assert.ok(usage, 'the server reported no usage');
  const ours = tokenizer.count(text);
  const error = usage.input / ours - 1;
  const figures = `ours ${formatCount(ours)}, the server's ${formatCount(usage.input)} (${(error * 100).toFixed(1)}%)`;
  assert.ok(Math.abs(error) <= COUNT_TOLERANCE, figures);
  return figures;
}

/** On a small quota the request never reaches the window, and Leeway learns the quota instead. */
async function overflow(tokens: number): Promise<string> {
  const outcome = await generate({ contents: [user(' word'.repeat(tokens))] });
  const failure = outcome.kind === 'failed' ? outcome.failure : undefined;
  if (failure?.kind === 'overflow' && failure.limit)
    return `refused at a window of ${formatCount(failure.limit)}`;
  const quota = failure?.kind === 'rateLimit' ? failure.quota : undefined;
  assert.ok(quota?.metric === 'tokens' && quota.limit, `no limit was stated (${describeOutcome(outcome)})`);
  return `refused at a quota of ${formatCount(quota.limit)} tokens a minute, so the window was not reached`;
}

async function main(): Promise<number> {
  if (!connection) {
    console.error('This check calls the real API. Set GEMINI_API_KEY, then run it again.');
    return 1;
  }
  const listed = (await gemini.listModels()).find(({ id }) => id === model);
  const oversize = Math.ceil((listed?.window ?? 1_048_576) * 1.2);
  const price = priceOf(model, oversize, {});
  console.log(
    `Five requests go to ${model}. Four are small, and cost a few cents on a paid tier. The fifth holds ` +
      `${formatCount(oversize)} tokens and should be refused; if accepted, it would cost ` +
      `${price ? `about ${formatUsd((oversize * price.input) / 1e6)}` : "the model's input price"}.`,
  );
  const checks = {
    'streamed reply': streamedReply,
    'tool loop': toolLoop,
    'token count': tokenCount,
    overflow: () => overflow(oversize),
  };
  let failed = 0;
  for (const [name, check] of Object.entries(checks)) {
    try {
      console.log(`ok      ${name}: ${await check()}`);
    } catch (error) {
      failed++;
      console.log(`FAILED  ${name}: ${messageOf(error)}`);
    }
  }
  console.log(`${Object.keys(checks).length - failed} passed, ${failed} failed`);
  return failed > 0 ? 1 : 0;
}

void main().then((code) => (process.exitCode = code));
