import {
  FunctionCallingConfigMode,
  ThinkingLevel as Level,
  type GenerateContentParameters,
  type ThinkingConfig,
} from '@google/genai';
import type { ModelRequest } from '../core/ports';
import type { ThinkingLevel } from '../core/types';

const TOOL_MODES = {
  auto: FunctionCallingConfigMode.AUTO,
  none: FunctionCallingConfigMode.NONE,
  any: FunctionCallingConfigMode.ANY,
};
const LEVELS = {
  minimal: Level.MINIMAL,
  low: Level.LOW,
  medium: Level.MEDIUM,
  high: Level.HIGH,
  xhigh: Level.XHIGH,
};

/** Each lies in the range that Gemini 2.5 Pro, Flash and Flash-Lite all take. */
const BUDGETS = { minimal: 512, low: 2048, medium: 8192, high: 24_576, xhigh: 24_576 };

/** Other models answer these levels with a 400, and an unknown model is taken to do the same. */
const TAKES_MINIMAL = /flash-lite|^gemini-3(?:\.[1-6])?-flash|^gemini-helium/;
const TAKES_XHIGH = /^gemini-(?:helium|4-hydrogen|4-neon)/;

export function bodyOf({
  model,
  system,
  contents,
  tools,
  toolMode,
  allowedTools,
  maxOutputTokens,
  thinking,
}: ModelRequest) {
  const offersTools = tools !== undefined && tools.length > 0;
  const functionCallingConfig = allowedTools
    ? { mode: FunctionCallingConfigMode.VALIDATED, allowedFunctionNames: allowedTools }
    : toolMode && { mode: TOOL_MODES[toolMode] };
  const thinkingConfig = thinking && thinkingFor(model.slice(model.lastIndexOf('/') + 1), thinking);
  return {
    contents,
    ...(system && { systemInstruction: { role: 'user', parts: [{ text: system }] } }),
    ...(offersTools && { tools: [{ functionDeclarations: tools }] }),
    ...(offersTools && functionCallingConfig && { toolConfig: { functionCallingConfig } }),
    generationConfig: {
      ...(maxOutputTokens !== undefined && { maxOutputTokens }),
      ...(thinkingConfig && { thinkingConfig }),
    },
  };
}

/** Derived from the body, so that what Show Next Request displays is what is sent. */
export function parametersOf(request: ModelRequest): GenerateContentParameters {
  const { contents, generationConfig, ...rest } = bodyOf(request);
  // Left on, the SDK makes further requests of its own and adds up their usage.
  return {
    model: request.model,
    contents,
    config: { ...rest, ...generationConfig, automaticContinuation: false },
  };
}

function thinkingFor(model: string, level: ThinkingLevel): ThinkingConfig | undefined {
  if (/^(?:gemini-(?:1\.|2\.0)|gemma-[1-3])/.test(model)) return undefined;
  if (level === 'default') return { includeThoughts: true };
  if (model.startsWith('gemini-2.5')) return { includeThoughts: true, thinkingBudget: BUDGETS[level] };
  return { includeThoughts: true, thinkingLevel: LEVELS[nearestLevel(model, level)] };
}

function nearestLevel(model: string, level: keyof typeof LEVELS): keyof typeof LEVELS {
  // Gemma's thinking is only off or on.
  if (model.startsWith('gemma')) return level === 'minimal' || level === 'low' ? 'minimal' : 'high';
  if (level === 'xhigh' && !TAKES_XHIGH.test(model)) return 'high';
  return level === 'minimal' && !TAKES_MINIMAL.test(model) ? 'low' : level;
}
