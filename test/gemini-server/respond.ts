import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Part } from '../../src/core/types/content';
import { ERRORS } from './errors';
import type { Answer } from './replies';
import type { Fault, HttpError, RecordedRequest, StreamFault } from './types';

const STREAM_FAULTS = new Set(['cut', 'reset', 'torn', 'stall', 'empty', 'error', 'bareError', 'noUsage']);

export function streamFaultOf(fault: Fault | undefined): StreamFault | undefined {
  if (typeof fault === 'object') return 'stream' in fault ? fault : undefined;
  return fault && STREAM_FAULTS.has(fault) ? { stream: fault as StreamFault['stream'] } : undefined;
}

/** One request and the ways to answer it. Each of them notes the outcome in the record. */
export class Exchange {
  constructor(
    readonly request: RecordedRequest,
    private readonly response: ServerResponse,
    private readonly streamed: boolean,
  ) {}

  send({ status, body, headers }: HttpError): void {
    const isText = typeof body === 'string';
    this.request.status = status;
    if (status >= 400)
      this.request.error = isText
        ? body
        : (body as { error?: { message?: string } } | undefined)?.error?.message;
    this.response.writeHead(status, {
      'content-type': isText ? 'text/plain' : 'application/json',
      ...headers,
    });
    this.response.end(isText ? body : JSON.stringify(body));
  }

  ok(body: object): void {
    this.send({ status: 200, body });
  }

  disconnect(): void {
    this.response.destroy();
  }

  /** The pause keeps the writes in separate reads. */
  async raw(writes: (string | number)[]): Promise<void> {
    this.openStream();
    for (const text of writes) {
      if (typeof text === 'string') await this.write(text);
      await sleep(typeof text === 'number' ? text : 10);
    }
    this.response.end();
  }

  async blockPrompt(): Promise<void> {
    const { tokens } = this.request;
    const body = {
      promptFeedback: { blockReason: 'PROHIBITED_CONTENT' },
      usageMetadata: { promptTokenCount: tokens, totalTokenCount: tokens },
    };
    return this.streamed ? this.raw([event(body)]) : this.ok(body);
  }

  async answer(answer: Answer, delayMs: number, fault?: StreamFault): Promise<void> {
    const usage = fault?.stream === 'noUsage' ? undefined : answer.usage;
    const chunk = (parts: Part[], finishReason?: string) => ({
      candidates: [{ content: { role: 'model', parts }, finishReason, index: 0 }],
      usageMetadata: finishReason ? usage : usage && { promptTokenCount: usage.promptTokenCount },
      modelVersion: this.request.modelVersion,
    });
    this.request.usage = usage;
    if (!this.streamed) return this.ok(chunk([...answer.thoughts, ...whole(answer)], answer.finishReason));

    this.openStream();
    if (fault?.stream === 'empty') return void this.response.end();
    const breaks = fault !== undefined && fault.stream !== 'noUsage';
    const parts = [...answer.thoughts, ...answer.pieces.slice(0, breaks ? (fault.after ?? 2) : undefined)];
    for (const part of parts) {
      if (this.response.destroyed) return;
      await this.write(event(chunk([part])));
      if (delayMs > 0) await sleep(delayMs, undefined, { ref: false });
    }
    if (breaks) return this.breakOff(fault);
    this.response.end(event(chunk([answer.last], answer.finishReason)));
  }

  private async breakOff({ stream, error = 'overloaded' }: StreamFault): Promise<void> {
    if (stream === 'stall') return;
    if (stream === 'reset') {
      // A client drops what it has not read when the socket closes.
      await sleep(50);
      return this.disconnect();
    }
    const { body } = ERRORS[error](this.request);
    if (stream === 'error') await this.write(event(body));
    if (stream === 'bareError') await this.write(`${JSON.stringify(body, null, 2)}\n`);
    if (stream === 'torn') await this.write('data: {"candidates": [{"content": {"parts": [{"te');
    this.response.end();
  }

  private openStream(): void {
    this.request.status = 200;
    this.response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  }

  private write(text: string): Promise<unknown> {
    return new Promise((resolve) => this.response.write(text, resolve));
  }
}

function event(data: unknown): string {
  return `data: ${JSON.stringify(data)}\r\n\r\n`;
}

function whole({ pieces, last }: Answer): Part[] {
  const text = pieces.map((part) => part.text ?? '').join('');
  const calls = pieces.filter((part) => part.functionCall);
  return [...(text || calls.length === 0 ? [{ ...last, text }] : []), ...calls];
}
