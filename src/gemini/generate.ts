import type { GoogleGenAI } from '@google/genai';
import * as l10n from '@vscode/l10n';
import type { ModelOutcome, ModelRequest } from '../core/ports';
import type { Failure, Part } from '../core/types';
import { Refusal } from './refusal';
import { ReplyBuilder } from './reply';
import { parametersOf } from './request';
import { Watchdog } from './watchdog';
import { Wire } from './wire';

export interface Endpoint {
  client: GoogleGenAI;
  usesKey: boolean;
}

/** Thinking, and writing a tool call, may be silent for minutes. By default this stays under Node's own five. */
const THINKING_PATIENCE = 4;

/** After the finish reason only usage can still come, and it does so at once. */
const CLOSING_MS = 2000;

const MODEL_ID = /^[\w@-]+(?:[./][\w@-]+)*$/;

export async function generate(
  open: () => Promise<Endpoint>,
  request: ModelRequest,
  { onPart, signal, stallMs }: { onPart: (part: Part) => void; signal: AbortSignal; stallMs: number },
): Promise<ModelOutcome> {
  const builder = new ReplyBuilder();
  const wire = new Wire();
  const thinkingMs = stallMs * THINKING_PATIENCE;
  const watchdog = new Watchdog(signal, thinkingMs);
  let signsIn = false;
  let thrown: Failure | undefined;
  try {
    await watchdog.guard(async () => {
      const { client, usesKey } = await open();
      if (!MODEL_ID.test(request.model))
        throw new Refusal({ kind: 'modelNotFound', message: l10n.t('That is not a valid model id.') });
      signsIn = !usesKey;
      const { config, ...parameters } = parametersOf(request);
      const stream = await client.models.generateContentStream({
        ...parameters,
        config: { ...config, abortSignal: watchdog.signal, httpOptions: { fetch: wire.fetch } },
      });
      for await (const chunk of stream) {
        if (watchdog.verdict) return;
        for (const part of builder.add(chunk)) onPart(part);
        const isWriting = builder.hasAnswer && !request.tools?.length;
        watchdog.allow(builder.isFinished ? Math.min(stallMs, CLOSING_MS) : isWriting ? stallMs : thinkingMs);
      }
    });
  } catch (error) {
    thrown = error instanceof Refusal ? error.failure : explain(wire.classify(error), wire.stage, signsIn);
  }

  if (watchdog.verdict === 'cancelled') return { ...builder.reply(), kind: 'stopped' };
  const inStream = wire.streamError();
  if (inStream) return builder.failed(inStream);
  if (builder.isFinished) return builder.outcome();
  if (watchdog.verdict === 'stalled')
    return builder.failed({
      kind: 'stream',
      how: 'stalled',
      message: l10n.t('The server sent nothing more.'),
    });
  return thrown ? builder.failed(thrown) : builder.outcome();
}

/** Where an error arose says more than its words do. */
function explain(failure: Failure, stage: Wire['stage'], signsIn: boolean): Failure {
  const { message } = failure;
  if (stage === 'streaming') return { kind: 'stream', how: 'cut', message };
  if (stage === 'sent') return { kind: 'network', message };
  const mayPass = ['network', 'server', 'overloaded'].includes(failure.kind);
  return signsIn && !mayPass ? { kind: 'auth', message } : failure;
}
