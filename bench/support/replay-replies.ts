import assert from 'node:assert/strict';
import { messageOf } from '../../src/core/util';
import { textOf, thinkingOf } from '../../src/core/types';
import { createGemini } from '../../src/gemini';
import { startGeminiServer } from '../../test/gemini-server';
import { repliedParts, reportedUsage, type Recording } from './recordings';

const CAUSES: Record<number, string[]> = {
  400: ['auth', 'overflow', 'other'],
  404: ['modelNotFound'],
  429: ['rateLimit'],
};

/** Serves each recorded response to the real client, and names those that it did not take whole. */
export async function replayReplies(recordings: Recording[]): Promise<string[]> {
  const server = await startGeminiServer({ models: recordings.map(({ model }) => model) });
  const ports = {
    'gemini-api': createGemini(async () => ({
      credentials: { auth: 'apiKey', key: server.key },
      baseUrl: server.url,
    })),
    vertex: createGemini(async () => ({
      credentials: { auth: 'vertexExpress', key: server.key },
      baseUrl: server.url,
    })),
  };
  const contents = [{ role: 'user' as const, parts: [{ text: 'Replay' }] }];

  async function check(recording: Recording): Promise<void> {
    const { backend, model, method, status, response, chunks } = recording;
    const { signal } = new AbortController();
    const usage = reportedUsage(recording);
    if (method === 'countTokens') {
      server.fail({ status, body: chunks[0] }, { method });
      return assert.equal(
        await ports[backend].countTokens(model, contents[0].parts, signal),
        usage.promptTokenCount,
      );
    }
    // The client always asks for a stream, so an unstreamed reply is served as one event.
    const stream = response.startsWith('data:')
      ? response
      : chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\r\n\r\n`).join('');
    server.fail(status === 200 ? { raw: [stream] } : { status, body: response });
    const outcome = await ports[backend].generate({ model, contents }, () => undefined, signal);
    const failure = outcome.kind === 'failed' ? outcome.failure : undefined;
    if (status !== 200) {
      assert.equal(failure?.message, chunks[0].error.message.replace(/\s+/g, ' ').trim());
      return assert.ok(CAUSES[status]?.includes(failure!.kind), failure!.kind);
    }

    const parts = repliedParts(recording);
    const signatures = (list: typeof parts) => list.flatMap((part) => part.thoughtSignature ?? []);
    const calls = (list: typeof parts) =>
      list.flatMap(({ functionCall: call }) => (call?.name ? [[call.name, call.args]] : []));
    for (const view of [textOf, thinkingOf, signatures, calls])
      assert.deepEqual(view(outcome.parts), view(parts));
    const expected = usage.promptTokenCount && {
      input: usage.promptTokenCount,
      cached: usage.cachedContentTokenCount ?? 0,
      output: usage.candidatesTokenCount ?? 0,
      thinking: usage.thoughtsTokenCount ?? 0,
    };
    assert.deepEqual(outcome.usage, expected || undefined);
    const ending = chunks.findLast((chunk) => chunk.candidates?.[0]?.finishReason)?.candidates[0]
      .finishReason;
    if (ending === 'MAX_TOKENS') assert.equal(outcome.kind, 'truncated');
    else
      assert.equal(
        outcome.kind === 'complete',
        ending === 'STOP' && Boolean(textOf(parts).trim() || calls(parts).length),
      );
  }

  const damaged: string[] = [];
  for (const recording of recordings)
    await check(recording).catch((error) =>
      damaged.push(`${recording.path} #${recording.index}: ${messageOf(error)}`),
    );
  await server.close();
  return damaged;
}
