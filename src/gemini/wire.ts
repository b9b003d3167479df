import * as l10n from '@vscode/l10n';
import { classifyError } from '../core/request/classify';
import { withRetryAfter } from '../core/request/classify-quota';
import { errorText, innermostMessage } from '../core/request/error-text';
import type { Failure } from '../core/types';
import { Refusal } from './refusal';

const TAIL_CHARACTERS = 32_000;

/** The model's own text cannot match: inside JSON it has no line breaks, and its quotes are escaped. */
const ERROR_IN_STREAM = /^(?:data:)?[\s[]{0,20}\{\s{0,20}(?:"type": ?"error",\s{0,20})?"error"\s?:\s?["{]/m;

/** Proxies add comments and other fields to events. The SDK silently drops an event that begins with one. */
const NOT_DATA = /(?<![^\n])(?:event|id|retry)?:[^\n]*\n/g;

/** One request's view of the network beneath the SDK, which drops headers and some errors in streams. */
export class Wire {
  /** How far the request got. */
  stage: 'unsent' | 'sent' | 'streaming' = 'unsent';
  private secrets: string[] = [];
  private tail = '';

  readonly fetch = async (url: string | URL | Request, init?: RequestInit): Promise<Response> => {
    const headers = new Headers(init?.headers);
    const credential = headers.get('x-goog-api-key') ?? headers.get('authorization')?.replace(/^Bearer /, '');
    this.secrets = credential ? [credential, encodeURIComponent(credential)] : [];
    this.stage = 'sent';
    // A redirect to another host would lose a bearer token, but take the key and the chat along.
    const response = await fetch(url, { ...init, redirect: 'manual' });
    if (!response.ok || response.headers.get('content-type')?.includes('text/html'))
      throw new Refusal(await this.rejection(response));
    this.stage = 'streaming';
    return new Response(response.body?.pipeThrough(this.recorder()), response);
  };

  /** The error that the server put into the stream, whether or not the SDK saw it. */
  streamError(): Failure | undefined {
    const start = this.tail.search(ERROR_IN_STREAM);
    return start < 0 ? undefined : this.classify(this.tail.slice(start).split(/^data: ?\{"candidates"/m)[0]);
  }

  /** Credentials are hidden before the message is shortened, so that no half of one is left. */
  classify(error: unknown, status?: number): Failure {
    const text = this.secrets.reduce((rest, secret) => rest.replaceAll(secret, '[hidden]'), errorText(error));
    return { ...classifyError(error, status), message: innermostMessage(text) };
  }

  private async rejection(response: Response): Promise<Failure> {
    const { status, statusText, headers } = response;
    if (status < 300) return { kind: 'other', message: l10n.t('The endpoint answered with a web page.') };
    if (status < 400)
      return {
        kind: 'other',
        status,
        message: l10n.t('The endpoint redirects elsewhere, and Leeway does not follow.'),
      };
    const body = await response.text().catch(() => '');
    const failure = this.classify(body.trim() || statusText, status);
    const retryAfterMs = delayOf(headers.get('retry-after') ?? '');
    return retryAfterMs === undefined ? failure : withRetryAfter(failure, retryAfterMs);
  }

  private recorder(): TransformStream<Uint8Array, Uint8Array> {
    const decoder = new TextDecoder();
    const encoder = new TextEncoder();
    let unfinished = '';
    return new TransformStream({
      transform: (bytes, controller) => {
        const text = decoder.decode(bytes, { stream: true });
        this.tail = (this.tail + text).slice(-TAIL_CHARACTERS);
        const end = text.lastIndexOf('\n') + 1;
        if (end > 0) {
          controller.enqueue(encoder.encode((unfinished + text.slice(0, end)).replace(NOT_DATA, '')));
          unfinished = '';
        }
        unfinished += text.slice(end);
      },
      flush: (controller) => controller.enqueue(encoder.encode(unfinished)),
    });
  }
}

/** `Retry-After` holds either seconds or a date. */
function delayOf(header: string): number | undefined {
  const delay = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isFinite(delay) ? Math.max(0, delay) : undefined;
}
