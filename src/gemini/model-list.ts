import type { GoogleGenAI, Model } from '@google/genai';
import type { ListedModel } from '../core/ports';
import type { HttpCall } from './http-call';

/** Music, research agents and picture makers take `generateContent` too, under names of their own or beside these. */
const CHAT_FAMILY = /\bgem(?:ini|ma)\b/;
const SPECIALISED = /\b(?:embedding|tts|image|audio|live|transcribe|omni|robotics|computer-use)\b/;

/** Google's default of 50 would take a second request. */
const PAGE_SIZE = 100;

export async function listChatModels(
  client: GoogleGenAI,
  http: HttpCall,
  abortSignal: AbortSignal,
): Promise<ListedModel[]> {
  const httpOptions = { fetch: http.fetch };
  const pager = await client.models.list({ config: { abortSignal, httpOptions, pageSize: PAGE_SIZE } });
  const models = [...pager.page];
  while (pager.hasNextPage()) models.push(...(await pager.nextPage()));
  const generating = models.flatMap(describe);
  const known = generating.filter(({ id }) => CHAT_FAMILY.test(id));
  // A gateway may give all of its models other names.
  return known.length > 0 ? known : generating;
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
