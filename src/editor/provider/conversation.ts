import { textOf, type Content, type ExternalRequest, type Part, type Role } from '../../core/common';
import type { CallExtras } from './tool-calls';

type Call = { kind: 'call'; id: string; name: string; args: Record<string, unknown> };
type Result = { kind: 'result'; id: string; content: Part[] };

/** `content` is text or media. */
export type ExternalPart = { kind: 'content'; content: Part } | Call | Result;

/** Another extension's message, as plain data. */
export interface ExternalMessage {
  role: Role | 'system';
  parts: ExternalPart[];
}

type Recall = (callId: string) => CallExtras;

/**
 * The editor pairs calls and results by id, and lets results come in any order and any number of messages.
 * Gemini wants them by name, in the calls' order, and alone in the turn that follows.
 */
export function toConversation(
  messages: readonly ExternalMessage[],
  recall: Recall,
): Pick<ExternalRequest, 'system' | 'contents'> {
  const system = messages
    .filter((message) => message.role === 'system')
    .map((message) => textOf(partsOf(message)))
    .join('\n\n');
  const contents: Content[] = [];
  const add = (role: Role, parts: Part[]) => parts.length > 0 && contents.push({ role, parts });

  let calls: Call[] = [];
  for (const { role, parts: messageParts } of runsOf(messages)) {
    if (role === 'model') {
      const parts = messageParts.flat();
      calls = parts.filter((part) => part.kind === 'call');
      add(
        role,
        parts.flatMap((part) => (part.kind === 'call' ? [toCall(part, recall)] : toParts(part))),
      );
      continue;
    }
    const results = new Map(
      messageParts.flat().flatMap((part) => (part.kind === 'result' ? [[part.id, part]] : [])),
    );
    add(
      role,
      calls.map((call) => toResponse(call, results.get(call.id), recall)),
    );
    const answered = new Set(calls.map((call) => call.id));
    const rest = (part: ExternalPart) =>
      part.kind === 'result' && answered.has(part.id) ? mediaOf(part) : toParts(part);
    for (const parts of messageParts) add(role, parts.flatMap(rest));
  }
  return { ...(system && { system }), contents };
}

/** A message on its own, as it is counted. */
export function partsOf(message: ExternalMessage): Part[] {
  return message.parts.flatMap(toParts);
}

/** Consecutive messages of one role, without the system's. */
function runsOf(messages: readonly ExternalMessage[]): { role: Role; parts: ExternalPart[][] }[] {
  const runs: { role: Role; parts: ExternalPart[][] }[] = [];
  for (const { role, parts } of messages) {
    if (role === 'system' || parts.length === 0) continue;
    const last = runs.at(-1);
    if (last?.role === role) last.parts.push(parts);
    else runs.push({ role, parts: [parts] });
  }
  return runs;
}

/** Outside a pair, a call or a result would be refused, so it goes as ordinary content. */
function toParts(part: ExternalPart): Part[] {
  switch (part.kind) {
    case 'content':
      return [part.content];
    case 'call':
      return [{ text: part.name + JSON.stringify(part.args) }];
    case 'result':
      return part.content;
  }
}

function toCall({ id: callId, name, args }: Call, recall: Recall): Part {
  const { id, thoughtSignature } = recall(callId);
  return { functionCall: { ...(id && { id }), name, args }, ...(thoughtSignature && { thoughtSignature }) };
}

function toResponse(call: Call, result: Result | undefined, recall: Recall): Part {
  const { id } = recall(call.id);
  const response = result ? { output: textOf(result.content) } : { error: 'The tool gave no result.' };
  return { functionResponse: { ...(id && { id }), name: call.name, response } };
}

function mediaOf(result: Result): Part[] {
  return result.content.filter((part) => part.inlineData);
}
