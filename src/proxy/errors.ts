import type { ServerResponse } from 'node:http';
import * as l10n from '@vscode/l10n';

const STATUS_CODES = {
  INVALID_ARGUMENT: 400,
  FAILED_PRECONDITION: 400,
  PERMISSION_DENIED: 403,
  RESOURCE_EXHAUSTED: 429,
  INTERNAL: 500,
  UNAVAILABLE: 503,
} as const;

/** An error of the proxy's own. */
export interface ProxyError {
  status: keyof typeof STATUS_CODES;
  message: string;
  /** Where it is not the status's usual one. */
  code?: number;
  retryAfterMs?: number;
}

/** Answers in the shape of Google's errors, which every client can already read. */
export function sendError(response: ServerResponse, error: ProxyError): void {
  if (response.headersSent) return void response.destroy();
  const { status, code = STATUS_CODES[status], retryAfterMs } = error;
  const seconds = retryAfterMs === undefined ? undefined : Math.ceil(retryAfterMs / 1000);
  const details = seconds && [
    { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: `${seconds}s` },
  ];
  const body = JSON.stringify({
    error: { code, message: `Leeway: ${error.message}`, status, ...(details && { details }) },
  });
  response.writeHead(code, {
    'content-type': 'application/json; charset=UTF-8',
    'content-length': Buffer.byteLength(body),
    ...(seconds && { 'retry-after': String(seconds) }),
  });
  response.end(body);
}

export function unreachable(origin: string, cause: string): ProxyError {
  return {
    status: 'UNAVAILABLE',
    code: 502,
    message: l10n.t('{0} could not be reached ({1}).', origin, cause),
  };
}
