import type { IncomingHttpHeaders } from 'node:http';
import { PassThrough, type Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import type { Failure, ModelOutcome } from '../core/common';
import { isChunk, isError, readEventStream } from '../gemini/event-stream';
import { classifyRejection } from '../gemini/http-call';
import { ReplyBuilder } from '../gemini/reply';

/** Undoes the compression that the client asked the server for, on Leeway's copy of a reply. */
export function decoderFor(headers: IncomingHttpHeaders): Transform {
  const encoding = headers['content-encoding'];
  if (encoding === 'br') return createBrotliDecompress();
  return encoding === 'gzip' || encoding === 'deflate' ? createUnzip() : new PassThrough();
}

/** Reads a copy of a reply for its usage and its outcome. Whatever cannot be parsed is ignored. */
export async function readReply(copy: AsyncIterable<Uint8Array>, secrets: string[]): Promise<ModelOutcome> {
  const reply = new ReplyBuilder();
  let failure: Failure | undefined;
  try {
    for await (const item of readEventStream(copy)) {
      const value = 'json' in item ? item.json : item.damaged;
      if (isError(value))
        failure = classifyRejection(
          undefined,
          new Headers(),
          typeof value === 'string' ? value : JSON.stringify(value),
          secrets,
        );
      else if (typeof value !== 'string' && isChunk(value)) addLeniently(reply, value);
    }
  } catch {
    // The usage that came before the fault still counts.
  }
  if (failure) return { ...reply.reply(), kind: 'failed', failure, hadBegun: true };
  // A reply that only runs code or draws holds nothing that the chat would call an answer.
  return reply.isFinished && reply.outcome().kind === 'failed' && !reply.hasAnswer && reply.reply().usage
    ? { ...reply.reply(), kind: 'complete' }
    : reply.outcome();
}

function addLeniently(reply: ReplyBuilder, chunk: object): void {
  try {
    reply.add(chunk);
  } catch {
    reply.add({ ...chunk, candidates: undefined });
  }
}
