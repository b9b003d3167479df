import type { ListedModel } from '../ports';
import type { ModelInfo } from '../types';
import { PRICED_MODELS, priceOf } from './prices';

const GEMINI_WINDOW = 1_048_576;

/** Fills the gaps in the API's list, which Vertex AI gives without limits. */
export const BUNDLED_MODELS: ListedModel[] = [
  ...PRICED_MODELS.map((id) => ({
    id,
    window: GEMINI_WINDOW,
    maxOutput: /carbon|argon/.test(id) ? 32_768 : 65_536,
  })),
  { id: 'gemma-4-31b-it', window: 262_144, maxOutput: 32_768 },
];

/** Gemini 4 takes input, thinking and output from one window, and so may any model that we do not know. */
export function sharesWindow(model: string): boolean {
  return !/^gemini-[1-3][.-]/.test(model);
}

export function describeModel(listed: ListedModel): ModelInfo {
  const bundled = BUNDLED_MODELS.find(({ id }) => id === listed.id);
  return {
    id: listed.id,
    name: listed.name ?? listed.id.replaceAll('-', ' ').replace(/\b[a-z]/g, (letter) => letter.toUpperCase()),
    window: listed.window ?? bundled?.window ?? GEMINI_WINDOW,
    maxOutput: listed.maxOutput ?? bundled?.maxOutput,
    price: priceOf(listed.id, 0, {}),
  };
}

/** A model as the bundled table alone knows it. */
export function bundledModel(id: string): ModelInfo {
  return describeModel({ id });
}
