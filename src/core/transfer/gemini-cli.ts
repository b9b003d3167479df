// Gemini CLI's saved chats, as of version 0.72: see chatRecordingService and sessionUtils in its core.
import * as z from 'zod';
import type { Content, Part } from '../types';
import { phrase } from '../util';
import { check, isObject, type Changes, type JsonObject } from './checks';
import { turnOf } from './contents';
import type { JsonLine } from './json';
import { readParts } from './parts';

const messageSchema = z.object({
  type: z.string(),
  content: z.unknown().optional(),
  thoughts: z.array(z.object({ subject: z.string().nullish(), description: z.string().nullish() })).nullish(),
  toolCalls: z
    .array(
      z.object({
        id: z.string().optional(),
        name: z.string().min(1),
        args: z.record(z.string(), z.unknown()).nullish(),
        result: z.unknown().optional(),
      }),
    )
    .nullish(),
});

type SavedMessage = z.infer<typeof messageSchema> & { place: string; parts: Part[] };

export function isSession(value: unknown): boolean {
  return (
    isObject(value) && typeof value.sessionId === 'string' && ('projectHash' in value || 'messages' in value)
  );
}

/** The older form, one JSON document, is a session of one line that brings its messages with it. */
export function readSession(lines: JsonLine[], changes: Changes): { title?: string; contents: Content[] } {
  const log = new SessionLog(changes);
  for (const line of lines) log.replay(line);

  const spoken = log.messages.flatMap(({ value, place }) => {
    const message = check(messageSchema, value, place);
    const parts = readParts(message.content, `${place}.content`, changes);
    // Media that a tool returned is recorded as `info`, although it is sent as the user's turn.
    if (['user', 'gemini'].includes(message.type) || parts.some((part) => part.inlineData)) {
      return [{ ...message, place, parts }];
    }
    changes.note(phrase("One of Gemini CLI's own status messages is left out"), place);
    return [];
  });
  const contents = spoken.flatMap((message, index) =>
    message.type === 'gemini'
      ? readReply(message, spoken[index + 1], changes)
      : turnOf('user', message.parts, message.place, changes),
  );
  return { ...(log.title && { title: log.title }), contents };
}

/** Replays the log to the messages that Gemini CLI itself would resume with. */
class SessionLog {
  title: string | undefined;
  readonly messages: JsonLine[] = [];
  private readonly positions = new Map<unknown, number>();

  constructor(private readonly changes: Changes) {}

  replay({ value, place }: JsonLine): void {
    const record = isObject(value) ? value : {};
    if (typeof record.$rewindTo === 'string') {
      this.cutTo(this.positions.get(record.$rewindTo) ?? 0);
      this.changes.note(phrase('Messages that were rewound in Gemini CLI are left out'), place);
    } else if (isObject(record.$patch)) {
      this.patch(record.$patch, place);
    } else if (typeof record.id === 'string') {
      this.put({ value, place });
    } else if (isObject(record.$set)) {
      this.update(record.$set, `${place}.$set.messages`);
    } else if (isSession(record)) {
      this.update(record, place && `${place}.messages`);
    } else {
      this.changes.note(phrase('A line that is damaged or of an unknown kind is left out'), place);
    }
  }

  private update({ summary, messages }: JsonObject, place: string): void {
    if (typeof summary === 'string') this.title = summary;
    if (messages === undefined) return;
    const list = place || 'messages';
    const before = [...this.positions.keys()];
    this.cutTo(0);
    check(z.array(z.unknown()), messages, list).forEach((value, index) =>
      this.put({ value, place: `${list}[${index}]` }),
    );
    if (before.some((id) => !this.positions.has(id))) this.noteRewrite(list);
  }

  /** A patch changes messages, then removes some, then moves those that it lists to the end, in its order. */
  private patch(patch: JsonObject, place: string): void {
    for (const change of [patch, ...listIn(patch.updates)].filter(isObject)) {
      const message = this.messages[this.positions.get(change.id) ?? -1];
      if (message && isObject(message.value)) message.value = patched(message.value, change);
    }
    const removed = new Set(listIn(patch.removeIds).filter((id) => this.positions.has(id)));
    const order = new Map(listIn(patch.orderIds).map((id, index) => [id, index]));
    if (removed.size === 0 && order.size === 0) return;
    const rank = (message: JsonLine) => order.get(idOf(message)) ?? -1;
    const kept = this.messages.filter((message) => !removed.has(idOf(message)));
    this.cutTo(0);
    for (const message of kept.sort((a, b) => rank(a) - rank(b))) this.put(message);
    if (removed.size > 0) this.noteRewrite(place);
  }

  private noteRewrite(place: string): void {
    this.changes.note(
      phrase('Gemini CLI rewrote its history, as it does to compress it, and only the new one is kept'),
      place,
    );
  }

  /** A message is written again, whole, each time that its tool calls or token counts change. */
  private put(message: JsonLine): void {
    const id = idOf(message);
    const position = this.positions.get(id) ?? this.messages.length;
    this.messages[position] = message;
    if (id !== undefined) this.positions.set(id, position);
  }

  private cutTo(length: number): void {
    for (const message of this.messages.splice(length)) this.positions.delete(idOf(message));
  }
}

function listIn(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** A change replaces a message's content, or the results of some of its tool calls. */
function patched(message: JsonObject, { content = message.content, toolCalls }: JsonObject): JsonObject {
  const changes = listIn(toolCalls).filter(isObject);
  const calls = listIn(message.toolCalls).map((call) => {
    const change = isObject(call) && changes.findLast(({ id }) => id === call.id);
    return change && 'result' in change ? { ...call, result: change.result } : call;
  });
  return { ...message, content, ...(calls.length > 0 && { toolCalls: calls }) };
}

function idOf({ value }: JsonLine): unknown {
  return isObject(value) ? value.id : undefined;
}

/**
 * Thoughts, calls and results are recorded beside a reply's content, and newer versions repeat them in the
 * content and in the next message. Each is taken once.
 */
function readReply(message: SavedMessage, next: SavedMessage | undefined, changes: Changes): Content[] {
  const { place, parts } = message;
  const calls = message.toolCalls ?? [];
  const thoughtParts = (message.thoughts ?? []).map(({ subject, description }) => ({
    text: `${subject ? `**${subject}** ` : ''}${description ?? ''}\n\n`,
    thought: true,
  }));
  const callParts = calls.map(({ id, name, args }) => ({
    functionCall: { ...(id && { id }), name, args: args ?? {} },
  }));
  const reply = [
    ...(parts.some((part) => part.thought) ? [] : thoughtParts),
    ...parts,
    ...(parts.some((part) => part.functionCall) ? [] : callParts),
  ];

  const repeated = new Set(
    next?.parts.flatMap(({ functionResponse: given }) => (given ? [given.id ?? given.name] : [])),
  );
  const results = calls.flatMap(({ id, name, result }, index) => {
    if (repeated.has(id ?? name) || repeated.has(name)) return [];
    const part = typeof result === 'string' ? { functionResponse: { id, name, response: result } } : result;
    return readParts(part, `${place}.toolCalls[${index}].result`, changes);
  });
  const turns = turnOf('model', reply, place, changes);
  return results.length > 0 ? [...turns, { role: 'user', parts: results }] : turns;
}
