import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import type { Library, ToolDeclaration } from '../ports';
import type { History } from '../transcript/history';
import type { Attachment, Part } from '../types';
import { tokensOf } from '../util';
import type { Recall } from './recall';
import { proseOf } from './ruler';

type FunctionCall = NonNullable<Part['functionCall']>;

export const TOOLS: ToolDeclaration[] = [
  {
    name: 'search',
    description: 'Keyword search of the whole conversation and all attachments, including what was left out.',
    parametersJsonSchema: { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] },
  },
  {
    name: 'read',
    description: 'Reads an attached file or folder by path, or message #N of the conversation.',
    parametersJsonSchema: {
      type: 'object',
      properties: {
        path: { type: 'string' },
        fromLine: { type: 'integer' },
        toLine: { type: 'integer' },
        fromColumn: { type: 'integer' },
        message: { type: 'integer' },
        offset: { type: 'integer' },
      },
    },
  },
];

const position = z.coerce.number().int().min(0).optional().catch(undefined);
const searchSchema = z.object({ query: z.string().trim().min(1) });
const readSchema = z.object({
  path: z.string().optional(),
  fromLine: position,
  toLine: position,
  fromColumn: position,
  message: position,
  offset: position,
});

/** The line that says how to read on. */
const FOOTER_TOKENS = 50;
/** No token is longer, so this many characters for each token of room are always enough to fill it. */
const LONGEST_TOKEN = 32;

/** What the tools can reach: this branch of the chat and its attachments, less what the user left out. */
interface Reach {
  history: History;
  attachments: Attachment[];
  /** The messages that the model already has word for word. */
  shown: string[];
  library: Library;
  recall: Recall;
}

/** Runs one of the model's calls. A mistaken call gets a result that says how to put it right. */
export async function runTool(
  call: FunctionCall,
  reach: Reach,
  room: number,
  signal: AbortSignal,
): Promise<Part> {
  const response = await respond(call, reach, Math.floor(room), signal);
  return { functionResponse: { ...(call.id !== undefined && { id: call.id }), name: call.name, response } };
}

async function respond({ name, args }: FunctionCall, reach: Reach, room: number, signal: AbortSignal) {
  if (room === 0) return { error: 'Too many calls at once. Make this one again in the next step.' };
  if (name === 'search') {
    const query = searchSchema.safeParse(args).data?.query;
    return query ? { output: await search(query, reach, room, signal) } : { error: 'Give a query.' };
  }
  if (name !== 'read') return { error: 'There is no such tool. Use search or read.' };

  const { path, message, offset = 0, ...lines } = readSchema.safeParse(args).data ?? {};
  if (path) return reach.library.lookUp(reach.attachments, { kind: 'read', path, ...lines }, room, signal);
  if (message === undefined) return { error: 'Give a path or a message number.' };
  return readMessage(message, offset, reach, room);
}

async function search(query: string, reach: Reach, room: number, signal: AbortSignal): Promise<string> {
  const { history, attachments, shown, library, recall } = reach;
  const said = await recall.find(
    history,
    history.messages.length,
    shown,
    query,
    attachments.length > 0 ? room / 2 : room,
  );
  const excerpts =
    attachments.length > 0 ? await library.search(attachments, query, room - said.tokens, signal) : [];
  if (said.tokens + tokensOf(excerpts) === 0)
    return 'Nothing beyond what you already have matches. Try other words.';
  return [said.text, ...excerpts.map(({ text }) => text)].join('');
}

async function readMessage(number: number, offset: number, { history, library }: Reach, room: number) {
  const message = history.messages[number - 1];
  if (!message) return { error: `The messages are numbered from 1 to ${history.messages.length}.` };
  if (history.marks.get(message.id) === 'leftOut' || history.discarded.has(message.id)) {
    return { error: 'That message was left out of the context on purpose.' };
  }
  const text = proseOf(message);
  const [piece] = await library.divide(
    text.slice(offset, offset + room * LONGEST_TOKEN),
    Math.max(FOOTER_TOKENS, room - FOOTER_TOKENS),
  );
  const end = offset + (piece?.text.length ?? 0);
  const footer =
    end < text.length ? `\n[Cut at character ${end} of ${text.length}. To read on, give offset ${end}.]` : '';
  return { output: `[Message ${number}, ${message.role}]\n${piece?.text ?? ''}${footer}` };
}

/** A reply's calls as the user sees them in the chat. Their results are in the same order. */
export function describeCalls(reply: Part[], results: Part[]): string[] {
  const responses = results.flatMap(({ functionResponse }) => functionResponse ?? []);
  return reply
    .flatMap(({ functionCall }) => functionCall ?? [])
    .map((call, index) =>
      responses[index]?.response.error === undefined
        ? describeCall(call)
        : l10n.t('{0} (failed)', describeCall(call)),
    );
}

function describeCall({ name, args = {} }: FunctionCall): string {
  const { query, path, message, fromLine } = args;
  if (name === 'search' && typeof query === 'string')
    return l10n.t('Searched for "{0}"', query.slice(0, 200));
  if (name === 'read' && typeof path === 'string') {
    return l10n.t('Read {0}', path.slice(0, 200) + (typeof fromLine === 'number' ? `:${fromLine}` : ''));
  }
  if (name === 'read' && typeof message === 'number') return l10n.t('Read message {0}', message);
  return l10n.t('Called {0}', name.slice(0, 200));
}
