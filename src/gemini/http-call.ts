import { classifyError } from '../core/request/classify';
import { withRetryAfter } from '../core/request/classify-quota';
import { ErrorReport } from '../core/request/error-report';
import type { Failure } from '../core/types';
import { phrase, type Wording } from '../core/util';
import { FailureError, isFailureError, ownMessage } from './failure-error';

/** The HTTP beneath one call of the SDK, which would drop a response's headers and follow redirects. */
export class HttpCall {
  /** Where the request went, without its query. Unset until it has left. */
  url?: string;
  private secrets: string[] = [];

  constructor(private readonly send: typeof fetch) {}

  readonly fetch = async (input: string | URL | Request, init?: RequestInit): Promise<Response> => {
    this.secrets = secretsIn(new Headers(init?.headers));
    const { origin, pathname } = new URL(input instanceof Request ? input.url : input);
    this.url = origin + pathname;
    // A redirect to another host would lose a bearer token, but take the key and the chat along.
    const response = await this.send(input, { ...init, redirect: 'manual' }).catch((error: unknown) => {
      const failure = this.classify(error);
      if (failure.kind === 'endpoint') throw new FailureError({ ...failure, status: undefined });
      throw new FailureError({ kind: 'network', message: failure.message, url: this.url });
    });
    if (!response.ok || response.headers.get('content-type')?.includes('text/html'))
      throw new FailureError(await this.rejection(response));
    return response;
  };

  /** Lets the SDK build and sign a request, and keeps the response from it: its own reader loses events. */
  async intercept(call: (send: typeof fetch) => Promise<unknown>): Promise<Response> {
    let response = new Response();
    await call(async (input, init) => {
      response = await this.fetch(input, init);
      return new Response('');
    });
    return response;
  }

  classify(error: unknown): Failure {
    if (isFailureError(error)) return error.failure;
    const failure = classifyError(new ErrorReport(error, undefined, this.secrets));
    return failure.kind === 'endpoint' ? { ...failure, url: this.url } : failure;
  }

  wrongAddress(message: Wording): Failure {
    return { kind: 'endpoint', cause: 'address', url: this.url, ...ownMessage(message) };
  }

  private async rejection(response: Response): Promise<Failure> {
    const { status, statusText, headers } = response;
    if (status < 300) return this.wrongAddress(phrase('The endpoint answered with a web page.'));
    if (status < 400)
      return this.wrongAddress(phrase('The endpoint redirects elsewhere, and Leeway does not follow.'));
    const body = await response.text().catch(() => '');
    const failure = classifyRejection(status, headers, body.trim() || statusText, this.secrets);
    return failure.kind === 'endpoint' ? { ...failure, url: this.url } : failure;
  }
}

/** The forms in which a server might repeat a request's credential. */
export function secretsIn(headers: Headers): string[] {
  const credential = headers.get('x-goog-api-key') ?? headers.get('authorization')?.replace(/^Bearer /, '');
  return credential ? [credential, encodeURIComponent(credential)] : [];
}

export function classifyRejection(
  status: number | undefined,
  headers: Headers,
  body: string,
  secrets: string[],
): Failure {
  const failure = classifyError(new ErrorReport(body, status, secrets));
  const retryAfterMs = delayOf(headers.get('retry-after') ?? '');
  return retryAfterMs === undefined ? failure : withRetryAfter(failure, retryAfterMs);
}

/** `Retry-After` holds either seconds or a date. */
function delayOf(header: string): number | undefined {
  const delay = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isFinite(delay) ? Math.max(0, delay) : undefined;
}
