import type { Part } from '../../src/core/types/content';
import { formatCount } from '../../src/core/util/format';
import { tokenizer } from '../support/tokenizer';
import { partText } from './counting';
import { sign } from './signatures';
import type { Fault, RecordedRequest, ScriptedReply } from './types';

const SMALLEST_CACHE = 4096;

export interface Answer {
  thoughts: Part[];
  pieces: Part[];
  /** The part that comes with the finish reason. */
  last: Part;
  finishReason: string;
  usage?: Record<string, unknown>;
}

export function defaultReply(request: RecordedRequest): ScriptedReply {
  const tokens = formatCount(request.tokens);
  const tool = request.body.tools?.[0]?.functionDeclarations?.[0];
  if (tool && request.body.toolConfig?.functionCallingConfig?.mode === 'ANY')
    return { calls: [{ name: tool.name }] };
  if (request.system.startsWith('You summarise'))
    return {
      text: [
        `## Goal\nThis simulated summary stands for ${tokens} tokens of conversation.`,
        '## Constraints\nThe test server does not read what it summarises.',
        '## Decisions\nThe conversation goes on from the most recent messages.',
        '## Open work\nAnswer the next question.',
        '## Identifiers\nNone.',
      ].join('\n\n'),
    };
  return {
    thoughts: request.body.generationConfig?.thinkingConfig?.includeThoughts
      ? 'Simulated thinking.'
      : undefined,
    text: [
      `**Simulated reply** from the test server, not from Gemini. The request held ${tokens} tokens.`,
      `\`\`\`ts\nconst request = { model: '${request.model}', tokens: ${request.tokens} };\n\`\`\``,
      '- Counting, fitting and streaming are real.\n- Set a Gemini API key to get real answers.',
    ].join('\n\n'),
  };
}

/** Some faults are only a reply that ends in another way. */
export function withFault(script: ScriptedReply, fault: Fault | undefined): ScriptedReply {
  if (fault === 'blockedReply') return { ...script, finishReason: 'SAFETY' };
  if (fault === 'maxTokens') return { ...script, finishReason: 'MAX_TOKENS' };
  if (fault === 'thoughtsOnly') return { thoughts: 'Simulated thinking.', finishReason: 'MAX_TOKENS' };
  return script;
}

/** The output limit bounds thinking and answer together. */
export function withinLimit(
  script: ScriptedReply,
  request: RecordedRequest,
  maxOutput: number,
  scale: number,
): ScriptedReply {
  const count = (text: string) => Math.round(tokenizer.count(text) * scale);
  const limit = request.body.generationConfig?.maxOutputTokens ?? maxOutput;
  const thinking = script.thinkingTokens ?? count(script.thoughts ?? '');
  let text = [script.text ?? ''].flat().join('');
  if (thinking + count(text) <= limit) return script;
  const room = Math.max(0, limit - thinking);
  while (count(text) > room) text = text.slice(0, Math.floor((text.length * room) / count(text)));
  return {
    ...script,
    text,
    calls: [],
    thinkingTokens: Math.min(thinking, limit),
    finishReason: 'MAX_TOKENS',
  };
}

let callsMade = 0;

export function compose(script: ScriptedReply, request: RecordedRequest, scale: number): Answer {
  const count = (text: string) => Math.round(tokenizer.count(text) * scale);
  const thinking = script.thinkingTokens ?? count(script.thoughts ?? '');
  const thoughtSignature = sign(request.model, thinking);
  const texts = Array.isArray(script.text) ? script.text : split(script.text ?? '');
  const calls = (script.calls ?? []).map((call, index) => ({
    functionCall: { id: `call-${++callsMade}`, args: {}, ...call },
    ...(index === 0 && { thoughtSignature }),
  }));
  const output = calls.reduce((total, call) => total + count(partText(call)), count(texts.join('')));
  const usage = {
    promptTokenCount: request.tokens,
    ...(request.sharedPrefix >= SMALLEST_CACHE && { cachedContentTokenCount: request.sharedPrefix }),
    ...(output > 0 && { candidatesTokenCount: output }),
    ...(thinking > 0 && { thoughtsTokenCount: thinking }),
    totalTokenCount: request.tokens + output + thinking,
    ...script.usage,
  };
  const showsThoughts = request.body.generationConfig?.thinkingConfig?.includeThoughts;
  return {
    thoughts: showsThoughts && script.thoughts ? [{ text: script.thoughts, thought: true }] : [],
    pieces: [...texts.map((text) => ({ text })), ...calls],
    // With no call to carry it, the signature arrives on an empty part at the end of the stream.
    last: calls.length > 0 ? { text: '' } : { text: '', thoughtSignature },
    finishReason: script.finishReason ?? 'STOP',
    usage: script.usage === null ? undefined : usage,
  };
}

function split(text: string): string[] {
  return text.match(new RegExp(`.{1,${Math.max(32, Math.ceil(text.length / 200))}}`, 'gsu')) ?? [];
}
