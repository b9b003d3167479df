import { once } from 'node:events';
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { pipeline, type Duplex } from 'node:stream';
import type { Dispatcher } from 'undici';
import type { Target } from './upstream';

/** These describe one connection, and not the message. */
const HOP_BY_HOP = new Set([
  'connection',
  'expect',
  'host',
  'keep-alive',
  'proxy-authenticate',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
]);

/** One client's request, with all that is needed to send it on and to answer it. */
export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  target: Target;
  dispatcher: Dispatcher;
  /** Aborts when the client hangs up. */
  signal: AbortSignal;
}

function endToEnd(headers: IncomingHttpHeaders): Record<string, string | string[]> {
  const entries = Object.entries(headers).filter(
    ([name, value]) => value !== undefined && !HOP_BY_HOP.has(name),
  );
  return Object.fromEntries(entries) as Record<string, string | string[]>;
}

/** Adds no header, and follows no redirect. How long to wait for the reply is the client's to decide. */
export function sendUpstream({ request, target, dispatcher, signal }: Exchange, body: Buffer) {
  const { 'content-length': _length, ...headers } = endToEnd(request.headers);
  return dispatcher.request({
    origin: target.origin,
    path: target.path,
    method: request.method as Dispatcher.HttpMethod,
    headers,
    body: body.length > 0 ? body : null,
    signal,
    headersTimeout: 0,
    bodyTimeout: 0,
  });
}

export function writeHead(
  response: ServerResponse,
  reply: Pick<Dispatcher.ResponseData, 'statusCode' | 'headers'>,
) {
  return response.writeHead(reply.statusCode, endToEnd(reply.headers));
}

/**
 * Passes a reply on as it arrives, and rejects if either side breaks off. The client does not see its end until
 * `response.end` is called with the result, which is the last chunk of a reply that has stated its length.
 */
export async function relayReply(
  { response, signal }: Exchange,
  reply: Dispatcher.ResponseData,
  onChunk?: (chunk: Buffer) => void,
): Promise<Buffer | undefined> {
  writeHead(response, reply).flushHeaders();
  let left = Number(reply.headers['content-length'] ?? Infinity);
  let last: Buffer | undefined;
  for await (const chunk of reply.body as AsyncIterable<Buffer>) {
    onChunk?.(chunk);
    if ((left -= chunk.length) <= 0) last = chunk;
    else if (!response.write(chunk)) await once(response, 'drain', { signal });
  }
  return last;
}

/** Joins a WebSocket, as the Live API uses, to the upstream. */
export async function relayUpgrade(
  request: IncomingMessage,
  socket: Duplex,
  { origin, path }: Target,
  dispatcher: Dispatcher,
): Promise<void> {
  const protocol = request.headers.upgrade;
  const options = { origin, path, protocol, headers: endToEnd(request.headers) };
  const { headers, socket: upstream } = await dispatcher.upgrade(options);
  const lines = Object.entries(headers).flatMap(([name, values = []]) =>
    [values].flat().map((value) => `${name}: ${value}\r\n`),
  );
  socket.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join('')}\r\n`);
  pipeline(socket, upstream, socket, () => upstream.destroy());
}
