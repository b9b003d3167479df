import * as l10n from '@vscode/l10n';
import { LeewayError, messageOf } from '../util';
import { isObject } from './checks';

/** Far beyond any real tool call, and far below what would overflow the stack when it is saved or sent. */
const MAX_DEPTH = 200;

export interface JsonLine {
  place: string;
  /** Undefined when the line is not JSON. */
  value: unknown;
}

export type JsonFile = { kind: 'document'; value: unknown } | { kind: 'lines'; lines: JsonLine[] };

/** Reads one JSON document, or JSON Lines if the first line is a whole object and more follows. */
export function parseJsonFile(text: string | object): JsonFile {
  if (typeof text !== 'string') {
    checkDepth(text);
    return { kind: 'document', value: text };
  }
  if (text.trim() === '') throw new LeewayError(l10n.t('The file is empty.'));
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    if (!isObject(parseLine(text.trimStart().split('\n', 1)[0]!))) throw notJson(text, error);
    return { kind: 'lines', lines: text.split('\n').flatMap(readLine) };
  }
  checkDepth(value);
  return { kind: 'document', value };
}

function readLine(line: string, index: number): JsonLine[] {
  if (line.trim() === '') return [];
  const value = parseLine(line);
  checkDepth(value);
  return [{ place: `line ${index + 1}`, value }];
}

function parseLine(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** The runtime's message gives either a position or a quotation of the text around the fault. */
function notJson(text: string, error: unknown): LeewayError {
  const [problem = '', position] = messageOf(error)
    .replace(/\s+/g, ' ')
    .split(/ (?:in JSON )?at position (\d+)/);
  if (position === undefined) return new LeewayError(l10n.t('The file is not JSON: {0}.', problem));
  const lines = text.slice(0, Number(position)).split('\n');
  return new LeewayError(
    l10n.t(
      'The file is not JSON at line {0}, column {1}: {2}.',
      lines.length,
      lines.at(-1)!.length + 1,
      problem,
    ),
  );
}

function checkDepth(value: unknown, depth = 0): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth === MAX_DEPTH) {
    throw new LeewayError(l10n.t('The file is nested more than {0} levels deep.', MAX_DEPTH));
  }
  for (const inner of Object.values(value)) checkDepth(inner, depth + 1);
}
