import { createParser } from 'eventsource-parser';

/** `damaged` is the start of a JSON value that does not parse, as when the connection broke in the middle of it. */
export type StreamItem = { json: object } | { damaged: string };

/**
 * The JSON objects of a response, until the connection ends. Comments, keep-alives and `[DONE]` are skipped.
 * JSON outside any event counts too: Google writes an error that way, and some gateways the whole reply.
 */
export async function* readEventStream(body: AsyncIterable<Uint8Array>): AsyncGenerator<StreamItem> {
  const items: StreamItem[] = [];
  let outside: string[] = [];
  const takeOutside = () => {
    items.push(...itemsIn(outside));
    outside = [];
  };
  const parser = createParser({
    onEvent({ data }) {
      takeOutside();
      items.push(...itemsIn(data.split('\n')));
    },
    onError({ line = '' }) {
      // A keep-alive of spaces with no line break ends up in front of the next event.
      const indented = /^[\s\0]+(data:.*)/s.exec(line)?.[1];
      if (indented) items.push(...itemsIn([indented.slice('data:'.length)]));
      else outside.push(line);
    },
  });
  const decoder = new TextDecoder();
  try {
    for await (const bytes of body) {
      parser.feed(decoder.decode(bytes, { stream: true }));
      yield* items.splice(0);
    }
  } finally {
    // The last event may lack its blank line.
    parser.feed('\n\n');
    takeOutside();
    yield* items;
  }
}

export function isError(value: object | string): boolean {
  if (typeof value === 'string') return /^[\s[]*\{\s*"error"\s*:/.test(value);
  return 'error' in value && Boolean(value.error);
}

/** Whether a value is a piece of a Gemini reply, and not a gateway's own message. */
export function isChunk(value: object): boolean {
  return ['candidates', 'usageMetadata', 'promptFeedback'].some((field) => field in value);
}

/** The lines hold one JSON value, or one each when the blank lines between events are missing. */
function itemsIn(lines: string[]): StreamItem[] {
  const opensJson = (line: string) => /^\s*(?:\{|\[\s*(?:\{|$))/.test(line);
  const start = lines.findIndex(opensJson);
  if (start < 0) return [];
  const text = lines.slice(start).join('\n');
  const whole = parse(text);
  if (whole) return whole;
  if (!parse(lines[start]!)) return [{ damaged: text }];
  return lines.filter(opensJson).flatMap((line) => parse(line) ?? [{ damaged: line }]);
}

function parse(text: string): StreamItem[] | undefined {
  try {
    const values = [JSON.parse(text) as unknown].flat();
    return values.flatMap((json) => (typeof json === 'object' && json !== null ? [{ json }] : []));
  } catch {
    return undefined;
  }
}
