import * as vscode from 'vscode';
import type { Part } from '../../core/common';
import type { ExternalMessage, ExternalPart } from './conversation';

/** The system role is not in the stable API, but VS Code's own Chat sends it to every provider. */
const ROLES: Record<number, ExternalMessage['role']> = { 1: 'user', 2: 'model', 3: 'system' };

/** Takes a message out of the editor's classes. Parts that no model should see are passed over. */
export function readMessage(message: vscode.LanguageModelChatRequestMessage): ExternalMessage {
  return { role: ROLES[message.role] ?? 'user', parts: message.content.flatMap(readPart) };
}

function readPart(part: unknown): ExternalPart[] {
  if (part instanceof vscode.LanguageModelToolCallPart) {
    return [{ kind: 'call', id: part.callId, name: part.name, args: { ...part.input } }];
  }
  if (part instanceof vscode.LanguageModelToolResultPart) {
    return [{ kind: 'result', id: part.callId, content: part.content.flatMap(readContent) }];
  }
  return readContent(part).map((content) => ({ kind: 'content', content }));
}

function readContent(part: unknown): Part[] {
  if (part instanceof vscode.LanguageModelTextPart) return part.value ? [{ text: part.value }] : [];
  if (part instanceof vscode.LanguageModelPromptTsxPart) return [{ text: JSON.stringify(part.value) }];
  if (!(part instanceof vscode.LanguageModelDataPart)) return [];
  const { mimeType } = part;
  const bytes = Buffer.from(part.data);
  if (/^text\/|[/+]json\b/.test(mimeType)) return [{ text: bytes.toString() }];
  // Chat passes hints for other vendors as data too, under names such as `cache_control`.
  return mimeType.includes('/') ? [{ inlineData: { mimeType, data: bytes.toString('base64') } }] : [];
}
