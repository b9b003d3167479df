import * as l10n from '@vscode/l10n';
import type { Content, Entry, RawNotice } from '../types';
import { LeewayError } from '../util';
import { isAiStudioChat, readAiStudioChat } from './ai-studio';
import { Changes, isObject, refuse } from './checks';
import { readContent, readInstruction } from './contents';
import { EXPORT_FORMAT, MAX_IMPORT_MEGABYTES } from './format';
import { isSession, readSession } from './gemini-cli';
import { parseJsonFile, type JsonLine } from './json';
import { readExport } from './own-export';
import { fieldsOf } from './parts';

type Conversation =
  { kind: 'contents'; title?: string; contents: Content[] } | { kind: 'entries'; entries: Entry[] };

/** `notice` lists what the import changed or left out, and `detached` the paths that are no longer attached. */
export type ImportedChat = Conversation & { notice?: RawNotice; detached?: string[] };

/** A checkpoint from Gemini CLI's /restore has both of the first two, and its `history` is only for display. */
const LIST_FIELDS = ['clientHistory', 'history', 'contents'];

export function checkImportSize(bytes: number): void {
  if (bytes > MAX_IMPORT_MEGABYTES * 2 ** 20)
    throw new LeewayError(l10n.t('It is larger than {0} MB.', MAX_IMPORT_MEGABYTES));
}

/**
 * Reads Leeway's JSON export, a list of Gemini's `Content`, or a chat that Gemini CLI or AI Studio saved. `source` is
 * the file's text, or the JSON document that was read from it.
 */
export function parseImport(source: string | object): ImportedChat {
  const changes = new Changes();
  const file = parseJsonFile(source);
  const chat = file.kind === 'lines' ? readLines(file.lines, changes) : readDocument(file.value, changes);
  const hasMessages =
    chat.kind === 'contents' ? chat.contents.length > 0 : chat.entries.some(({ kind }) => kind === 'message');
  if (!hasMessages) throw new LeewayError(l10n.t('The file holds no messages.'));
  const notice = changes.toNotice();
  return notice
    ? { ...chat, notice, ...(changes.detached.size > 0 && { detached: [...changes.detached] }) }
    : chat;
}

function readLines(lines: JsonLine[], changes: Changes): Conversation {
  if (isSession(lines[0]?.value)) return { kind: 'contents', ...readSession(lines, changes) };
  const contents = lines.flatMap(({ value, place }) =>
    value === undefined ? refuse(place, l10n.t('The line is not JSON.')) : readContent(value, place, changes),
  );
  return { kind: 'contents', contents };
}

function readDocument(value: unknown, changes: Changes): Conversation {
  if (Array.isArray(value)) return { kind: 'contents', contents: readList(value, '', changes) };
  const file = isObject(value) ? fieldsOf(value) : {};
  if (file.format === EXPORT_FORMAT.format) return { kind: 'entries', entries: readExport(file, changes) };
  if (isSession(file)) return { kind: 'contents', ...readSession([{ value: file, place: '' }], changes) };
  if (isAiStudioChat(file)) return { kind: 'contents', contents: readAiStudioChat(file, changes) };
  if ('parts' in file) return readLines([{ value, place: 'line 1' }], changes);

  const field = LIST_FIELDS.find((name) => Array.isArray(file[name]));
  if (field === undefined) {
    throw new LeewayError(
      l10n.t(
        "The file is not a Leeway export, a list of Gemini's Content turns, or a chat saved by Gemini CLI or AI Studio.",
      ),
    );
  }
  // The SDKs keep the instruction in `config`, and the REST API beside the contents.
  const config = isObject(file.config) ? fieldsOf(file.config) : {};
  const instruction = readInstruction(
    file.systemInstruction ?? config.systemInstruction,
    'systemInstruction',
    changes,
  );
  return {
    kind: 'contents',
    contents: instruction.concat(readList(file[field] as unknown[], field, changes)),
  };
}

function readList(list: unknown[], name: string, changes: Changes): Content[] {
  return list.flatMap((value, index) => readContent(value, `${name}[${index}]`, changes));
}
