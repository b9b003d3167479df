import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Agent, createServer, request, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { endpointVariables, withoutGoogle } from '../../test/editor/support/environment';
import { inScratch } from './scratch';

export const CLI = join(__dirname, '..', '..', 'dist', 'cli.js');

const HEAP_PROBE = `process.on('message', () => { gc(); gc(); const { heapUsed, external } = process.memoryUsage(); process.send(heapUsed + external); })`;

export interface ServedProxy {
  url: string;
  /** The bytes that the proxy's own thread holds after a garbage collection. */
  heldBytes: () => Promise<number>;
}

/** Runs work against `leeway serve`, in its own process, with an empty store and this loopback upstream. */
export function withProxy<T>(upstream: string, flags: string[], work: (proxy: ServedProxy) => Promise<T>) {
  return inScratch(async (home) => {
    const probe = ['--expose-gc', '--import', `data:text/javascript,${encodeURIComponent(HEAP_PROBE)}`];
    const child = spawn(process.execPath, [...probe, CLI, 'serve', '--daily-cap', '100000', ...flags], {
      env: { ...withoutGoogle(process.env), ...endpointVariables(upstream), LEEWAY_HOME: home },
      stdio: ['ignore', 'pipe', 'ignore', 'ipc'],
    });
    try {
      const [url] = /http:[/\d.:]+/.exec(String(await once(child.stdout!, 'data')))!;
      const heldBytes = async () => (child.send('measure'), (await once(child, 'message'))[0] as number);
      return await work({ url, heldBytes });
    } finally {
      child.kill();
      await once(child, 'exit');
    }
  });
}

export async function withUpstream<T>(
  listener: RequestListener,
  work: (url: string) => Promise<T>,
): Promise<T> {
  const server = createServer({ keepAliveTimeout: 600_000 }, listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    return await work(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  } finally {
    server.close().closeAllConnections();
  }
}

const agent = new Agent({ keepAlive: true });

export async function post(url: string, body: Buffer | string, headers: Record<string, string> = {}) {
  const start = performance.now();
  const [response] = await once(request(url, { method: 'POST', headers, agent }).end(body), 'response');
  const firstByteMs = performance.now() - start;
  return { status: response.statusCode as number, firstByteMs, body: await buffer(response) };
}
