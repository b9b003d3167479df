import { inspectContext } from '../../src/core/context/context-state';
import { planRequest } from '../../src/core/context/planner';
import { TokenCounter } from '../../src/core/context/token-counter';
import { bundledModel } from '../../src/core/models/bundled-models';
import { limitsOf } from '../../src/core/models/limits';
import { expectedTokens } from '../../src/core/request/call';
import { messagesOf } from '../../src/core/transcript/from-contents';
import { readHistory } from '../../src/core/transcript/history';
import { DEFAULT_SETTINGS, textOf, type Content } from '../../src/core/types';
import { sum } from '../../src/core/util';
import { createWorkerPort } from '../../src/worker/worker-port';
import { tokenizer } from '../../test/support/tokenizer';
import { repliedParts, reportedUsage, type Recording } from './recordings';

export type Comparison = { model: string } & (
  { kind: 'text' | 'tools'; ours: number; server: number } | { kind: 'hiddenThoughts' | 'hiddenMedia' }
);

/** Signatures that stand for no thoughts, as they are and in base64. */
const PLACEHOLDER = /^(?:skip_thought|c2tpcF90aG91Z2h0|context_engineering|Y29udGV4dF9lbmdpbmVlcmluZ)/;

const worker = createWorkerPort(tokenizer);

/** Our count of each accepted request, by the product's own planner and with nothing learned, beside the server's. */
export async function compareCounts(recordings: Recording[]): Promise<Comparison[]> {
  const thoughts = new Map<string, number>();
  const comparisons: Comparison[] = [];
  for (const recording of recordings) {
    const { path, backend, model, body } = recording;
    const { promptTokenCount: server, thoughtsTokenCount = 0 } = reportedUsage(recording);
    if (!server) continue;
    // Clients send a signature back in either alphabet of base64.
    const keyOf = (signature: string) => path + signature.replace(/[-+_/=]/g, '');
    const thinking = body.contents.map(({ parts }) => {
      const signature = parts.find((part) => part.thoughtSignature)?.thoughtSignature;
      return !signature || PLACEHOLDER.test(signature) ? 0 : thoughts.get(keyOf(signature));
    });
    for (const { thoughtSignature } of repliedParts(recording))
      if (thoughtSignature) thoughts.set(keyOf(thoughtSignature), thoughtsTokenCount);

    const name = `${model}${backend === 'vertex' ? ' (Vertex AI)' : ''}`;
    const sent = JSON.stringify(body);
    // Media are links or redacted, and cached content is only named.
    if (body.cachedContent || /"(?:inline|file)_?[dD]ata"/.test(sent))
      comparisons.push({ model: name, kind: 'hiddenMedia' });
    else if (thinking.includes(undefined)) comparisons.push({ model: name, kind: 'hiddenThoughts' });
    else {
      const hasSchema = Object.keys(body.generationConfig ?? {}).some((field) => field.endsWith('Schema'));
      const kind = body.tools?.length || hasSchema || sent.includes('"functionCall"') ? 'tools' : 'text';
      comparisons.push({ model: name, kind, server, ours: await predict(recording, thinking as number[]) });
    }
  }
  return comparisons;
}

async function predict({ backend, model, body }: Recording, thinking: number[]): Promise<number> {
  const counter = new TokenCounter(worker);
  // Leeway keeps the calls of one step in one turn.
  const turns: (Content & { thinking: number })[] = [];
  for (const [index, { role, parts }] of body.contents.entries()) {
    if (turns.at(-1)?.role !== role) turns.push({ role, parts: [], thinking: 0 });
    turns.at(-1)!.parts.push(...parts);
    turns.at(-1)!.thinking += thinking[index];
  }
  const messages = await messagesOf(turns, worker, 0);
  for (const [index, message] of messages.entries()) {
    const usage = { input: 0, cached: 0, output: 0, thinking: turns[index].thinking };
    if (message.role === 'model')
      message.reply = { model, finish: 'complete', usage, request: { counted: 0, thoughts: 0 } };
  }
  const tools = body.tools?.flatMap((tool) => tool.functionDeclarations ?? []) ?? [];
  const system = textOf(body.systemInstruction?.parts ?? []);
  const input = {
    history: readHistory(messages),
    owner: { tools, alwaysOffersTools: true, storesHistory: false, trustsSignatures: true },
    settings: DEFAULT_SETTINGS,
    instructions: { text: system, tokens: await counter.count(system) },
    scans: new Map(),
  };
  const limits = limitsOf(bundledModel(model), { quotas: [] }, undefined, backend === 'vertex');
  const sources = { counter, files: worker, clock: { now: Date.now } };
  const plan = await planRequest(
    await inspectContext(input, limits, counter),
    {},
    sources,
    new AbortController().signal,
  );
  // Unlike these clients, Leeway merges or drops some turns, and never sends a summary of thoughts back. It also
  // gives its instruction a role, which is what the token for a `Content` stands for.
  const roles = body.contents.length + Number('role' in (body.systemInstruction ?? {}));
  const plannedRoles = plan.request.contents.length + Number(system !== '' && plan.segments.length > 0);
  const summaries =
    backend === 'vertex' ? [] : body.contents.flatMap(({ parts }) => parts.filter((part) => part.thought));
  const summaryTokens = sum(summaries, ({ text = '' }) => tokenizer.count(text));
  return expectedTokens(plan, limits) + (roles - plannedRoles) * limits.counting.perContent + summaryTokens;
}
