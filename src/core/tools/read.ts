import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import { textOfReading } from '../context/recall';
import { plainTextOf } from '../context/token-counter';
import { isExcluded } from '../transcript/history';
import { lookUp } from './look-up';
import { defineTool, positionSchema, type ToolContext } from './tool';

/** The line that says how to read on. */
const FOOTER_TOKENS = 50;
/** No token is longer, so this many characters for each token of room are always enough to fill it. */
const LONGEST_TOKEN = 32;

export const readTool = defineTool({
  name: 'read',
  description: 'Reads a file with line numbers, or message #N of the conversation.',
  schema: z.object({
    path: z.string().optional(),
    fromLine: positionSchema,
    toLine: positionSchema,
    fromColumn: positionSchema,
    message: positionSchema,
    offset: positionSchema,
  }),

  label({ path, fromLine, toLine, message }) {
    const lines = toLine ? `:${fromLine ?? 1}-${toLine}` : fromLine ? `:${fromLine}` : '';
    if (path) return l10n.t('Read {0}', path.slice(0, 200) + lines);
    return message === undefined ? undefined : l10n.t('Read message {0}', message);
  },

  async run({ path, message, offset = 0, ...lines }, context) {
    if (path) return lookUp({ kind: 'read', path, ...lines }, context);
    if (message === undefined) return { error: 'Give a path or a message number.' };
    return readMessage(message, offset, context);
  },
});

async function readMessage(
  number: number,
  offset: number,
  { history, tokenizer, room, sources }: ToolContext,
) {
  const message = history.messages[number - 1];
  if (!message) return { error: `The messages are numbered from 1 to ${history.messages.length}.` };
  if (isExcluded(history, message.id))
    return { error: 'That message was left out of the context on purpose.' };
  sources.messages.push(message.id);
  const found = history.findings.get(message.id);
  sources.files.push(...(found?.sources?.files ?? []));
  const text = plainTextOf(message) + (found ? `\n${textOfReading(found)}` : '');
  const [piece] = await tokenizer.divide(
    text.slice(offset, offset + room * LONGEST_TOKEN),
    Math.max(FOOTER_TOKENS, room - FOOTER_TOKENS),
  );
  const end = offset + (piece?.text.length ?? 0);
  const footer =
    end < text.length ? `\n[Cut at character ${end} of ${text.length}. To read on, give offset ${end}.]` : '';
  return { output: `[Message ${number}, ${message.role}]\n${piece?.text ?? ''}${footer}` };
}
