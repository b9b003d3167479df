// Reads the usage out of one of Gemini CLI's session files: JSON Lines, or before that one JSON document.
// The format is that of ChatRecordingService in Gemini CLI 0.72.
import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import { LOGGED, type LimitHit } from '../core/types/logged-session';
import { limitHitOf } from './limit-hit';

export interface SessionUsage {
  /** Missing if the file is no session. */
  sessionId?: string;
  models: string[];
  rows: Float64Array;
  limitHit?: LimitHit;
  isDamaged: boolean;
  /** The last line is unfinished, as it is for a moment while Gemini CLI writes it. */
  isTorn: boolean;
}

const NEWLINE = 0x0a;
const CLOSING_BRACE = 0x7d;
const HEAD_BYTES = 160;
const MESSAGE_HEAD = /^\{"id":"([^"\\]+)","timestamp":"[^"\\]+","type":"(\w+)"/;
const HEAD_WITHOUT_USAGE = /^\{"\$(set":\{"lastUpdated":"[^"\\]+"\}\}|rewindTo"|patch")/;
const TOOL_CALLS = Buffer.from(',"toolCalls":[');

/** Reused for every file, and grown to the longest line. */
let buffer = Buffer.allocUnsafe(1 << 18);

type Json = Record<string, unknown>;

function isObject(value: unknown): value is Json {
  return typeof value === 'object' && value !== null;
}

function isCount(value: number): boolean {
  return Number.isSafeInteger(value) && value >= 0;
}

function parse(text: string): Json | undefined {
  try {
    const value: unknown = JSON.parse(text.trimStart());
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Two FNV hashes in the 53 bits that a number holds exactly. */
function hashOf(text: string): number {
  let [high, low] = [0x811c9dc5, 0x9747b28c];
  for (let index = 0; index < text.length; index++) {
    high = Math.imul(high ^ text.charCodeAt(index), 0x01000193);
    low = Math.imul(low ^ text.charCodeAt(index), 0x5bd1e995);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** A message is written again whenever it changes, and counts once. One that was rewound was still billed. */
class UsageCollector {
  private sessionId?: string;
  private readonly models: string[] = [];
  private readonly rows: number[] = [];
  private readonly counted = new Set<string>();
  private isDamaged = false;
  /** The errors and notes that Gemini CLI has shown since its last reply. */
  private notices: Json[] = [];

  /** Most of a file is tool results, so a line is parsed only as far as it can hold usage that is new. */
  takeLine(line: Buffer): void {
    const head = line.toString('latin1', 0, HEAD_BYTES);
    const [, id, type] = MESSAGE_HEAD.exec(head) ?? [];
    const isWhole = line.at(-1) === CLOSING_BRACE || line.at(-2) === CLOSING_BRACE;
    if (isWhole && (id ? type === 'user' || this.counted.has(id) : HEAD_WITHOUT_USAGE.test(head))) return;

    const toolCalls = id ? line.indexOf(TOOL_CALLS) : -1;
    const opening = toolCalls > 0 ? parse(`${line.toString('utf8', 0, toolCalls)}}`) : undefined;
    if (opening?.tokens && opening.model) return this.take(opening);
    const text = line.toString();
    if (text.trim() !== '') this.take(parse(text));
  }

  take(record: Json | undefined): void {
    if (!record) {
      this.isDamaged = true;
      return;
    }
    if (typeof record.sessionId === 'string') this.sessionId ??= record.sessionId;
    const { messages } = isObject(record.$set) ? record.$set : record;
    for (const message of Array.isArray(messages) ? (messages as unknown[]) : [record]) {
      if (!isObject(message)) continue;
      if (message.tokens) this.takeMessage(message);
      else if (message.type === 'error' || message.type === 'info') this.notices.push(message);
    }
  }

  usage(isTorn: boolean): SessionUsage {
    const { sessionId, models, isDamaged } = this;
    const rows = new Float64Array(sessionId ? this.rows : []);
    const repliedAt = rows.subarray(-LOGGED.width)[LOGGED.at] ?? 0;
    const limitHit = this.notices.map(limitHitOf).findLast((hit) => hit && hit.at >= repliedAt);
    return { sessionId, models, rows, limitHit, isDamaged, isTorn };
  }

  private takeMessage({ id, timestamp, tokens, model }: Json): void {
    const given = tokens as Record<string, number> & Record<'input' | 'output', number>;
    const { input, output } = given;
    const [cached, thinking, tool, total] = [
      given.cached ?? 0,
      given.thoughts ?? 0,
      given.tool ?? 0,
      given.total ?? 0,
    ];
    const at = Date.parse(String(timestamp));
    if (
      typeof id !== 'string' ||
      Number.isNaN(at) ||
      ![input, cached, output, thinking, tool, total].every(isCount)
    ) {
      this.isDamaged = true;
      return;
    }
    if (this.counted.has(id)) return;
    this.counted.add(id);
    this.notices = [];
    const name = typeof model === 'string' ? model.replace(/^models\//, '') : '';
    if (!this.models.includes(name)) this.models.push(name);

    const row = this.rows.length;
    this.rows[row + LOGGED.id] = hashOf(`${id} ${at}`);
    this.rows[row + LOGGED.at] = at;
    this.rows[row + LOGGED.model] = this.models.indexOf(name);
    this.rows[row + LOGGED.input] = input + tool;
    this.rows[row + LOGGED.cached] = Math.min(cached, input);
    // Some replies count their thoughts among the output as well, which the total shows.
    this.rows[row + LOGGED.output] =
      total === input + tool + output && output >= thinking ? output - thinking : output;
    this.rows[row + LOGGED.thinking] = thinking;
  }
}

/** Blocks until the file is read, so the editor calls it on a thread of its own. */
export function readSessionUsage(path: string): SessionUsage {
  const collector = new UsageCollector();
  if (path.endsWith('.json')) {
    collector.take(parse(readFileSync(path, 'utf8')));
    return collector.usage(false);
  }

  const file = openSync(path, 'r');
  try {
    let kept = 0;
    for (let read; (read = readSync(file, buffer, kept, buffer.length - kept, null)) > 0;) {
      const chunk = buffer.subarray(0, kept + read);
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE, kept); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
        collector.takeLine(chunk.subarray(start, end));
        start = end + 1;
      }
      if (chunk.length - start === buffer.length) buffer = Buffer.allocUnsafe(2 * buffer.length);
      kept = chunk.copy(buffer, 0, start);
    }
    const rest = buffer.toString('utf8', 0, kept).trim();
    const last = parse(rest);
    if (last) collector.take(last);
    return collector.usage(rest !== '' && !last);
  } finally {
    closeSync(file);
  }
}
