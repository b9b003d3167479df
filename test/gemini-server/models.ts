import type { ByModel, ServerOptions } from './types';

const CHAT_MODELS = [
  'gemini-3.8-flash',
  'gemini-3.7-flash',
  'gemini-3.6-flash',
  'gemini-3.5-flash',
  'gemini-3.5-flash-lite',
  'gemini-3.1-flash-lite',
  'gemini-3.1-pro-preview',
  'gemini-3-flash-preview',
  'gemini-helium',
  'gemini-4-hydrogen',
  'gemini-4-neon',
  'gemini-4-carbon',
  'gemini-4-argon',
  'gemma-4-31b-it',
];

export function valueFor(setting: ByModel | undefined, model: string): number | undefined {
  return typeof setting === 'object' ? setting[model] : setting;
}

export function modelIds(options: ServerOptions): string[] {
  return [
    ...(options.models ?? [...CHAT_MODELS, 'gemini-embedding-001']),
    ...Object.keys(options.aliases ?? {}),
  ];
}

export function limitsOf(model: string, options: ServerOptions) {
  const isGemma = model.startsWith('gemma');
  const window = valueFor(options.window, model) ?? (isGemma ? 262_144 : 1_048_576);
  return {
    window,
    enforcedWindow: valueFor(options.enforcedWindow, model) ?? window,
    maxOutput: valueFor(options.maxOutput, model) ?? (isGemma ? 32_768 : 65_536),
  };
}

/** Models before Gemini 3 take a thinking budget and no level, and do not insist on signatures. */
export function isLegacy(model: string): boolean {
  return /^gemini-[12]\./.test(model);
}

/** Vertex AI tells neither limits nor methods. */
export function describeModel(model: string, vertex: boolean, options: ServerOptions): object {
  if (vertex) return { name: `publishers/google/models/${model}`, versionId: 'default' };
  const { window, maxOutput } = limitsOf(model, options);
  return {
    name: `models/${model}`,
    displayName: model.replaceAll('-', ' ').replace(/\b[a-z]/g, (letter) => letter.toUpperCase()),
    inputTokenLimit: window,
    outputTokenLimit: maxOutput,
    supportedGenerationMethods: [
      model.includes('embedding') ? 'embedContent' : 'generateContent',
      'countTokens',
    ],
  };
}

export function listModels(query: URLSearchParams, vertex: boolean, options: ServerOptions): object {
  const ids = modelIds(options);
  const start = Number(query.get('pageToken') ?? 0);
  const end = start + Math.min(Number(query.get('pageSize') ?? 50), options.pageSize ?? 6);
  return {
    [vertex ? 'publisherModels' : 'models']: ids
      .slice(start, end)
      .map((id) => describeModel(id, vertex, options)),
    ...(end < ids.length && { nextPageToken: String(end) }),
  };
}
