import type { GoogleGenAI } from '@google/genai';
import type { ModelOutcome, ModelRequest } from '../core/ports';
import type { Failure, Part } from '../core/types';
import { phrase } from '../core/util';
import { isChunk, isError, readEventStream } from './event-stream';
import { FailureError, isFailureError, ownMessage } from './failure-error';
import type { HttpCall } from './http-call';
import { ReplyBuilder } from './reply';
import { parametersOf } from './request';
import { Watchdog } from './watchdog';

export interface Endpoint {
  client: GoogleGenAI;
  usesKey: boolean;
}

interface Options {
  http: HttpCall;
  onPart: (part: Part) => void;
  signal: AbortSignal;
  stallMs: number;
}

/** Thinking, and writing a tool call, may be silent for minutes. By default this stays under Node's own five. */
const THINKING_STALLS = 4;

/** The server reads the whole prompt before it answers, so each of these adds one stall to the wait for headers. */
const CHARACTERS_PER_STALL = 2_000_000;

const MODEL_ID = /^[\w@-]+(?:[./][\w@-]+)*$/;

export async function generate(
  open: () => Promise<Endpoint>,
  request: ModelRequest,
  { http, onPart, signal, stallMs }: Options,
): Promise<ModelOutcome> {
  const reply = new ReplyBuilder();
  const thinkingMs = stallMs * THINKING_STALLS;
  const headersMs = Math.min(thinkingMs, stallMs * stallsBeforeHeaders(request));
  const watchdog = new Watchdog(signal, headersMs);
  let signsIn = false;
  let response: Response | undefined;
  let failure: Failure | undefined;

  async function read(body: AsyncIterable<Uint8Array>): Promise<void> {
    let isOtherFormat = false;
    for await (const item of readEventStream(body)) {
      if (watchdog.endedBy) return;
      const value = 'json' in item ? item.json : item.damaged;
      if (isError(value)) throw new FailureError(http.classify(value));
      if (typeof value === 'string') reply.noteDamage(value);
      else if (!isChunk(value)) isOtherFormat = true;
      else {
        for (const part of reply.add(value)) onPart(part);
        if (reply.repeats) return;
        const isWriting = reply.isFinished || (reply.hasAnswer && !request.tools?.length);
        watchdog.allow(isWriting ? stallMs : thinkingMs);
      }
    }
    if (isOtherFormat && reply.isEmpty && !response?.headers.get('content-type')?.includes('event-stream'))
      failure = http.wrongAddress(phrase("The endpoint's answer is not in the Gemini API's format."));
  }

  try {
    await watchdog.guard(async () => {
      const { client, usesKey } = await open();
      if (!MODEL_ID.test(request.model))
        throw new FailureError({
          kind: 'modelNotFound',
          ...ownMessage(phrase('That is not a valid model id.')),
        });
      signsIn = !usesKey;
      const { config, ...parameters } = parametersOf(request);
      response = await http.intercept((fetch) =>
        client.models.generateContentStream({
          ...parameters,
          config: { ...config, abortSignal: watchdog.signal, httpOptions: { fetch } },
        }),
      );
      watchdog.allow(thinkingMs);
      if (response.body) await read(response.body);
    });
  } catch (error) {
    const cause = http.classify(error);
    if (isFailureError(error)) failure = cause;
    else if (!response) failure = signsIn ? signInFailure(cause) : cause;
    else if (!reply.survivesBreak) failure = { kind: 'stream', how: 'cut', message: cause.message };
  }

  if (watchdog.endedBy === 'cancelled') return { ...reply.reply(), kind: 'stopped' };
  if (watchdog.endedBy === 'stalled' && !reply.isFinished) {
    const message = response
      ? phrase('The server sent nothing more.')
      : phrase('The server sent nothing for {0} seconds.', Math.round(headersMs / 1000));
    return reply.failed({ kind: 'stream', how: 'stalled', ...ownMessage(message) });
  }
  if (!failure) return reply.outcome();
  const hadBegun = response && ['server', 'overloaded', 'other'].includes(failure.kind);
  return hadBegun ? { ...reply.reply(), kind: 'failed', failure, hadBegun } : reply.failed(failure);
}

/** Headers come with the first chunk. That is a summary of the thinking, unless none was asked for. */
function stallsBeforeHeaders({ contents, thinking }: ModelRequest): number {
  const parts = contents.flatMap((content) => content.parts);
  const characters = parts.reduce(
    (total, part) => total + (part.text ?? part.inlineData?.data ?? '').length,
    0,
  );
  return (thinking === undefined || thinking === 'xhigh' ? 2 : 1) + characters / CHARACTERS_PER_STALL;
}

/** Whatever goes wrong before the request leaves is a fault of the sign-in, unless the network is the cause. */
function signInFailure(failure: Failure): Failure {
  const isNetwork = ['network', 'endpoint', 'server', 'overloaded'].includes(failure.kind);
  return isNetwork ? failure : { kind: 'auth', message: failure.message };
}
