import type { IncomingMessage } from 'node:http';
import { buffer, text } from 'node:stream/consumers';
import * as l10n from '@vscode/l10n';
import type { Dispatcher } from 'undici';
import type { AgentMonitor, Leeway } from '../core';
import { messageOf, type ModelOutcome, type ProxiedCaller, type ProxiedResult } from '../core/common';
import { classifyRejection, secretsIn } from '../gemini/http-call';
import { encodeWithContents, type Body } from './bodies';
import { accountOfCaller, apiKeyOf, patienceOf, takesInterimReplies } from './client';
import { sendError, unreachable, type ProxyError } from './errors';
import { decoderFor, readReply } from './read-reply';
import { relayReply, sendUpstream, writeHead, type Exchange } from './relay';

const GENERATE = /\/(?:models|tunedModels|endpoints)\/([^/:?]+)(?::|%3A)(?:stream)?GenerateContent(?:\?|$)/i;

const INTERIM_REPLY_MS = 15_000;

/** The model, if this is a request to generate. */
export function modelAskedBy({ method, url = '' }: IncomingMessage): string | undefined {
  return method === 'POST' ? GENERATE.exec(url)?.[1] : undefined;
}

/** Takes a request to generate through the core, and answers the client whatever comes of it. */
export async function relayGeneration(
  exchange: Exchange,
  { model, bytes, body }: { model: string; bytes: Buffer; body: Body | undefined },
  leeway: Leeway,
  monitor: AgentMonitor,
): Promise<void> {
  const { request, response, target, signal } = exchange;
  const relay = new GenerationRelay(exchange, bytes, body, monitor);
  const result = await leeway.proxied
    .send(
      {
        account: accountOfCaller(request.headers, target),
        model,
        booking: monitor.booking,
        body,
        bytes: bytes.length,
        patienceMs: patienceOf(request.headers),
        signal,
      },
      relay,
    )
    .finally(() => relay.stopInterimReplies());
  const recorded = monitor.onResult(result);
  // The reply ends only now, so that the client's next request finds what was learned from this one.
  if (result.kind === 'relayed') relay.finish();
  else if (result.kind !== 'stopped') {
    const { rejection } = relay;
    if (rejection && result.kind !== 'dailyCap') writeHead(response, rejection).end(rejection.body);
    else sendError(response, errorFor(result, target.origin));
  }
  await recorded;
}

function errorFor(
  result: Exclude<ProxiedResult, { kind: 'relayed' | 'stopped' }>,
  origin: string,
): ProxyError {
  switch (result.kind) {
    case 'failed':
      return unreachable(origin, result.failure.message);
    case 'cannotFit':
      return { status: 'INVALID_ARGUMENT', message: result.message };
    case 'dailyCap': {
      // Clients retry a 429, which would be the natural status, so this is a 400.
      const remedy = l10n.t(
        'To raise the cap, pass --daily-cap USD, or change leeway.dailyCapUsd in the editor.',
      );
      return { status: 'FAILED_PRECONDITION', message: `${result.message} ${remedy}` };
    }
    case 'mustWait': {
      const seconds = Math.ceil(result.ms / 1000);
      const message = l10n.t(
        'The request must wait longer than your timeout allows. Please retry in {0}s.',
        seconds,
      );
      return { status: 'RESOURCE_EXHAUSTED', message, retryAfterMs: result.ms };
    }
  }
}

/**
 * The attempts of one request. A reply goes straight to the client; an error is held back, since a retry may succeed.
 */
class GenerationRelay implements ProxiedCaller {
  /** The last attempt's error, as it came. */
  rejection?: Pick<Dispatcher.ResponseData, 'statusCode' | 'headers'> & { body: Buffer };
  private hasBrokenOff = false;
  private lastChunk?: Buffer;
  private interimReplies?: NodeJS.Timeout;

  constructor(
    private readonly exchange: Exchange,
    private readonly bytes: Buffer,
    private readonly body: Body | undefined,
    private readonly monitor: AgentMonitor,
  ) {}

  hasRelayed(): boolean {
    return this.exchange.response.headersSent;
  }

  onAttempt: ProxiedCaller['onAttempt'] = (attempt) => {
    // The client's full time for the server's headers starts now.
    if (this.interimReplies) this.exchange.response.writeProcessing();
    this.stopInterimReplies();
    this.monitor.onAttempt(attempt);
  };

  onWait(until: number): void {
    const { request, response } = this.exchange;
    this.monitor.onWait(until);
    if (takesInterimReplies(request.headers))
      this.interimReplies ??= setInterval(() => response.writeProcessing(), INTERIM_REPLY_MS);
  }

  stopInterimReplies(): void {
    clearInterval(this.interimReplies);
    this.interimReplies = undefined;
  }

  async send(contents: Body[] | undefined): Promise<ModelOutcome> {
    const { exchange } = this;
    const bytes = contents ? encodeWithContents(this.body ?? {}, contents) : this.bytes;
    this.rejection = undefined;
    try {
      const reply = await sendUpstream(exchange, bytes);
      return await (reply.statusCode < 300 ? this.relay(reply) : this.hold(reply));
    } catch (error) {
      if (exchange.signal.aborted) return { kind: 'stopped', parts: [] };
      const failure = classifyRejection(undefined, new Headers(), messageOf(error), this.secrets());
      return {
        kind: 'failed',
        parts: [],
        failure: failure.kind === 'endpoint' ? failure : { kind: 'network', message: failure.message },
      };
    }
  }

  /** A reply that broke off must not look whole to the client. */
  finish(): void {
    const { response } = this.exchange;
    if (this.hasBrokenOff) response.destroy();
    else response.end(this.lastChunk);
  }

  private async relay(reply: Dispatcher.ResponseData): Promise<ModelOutcome> {
    const copy = decoderFor(reply.headers).on('error', () => undefined);
    const reading = readReply(copy, this.secrets());
    try {
      this.lastChunk = await relayReply(this.exchange, reply, (chunk) => copy.write(chunk));
    } catch {
      this.hasBrokenOff = true;
    }
    copy.end();
    const outcome = await reading;
    return this.exchange.signal.aborted && outcome.kind === 'failed'
      ? { ...outcome, kind: 'stopped' }
      : outcome;
  }

  private async hold({ statusCode, headers, body: stream }: Dispatcher.ResponseData): Promise<ModelOutcome> {
    const body = await buffer(stream);
    this.rejection = { statusCode, headers, body };
    const message = await text(decoderFor(headers).end(body)).catch(() => '');
    const hint = new Headers({ 'retry-after': String(headers['retry-after'] ?? '') });
    return {
      kind: 'failed',
      parts: [],
      failure: classifyRejection(statusCode, hint, message, this.secrets()),
    };
  }

  private secrets(): string[] {
    const { request, target } = this.exchange;
    const key = apiKeyOf(request.headers, target);
    const { authorization = '' } = request.headers;
    return [...(key ? [key, encodeURIComponent(key)] : []), ...secretsIn(new Headers({ authorization }))];
  }
}
