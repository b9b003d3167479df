import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { eventually } from '../../editor/eventually';
import { endpointVariables } from '../../editor/support/environment';
import { user } from '../../support/agent-history';
import { closeProxies, GENERATE, startProxy, startUpstream, STREAM } from './support';

const HELLO = { contents: [user('Hello')] };
const REPLY = JSON.stringify({
  candidates: [{ content: { role: 'model', parts: [{ text: 'Hi.' }] }, finishReason: 'STOP' }],
  usageMetadata: { promptTokenCount: 3, candidatesTokenCount: 2, totalTokenCount: 5 },
  responseId: 'r1',
});

async function behind(answer: Parameters<typeof startUpstream>[0] = (response) => response.end(REPLY)) {
  const upstream = await startUpstream(answer);
  return { upstream, ...(await startProxy({ env: endpointVariables(upstream.url) })) };
}

describe('the proxy’s relay', () => {
  afterEach(closeProxies);

  it('passes a request that fits on byte for byte, with no mask, header or request of its own', async () => {
    const { send, upstream } = await behind((response) =>
      response.writeHead(200, { 'x-served-by': 'a', 'content-type': 'application/json' }).end(` ${REPLY}\n`),
    );
    const body = `{ "future": 1.0, "seed": 12345678901234567890,\r\n "contents": {"parts": {"text": "password=hunter2hunter2 \\u00e9 é"}} }`;
    const headers = { 'x-goog-api-key': 'theirs', 'x-other': 'kept' };
    const reply = await send(`${GENERATE}?a=%2F&b`, body, { headers });
    assert.deepEqual([reply.status, reply.text, reply.headers['x-served-by']], [200, ` ${REPLY}\n`, 'a']);
    assert.equal(upstream.received.length, 1);
    const [{ url, body: arrived, headers: all }] = upstream.received;
    const { host, connection: _connection, 'content-length': _length, ...rest } = all;
    assert.deepEqual(
      [url, arrived.toString(), rest, `http://${host}`],
      [`${GENERATE}?a=%2F&b`, body, headers, upstream.url],
    );
  });

  it('relays paths, methods and bodies that it does not know, and follows no redirect', async () => {
    const { send, upstream } = await behind((response) =>
      response.writeHead(307, { location: '/moved' }).end('See'),
    );
    const cases = [
      ['GET', '/v1beta/models?pageSize=2', ''],
      ['DELETE', '/v1beta/files/abc', ''],
      ['PUT', '/upload/v1beta/files', Buffer.from([0, 255, 128])],
      ['POST', '/v1beta/models/m:countTokens', JSON.stringify(HELLO)],
      ['POST', GENERATE, "{'contents': [{'parts': [{'text': 'lenient'}]},]}"],
      ['POST', GENERATE, '{"contents": [null, 1, {"parts": [null, {"text": 5}, {"functionResponse": []}]}]}'],
      ['POST', GENERATE, 'null'],
    ] as const;
    for (const [method, path, body] of cases) {
      const reply = await send(path, body, { method });
      assert.deepEqual([reply.status, reply.headers.location, reply.text], [307, '/moved', 'See']);
    }
    assert.deepEqual(
      upstream.received.map(({ method, url, body }) => [method, url, body]),
      cases.map(([method, path, body]) => [method, path, Buffer.from(body)]),
    );
  });

  it('relays each event as it arrives, and ends the upstream request when the client hangs up', async () => {
    let ended = false;
    const event = 'data: {"candidates":[{"content":{"parts":[{"text":"Half"}]}}]}\r\n\r\n';
    const { open, records } = await behind((response) => {
      response.on('close', () => (ended = true));
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write(event);
    });
    const request = open(STREAM, HELLO);
    const [response] = await once(request, 'response');
    assert.equal(String(await once(response, 'data')), event);
    request.destroy();
    await eventually(async () => {
      assert.ok(ended);
      assert.deepEqual(
        (await records()).map(({ outcome, estimated }) => [outcome, estimated]),
        [['stopped', true]],
      );
    });
  });

  it('ends the upstream request when the client hangs up before any reply', async () => {
    let ended = 0;
    const { open, upstream } = await behind((response) => response.on('close', () => ended++));
    const requests = [STREAM, '/v1beta/unknown'].map((path) =>
      open(path, HELLO).on('error', () => undefined),
    );
    await eventually(async () => assert.equal(upstream.received.length, 2));
    for (const request of requests) request.destroy();
    await eventually(async () => assert.equal(ended, 2));
  });

  it('breaks off when the upstream does, and does not send again what the client has begun to read', async () => {
    const { send, upstream } = await behind((response) =>
      response.writeHead(200).write('data: {"candidates":[]}\n\n', () => response.destroy()),
    );
    await assert.rejects(send(STREAM, HELLO), /aborted/);
    assert.equal(upstream.received.length, 1);
  });

  it('relays a compressed reply as it is, and still books its usage', async () => {
    const zipped = gzipSync(REPLY);
    const { send, records } = await behind((response) =>
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(zipped),
    );
    assert.deepEqual((await send(GENERATE, HELLO, { headers: { 'accept-encoding': 'gzip' } })).bytes, zipped);
    await eventually(async () => {
      const [{ usage, responseId }] = await records();
      assert.deepEqual([usage, responseId], [{ input: 3, cached: 0, output: 2, thinking: 0 }, 'r1']);
    });
  });

  it('sends Vertex AI’s paths to their own upstream, below the path of its base URL', async () => {
    const vertex = await startUpstream((response) => response.end(REPLY));
    const { send, server, records } = await startProxy({
      env: { GOOGLE_VERTEX_BASE_URL: `${vertex.url}/gateway/` },
    });
    const path =
      '/v1beta1/projects/p/locations/us-east1/publishers/google/models/gemini-3.8-flash:generateContent';
    await send(`/vertex${path}`, HELLO);
    await send(path, HELLO);
    assert.deepEqual(
      vertex.received.map(({ url }) => url),
      [`/gateway${path}`, `/gateway${path}`],
    );
    assert.equal(server.log.length, 0);
    assert.equal((await records())[0].model, 'gemini-3.8-flash');
  });

  it('joins a WebSocket to the upstream', async () => {
    const { open, upstream } = await behind();
    upstream.server.on('upgrade', (request, socket) => {
      socket.write(
        `HTTP/1.1 101 OK\r\nconnection: upgrade\r\nupgrade: websocket\r\nx-path: ${request.url}\r\n\r\n`,
      );
      socket.pipe(socket);
    });
    const headers = { connection: 'upgrade', upgrade: 'websocket' };
    const [response, socket] = await once(open('/ws/live?key=k', '', { method: 'GET', headers }), 'upgrade');
    assert.equal(response.headers['x-path'], '/ws/live?key=k');
    socket.write('ping');
    assert.equal(String(await once(socket, 'data')), 'ping');
    socket.destroy();
  });

  it('keeps a key that came in the query out of the log', async () => {
    const { send, logged } = await behind((response, { url }) =>
      response.writeHead(401).end(JSON.stringify({ error: { message: `Refused ${url}` } })),
    );
    await send(`${GENERATE}?key=gateway-key`, HELLO, { headers: { 'x-goog-api-key': '' } });
    assert.match(logged.join('\n'), /Refused \S+\?key=\[hidden\]/);
  });

  it('says in Google’s shape that the upstream cannot be reached', async () => {
    const { send } = await behind((response) => response.destroy());
    const impatient = { headers: { 'x-server-timeout': '4' } };
    for (const [path, options] of [[GENERATE], [GENERATE, impatient], ['/v1beta/unknown']]) {
      const { error } = (await send(path, HELLO, options)).json();
      assert.deepEqual([error.code, error.status], [502, 'UNAVAILABLE']);
      assert.match(error.message, /127\.0\.0\.1:\d+ could not be reached/);
    }
  });

  describe('lets no one in', () => {
    it('refuses a browser, a foreign Host and a request for another server', async () => {
      const { send, upstream, proxy } = await behind();
      const other = await startUpstream((response) => response.end());
      const { port } = new URL(proxy.url);
      const refused = [
        { origin: 'https://example.test' },
        { origin: 'null' },
        { 'sec-fetch-site': 'cross-site' },
        { host: `example.test:${port}` },
        { host: `localhost.example.test:${port}` },
        { origin: 'https://example.test', connection: 'upgrade', upgrade: 'websocket' },
      ];
      for (const headers of refused) assert.equal((await send(GENERATE, HELLO, { headers })).status, 403);
      assert.equal((await send(other.url + GENERATE, HELLO)).json().error.status, 'PERMISSION_DENIED');
      assert.equal(upstream.received.length, 0);

      assert.equal((await send(GENERATE, HELLO, { headers: { host: `localhost:${port}` } })).status, 200);
      await send(`//${new URL(other.url).host}/x`, HELLO);
      assert.deepEqual([upstream.received.length, other.received.length], [2, 0]);
    });

    it('lends no key to a caller that has none, although Leeway is signed in', async () => {
      const { send, server } = await startProxy();
      const { status } = await send(GENERATE, HELLO, { headers: { 'x-goog-api-key': undefined } });
      assert.equal(status, 400);
      assert.deepEqual(
        server.log.map(({ headers }) => JSON.stringify(headers).includes(server.key)),
        [false],
      );
    });

    it('refuses a body past its limit before it has come, or as it passes the limit', async () => {
      const { proxy, upstream } = await behind();
      const post = (headers = {}) =>
        httpRequest(proxy.url + GENERATE, { method: 'POST', headers, agent: false });
      const announced = post({ 'content-length': 101 * 2 ** 20 });
      announced.flushHeaders();
      const chunked = post({ connection: 'keep-alive' });
      const replies = [announced, chunked].map((request) => once(request, 'response'));
      const megabyte = Buffer.alloc(2 ** 20);
      for (let written = 0; written <= 100; written++) chunked.write(megabyte);
      for (const [response] of await Promise.all(replies)) {
        assert.equal(response.statusCode, 413);
        assert.match(await text(response), /limit of 100 MB/);
      }
      for (const request of [announced, chunked]) request.on('error', () => undefined).destroy();
      assert.equal(upstream.received.length, 0);
    });
  });
});
