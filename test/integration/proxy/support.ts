import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, request as httpRequest, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { GoogleGenAI } from '@google/genai';
import { GeminiProxy } from '../../../src/proxy';
import { endpointVariables } from '../../editor/support/environment';
import { CHAT_MODEL, closeRigs, startRig } from '../core/rig';

export const GENERATE = `/v1beta/models/${CHAT_MODEL}:generateContent`;
export const STREAM = `/v1beta/models/${CHAT_MODEL}:streamGenerateContent?alt=sse`;

const cleanups: (() => unknown)[] = [];

export async function closeProxies() {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  await closeRigs();
}

/** An upstream that keeps what it was sent, and answers as the test says. */
export async function startUpstream(answer: (response: ServerResponse, request: IncomingMessage) => unknown) {
  const received: { method: string; url: string; headers: any; body: Buffer }[] = [];
  const server = createServer(async (request, response) => {
    received.push({
      method: request.method!,
      url: request.url!,
      headers: request.headers,
      body: await buffer(request),
    });
    answer(response, request);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanups.push(() => server.close().closeAllConnections());
  return { server, received, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** A proxy on the rig's core and simulated clock. Its upstream is the rig's server, unless `env` names another. */
export async function startProxy({ env = {}, ...options }: any = {}) {
  const rig = await startRig({ ...options, server: { reply: () => 'Done.', ...options.server } });
  const home = mkdtempSync(join(tmpdir(), 'leeway-proxy-'));
  const proxy = await GeminiProxy.start({
    leeway: rig.leeway,
    env: { ...endpointVariables(rig.server.url), ...env },
    home,
    project: '/projects/shop',
  });
  cleanups.push(() => proxy.close().then(() => rmSync(home, { recursive: true })));

  /** Sends exactly these headers and bytes, which `fetch` would not. */
  function open(path: string, body?: unknown, { method = 'POST', headers = {} }: any = {}) {
    const all = Object.entries({ 'x-goog-api-key': rig.server.key, ...headers }).filter(([, value]) => value);
    const request = httpRequest(proxy.url, {
      path,
      method,
      headers: Object.fromEntries(all) as any,
      agent: false,
    });
    return request.end(typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  }

  async function send(path: string, body?: unknown, options?: object) {
    const [response] = (await once(open(path, body, options), 'response')) as [IncomingMessage];
    const bytes = await buffer(response);
    const { statusCode: status, headers } = response;
    return { status, headers, bytes, text: bytes.toString(), json: () => JSON.parse(bytes.toString()) };
  }

  const sdk = new GoogleGenAI({
    apiKey: rig.server.key,
    vertexai: false,
    apiVersion: 'v1beta',
    httpOptions: { baseUrl: proxy.url },
  });
  const records = async (kind = 'request') =>
    (await rig.leeway.ledger.read(0)).filter((record) => record.kind === kind) as any[];
  return { ...rig, proxy, home, open, send, sdk, records };
}
