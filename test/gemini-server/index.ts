import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer, type RequestListener } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { credentialsFile } from './access';
import { DEFAULT_KEY, Service } from './service';
import type { Fault, FaultScope, RecordedRequest, ServerOptions } from './types';

export { ACCESS_TOKEN } from './access';
export { ERRORS, apiError, overflow, quotaExceeded } from './errors';
export type * from './types';

export interface GeminiServer {
  readonly url: string;
  readonly key: string;
  /** Points a process at this server. */
  readonly env: Record<string, string>;
  /** The requests to generate, in order of arrival. */
  readonly requests: RecordedRequest[];
  /** Every request, model lists and token grants included. */
  readonly log: RecordedRequest[];
  /** Changes the options that are named. `undefined` restores a default. */
  set(options: ServerOptions): void;
  fail(fault: Fault, scope?: FaultScope): void;
  clearFaults(): void;
  /** Writes Application Default Credentials into `folder`, and gives the variables that select them. */
  signIn(folder: string): Promise<Record<string, string>>;
  close(): Promise<void>;
}

export async function startGeminiServer(options: ServerOptions = {}): Promise<GeminiServer> {
  const service = new Service({ ...options });
  const listener: RequestListener = (request, response) => {
    service.handle(request, response).catch((error: unknown) => {
      // A client may leave while it is still sending. Anything else is a fault of the test.
      if (request.complete) console.error('The test server failed:', error);
      response.destroy();
    });
  };
  const server = options.tls ? createSecureServer(options.tls, listener) : createServer(listener);
  // A client that was busy for seconds would otherwise write to a socket that is being closed.
  server.keepAliveTimeout = 600_000;
  await once(server.listen(options.port ?? 0, '127.0.0.1'), 'listening');
  const url = `${options.tls ? 'https' : 'http'}://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const key = options.key ?? DEFAULT_KEY;
  const endpoints = {
    GOOGLE_GEMINI_BASE_URL: url,
    GOOGLE_VERTEX_BASE_URL: url,
    METADATA_SERVER_DETECTION: 'none',
  };
  return {
    url,
    key,
    env: { ...endpoints, GEMINI_API_KEY: key, GOOGLE_API_KEY: '' },
    requests: service.requests,
    log: service.log,
    set: (changes) => void Object.assign(service.options, changes),
    fail: (fault, scope) => void service.faults.push({ times: 1, ...scope, fault }),
    clearFaults: () => void (service.faults = []),
    async signIn(folder) {
      const path = join(folder, 'credentials.json');
      await writeFile(path, JSON.stringify(credentialsFile(url)));
      return {
        ...endpoints,
        GOOGLE_APPLICATION_CREDENTIALS: path,
        GOOGLE_CLOUD_PROJECT: 'simulated-project',
      };
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
