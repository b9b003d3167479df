import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import { plainTextOf } from '../context/token-counter';
import { isExcluded } from '../transcript/history';
import { defineTool, positionSchema, type ToolContext } from './tool';

/** The line that says how to read on. */
const FOOTER_TOKENS = 50;
/** No token is longer, so this many characters for each token of room are always enough to fill it. */
const LONGEST_TOKEN = 32;

export const readTool = defineTool({
  name: 'read',
  description: 'Reads an attached file or folder by path, or message #N of the conversation.',
  schema: z.object({
    path: z.string().optional(),
    fromLine: positionSchema,
    toLine: positionSchema,
    fromColumn: positionSchema,
    message: positionSchema,
    offset: positionSchema,
  }),

  label({ path, fromLine, message }) {
    if (path) return l10n.t('Read {0}', path.slice(0, 200) + (fromLine === undefined ? '' : `:${fromLine}`));
    return message === undefined ? undefined : l10n.t('Read message {0}', message);
  },

  async run({ path, message, offset = 0, ...lines }, context) {
    const { files, attachments, room, signal } = context;
    if (path) return files.lookUp(attachments, { kind: 'read', path, ...lines }, room, signal);
    if (message === undefined) return { error: 'Give a path or a message number.' };
    return readMessage(message, offset, context);
  },
});

async function readMessage(number: number, offset: number, { history, tokenizer, room }: ToolContext) {
  const message = history.messages[number - 1];
  if (!message) return { error: `The messages are numbered from 1 to ${history.messages.length}.` };
  if (isExcluded(history, message.id))
    return { error: 'That message was left out of the context on purpose.' };
  const text = plainTextOf(message);
  const [piece] = await tokenizer.divide(
    text.slice(offset, offset + room * LONGEST_TOKEN),
    Math.max(FOOTER_TOKENS, room - FOOTER_TOKENS),
  );
  const end = offset + (piece?.text.length ?? 0);
  const footer =
    end < text.length ? `\n[Cut at character ${end} of ${text.length}. To read on, give offset ${end}.]` : '';
  return { output: `[Message ${number}, ${message.role}]\n${piece?.text ?? ''}${footer}` };
}
