import type { GoogleGenAI, Model } from '@google/genai';
import type { ListedModel } from '../core/ports';
import { Wire } from './wire';

/** These take `generateContent` too, but cannot hold a chat in text. */
const SPECIALISED = /\b(?:embedding|tts|image|audio|live|transcribe|robotics|computer-use)\b/;

export async function listChatModels(client: GoogleGenAI, abortSignal: AbortSignal): Promise<ListedModel[]> {
  const httpOptions = { fetch: new Wire().fetch };
  const pager = await client.models.list({ config: { abortSignal, httpOptions } });
  const models = [...pager.page];
  while (pager.hasNextPage()) models.push(...(await pager.nextPage()));
  return models.flatMap(describe);
}

function describe({
  name = '',
  displayName,
  supportedActions,
  inputTokenLimit,
  outputTokenLimit,
}: Model): ListedModel[] {
  const id = name.slice(name.lastIndexOf('/') + 1);
  // Vertex AI does not say what a model can do.
  const generates = supportedActions?.includes('generateContent') ?? id.startsWith('gemini');
  if (!id || !generates || SPECIALISED.test(id)) return [];
  return [
    {
      id,
      ...(displayName && { name: displayName }),
      ...(isLimit(inputTokenLimit) && { window: inputTokenLimit }),
      ...(isLimit(outputTokenLimit) && { maxOutput: outputTokenLimit }),
    },
  ];
}

function isLimit(value: number | undefined): boolean {
  return Number.isSafeInteger(value) && value! > 0;
}
