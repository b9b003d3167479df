import type { IncomingMessage } from 'node:http';
import * as l10n from '@vscode/l10n';
import type { ProxyError } from './errors';

/** Google takes no larger request. */
const MAX_BODY_MEGABYTES = 100;
const MAX_BODY_BYTES = MAX_BODY_MEGABYTES * 2 ** 20;

/** Why a request is not let in, if it is not. Only its headers are looked at. */
export function refusalOf({ headers, socket, url }: IncomingMessage): ProxyError | undefined {
  // A web page can reach loopback, also under a name of its own that it points there. Node's fetch sends
  // Sec-Fetch-Mode as a browser does, but neither of these two.
  if (headers.origin !== undefined || headers['sec-fetch-site'] !== undefined)
    return { status: 'PERMISSION_DENIED', message: l10n.t('The proxy takes no request from a browser.') };
  const hosts = ['127.0.0.1', 'localhost'].map((name) => `${name}:${socket.localPort}`);
  if (!hosts.includes(headers.host?.toLowerCase() ?? '') || !url?.startsWith('/')) {
    const message = l10n.t('The proxy takes only requests that are addressed to {0}.', hosts[0]!);
    return { status: 'PERMISSION_DENIED', message };
  }
  return Number(headers['content-length']) > MAX_BODY_BYTES ? tooLarge() : undefined;
}

export function tooLarge(): ProxyError {
  const message = l10n.t('The request is larger than the limit of {0} MB.', MAX_BODY_MEGABYTES);
  return { status: 'INVALID_ARGUMENT', code: 413, message };
}

/** Undefined as soon as the body passes the limit. Rejects if the client hangs up. */
export function readBody(request: IncomingMessage): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    let chunks: Buffer[] = [];
    let bytes = 0;
    request.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= MAX_BODY_BYTES) return void chunks.push(chunk);
      chunks = [];
      resolve(undefined);
    });
    request.on('end', () => resolve(Buffer.concat(chunks.splice(0))));
    request.on('error', reject);
  });
}
