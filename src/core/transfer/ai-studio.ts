import * as l10n from '@vscode/l10n';
import type { Content } from '../types';
import { phrase } from '../util';
import { isObject, refuse, type Changes, type JsonObject } from './checks';
import { readContent, readInstruction } from './contents';

/** A file in a chat is saved as its id alone, in a field that tells its kind. */
const LINKS: [field: RegExp, address: string][] = [
  [/^drive[A-Z]/, 'https://drive.google.com/file/d/'],
  [/^youtubeVideo$/, 'https://www.youtube.com/watch?v='],
];

export function isAiStudioChat(file: JsonObject): boolean {
  return isObject(file.chunkedPrompt);
}

/** AI Studio saves each text, thought and file as a chunk of its own. Neighbours of one role are one message. */
export function readAiStudioChat(file: JsonObject, changes: Changes): Content[] {
  const { chunks = [], pendingInputs } = file.chunkedPrompt as JsonObject;
  if (!Array.isArray(chunks)) refuse('chunkedPrompt.chunks', l10n.t('Expected a list.'));
  const contents: Content[] = [];
  for (const [index, chunk] of chunks.entries()) {
    const place = `chunkedPrompt.chunks[${index}]`;
    if (!isObject(chunk))
      refuse(place, l10n.t('Expected a turn, such as {0}.', '{"role": "user", "text": "Hello"}'));
    for (const turn of readContent({ role: chunk.role, parts: partsOf(chunk) }, place, changes)) {
      const last = contents.at(-1);
      if (last?.role !== turn.role) contents.push(turn);
      else last.parts.push(...(needsBreak(last, turn) ? [{ text: '\n\n' }] : []), ...turn.parts);
    }
  }
  if (Array.isArray(pendingInputs) && pendingInputs.some((input) => isObject(input) && input.text))
    changes.note(phrase('A draft that was never sent is left out'), 'chunkedPrompt.pendingInputs');

  // A chat with no instruction has an empty object here.
  const { text, parts } = isObject(file.systemInstruction) ? file.systemInstruction : {};
  return readInstruction(text || parts, 'systemInstruction', changes).concat(contents);
}

function needsBreak(last: Content, next: Content): boolean {
  return [last.parts.at(-1), next.parts[0]].every((part) => part?.text && !part.thought);
}

/** A reply's `parts` repeat its `text` in the pieces that were streamed, and are not updated when the user edits it. */
function partsOf(chunk: JsonObject): unknown[] {
  const {
    text,
    isThought,
    parts,
    inlineImage,
    inlineFile,
    inlineAudio,
    executableCode,
    codeExecutionResult,
  } = chunk;
  const own: unknown[] = [
    text && { text, thought: isThought === true },
    ...[inlineImage, inlineFile, inlineAudio].map((inlineData) => inlineData && { inlineData }),
    executableCode && { executableCode },
    codeExecutionResult && { codeExecutionResult },
    ...Object.entries(chunk).map(([field, value]) => {
      const address = LINKS.find(([pattern]) => pattern.test(field))?.[1];
      return address && isObject(value) && { fileData: { fileUri: address + String(value.id) } };
    }),
  ].filter(Boolean);
  return own.length === 0 && Array.isArray(parts) ? parts : own;
}
