import * as l10n from '@vscode/l10n';
import type { Content, Part, Role } from '../types';
import { phrase } from '../util';
import { isObject, refuse, type Changes } from './checks';
import { fieldsOf, readParts } from './parts';

/** Older SDKs gave tool results a role of their own, and other products call the model `assistant`. */
const ROLES = new Map<string, Role>([
  ['user', 'user'],
  ['function', 'user'],
  ['tool', 'user'],
  ['system', 'user'],
  ['model', 'model'],
  ['assistant', 'model'],
]);

/** Reads one of Gemini's `Content` values. The list is empty if the turn holds nothing. */
export function readContent(value: unknown, place: string, changes: Changes): Content[] {
  const { role, parts, ...unknown } = isObject(value) ? fieldsOf(value) : {};
  const [unknownField] = Object.keys(unknown);
  if (parts === undefined && (role === undefined || unknownField !== undefined)) {
    refuse(place, l10n.t('Expected a turn, such as {0}.', '{"role": "user", "parts": [{"text": "Hello"}]}'));
  }
  if (unknownField !== undefined) changes.noteUnusedField(unknownField, place);
  const read = readParts(parts, `${place}.parts`, changes);
  return turnOf(roleOf(role, read, place, changes), read, place, changes);
}

/** Imports a request's `systemInstruction` as a user message, so that it never acts as the user's own instructions. */
export function readInstruction(value: unknown, place: string, changes: Changes): Content[] {
  const parts = isObject(value) && 'parts' in value ? value.parts : value;
  return parts === undefined ? [] : readContent({ role: 'system', parts }, place, changes);
}

export function turnOf(role: Role, parts: Part[], place: string, changes: Changes): Content[] {
  if (parts.length > 0) return [{ role, parts }];
  changes.note(phrase('An empty message is left out'), place);
  return [];
}

function roleOf(given: unknown, parts: Part[], place: string, changes: Changes): Role {
  if (given === undefined || given === '') {
    if (parts.some((part) => part.functionCall || part.thought || part.thoughtSignature)) return 'model';
    changes.note(phrase("A message with no role is taken as the user's, as Gemini takes it"), place);
    return 'user';
  }
  const name = typeof given === 'string' ? given.toLowerCase() : '';
  if (name === 'system')
    changes.note(phrase('A system instruction is kept as a message from the user'), place);
  return ROLES.get(name) ?? refuse(`${place}.role`, l10n.t('Expected "user" or "model".'));
}
