import type { GenerateContentResponse, Part as SdkPart } from '@google/genai';
import type { ModelOutcome, Reply } from '../core/ports';
import type { Failure, Part } from '../core/types';
import { partSchema } from '../core/types/content-schemas';
import { phrase } from '../core/util';
import { findLoop } from './repetition';
import { ownMessage } from './failure-error';
import { countsIn, usageOf, type Counts } from './usage';

/** The model went wrong, and asking again may well work. Any reason that is not named here is a filter's. */
const MODEL_ERRORS = /^(?:OTHER|MALFORMED_\w+|UNEXPECTED_TOOL_CALL|TOO_MANY_TOOL_CALLS)$/;

/** Looking for a loop reads the text, so it is done once in this many characters. */
const LOOP_CHECK_INTERVAL = 1000;

/** Gathers the chunks of a stream into one reply. */
export class ReplyBuilder {
  /** Whether anything but thinking has come. */
  hasAnswer = false;
  /** What was cut from the end of a reply that fell into a loop. */
  repeats?: string;
  private readonly parts: Part[] = [];
  private readonly counts: Counts = {};
  private modelVersion?: string;
  private responseId?: string;
  private finishReason?: string;
  private blockReason?: string;
  private wentOnAfterFinish = false;
  private lostText = false;
  private unchecked = 0;

  /** A stream that is cut between events also ends quietly, so a whole reply must have a reason too. */
  get isFinished(): boolean {
    return (this.finishReason ?? this.blockReason) !== undefined;
  }

  /** Some gateways put `STOP` on earlier chunks. From those, only a clean end shows that nothing is missing. */
  get survivesBreak(): boolean {
    return this.isFinished && !this.wentOnAfterFinish;
  }

  get isEmpty(): boolean {
    return this.parts.length === 0 && !this.isFinished;
  }

  /** Gives the parts that are new. */
  add({
    candidates,
    usageMetadata,
    promptFeedback,
    modelVersion,
    responseId,
  }: Partial<GenerateContentResponse>): Part[] {
    const candidate = candidates?.[0];
    const parts = (candidate?.content?.parts ?? []).map(readPart).filter(holdsSomething);
    this.wentOnAfterFinish ||= this.isFinished && parts.some((part) => part.text);
    Object.assign(this.counts, countsIn(usageMetadata));
    if (typeof modelVersion === 'string') this.modelVersion = modelVersion.replace(/^models\//, '');
    if (typeof responseId === 'string') this.responseId = responseId;
    // Any other reason outranks STOP, whichever came first.
    if ((this.finishReason ?? 'STOP') === 'STOP')
      this.finishReason = specified(candidate?.finishReason) ?? this.finishReason;
    this.blockReason ??= specified(promptFeedback?.blockReason);
    for (const part of parts) this.append(part);
    this.cutLoop();
    return parts;
  }

  /** Takes note of an event that could not be read. After the finish reason, one with only usage does no harm. */
  noteDamage(event: string): void {
    this.lostText ||= event.includes('"candidates"');
  }

  reply(): Reply {
    const { parts, modelVersion, responseId, repeats } = this;
    const usage = usageOf(this.counts, this.hasAnswer);
    return {
      parts,
      ...(usage && { usage }),
      ...(modelVersion && { modelVersion }),
      ...(responseId && { responseId }),
      ...(repeats && { repeats }),
    };
  }

  failed(failure: Failure): ModelOutcome {
    return { ...this.reply(), kind: 'failed', failure };
  }

  /** The outcome of a stream that has ended with no error. */
  outcome(): ModelOutcome {
    const { finishReason: reason, blockReason } = this;
    if (this.repeats) return { ...this.reply(), kind: 'truncated' };
    if (this.lostText)
      return this.failed({
        kind: 'stream',
        how: 'cut',
        ...ownMessage(phrase('A piece of the reply was damaged.')),
      });
    if (blockReason)
      return this.failed({ kind: 'blocked', what: 'prompt', reason: blockReason, message: '' });
    if (reason === 'MAX_TOKENS' || reason === 'CONTINUATION') return { ...this.reply(), kind: 'truncated' };
    if (reason === 'STOP' && this.hasAnswer) return { ...this.reply(), kind: 'complete' };
    const how = this.hasAnswer ? 'cut' : 'empty';
    if (!reason)
      return this.failed({
        kind: 'stream',
        how,
        ...ownMessage(phrase('The stream ended before the reply did.')),
      });
    if (reason === 'STOP')
      return this.failed({ kind: 'stream', how, ...ownMessage(phrase('The reply held no answer.')) });
    const said = ownMessage(phrase('The reply ended with {0}.', reason));
    if (MODEL_ERRORS.test(reason)) return this.failed({ kind: 'stream', how, ...said });
    if (reason === 'MISSING_THOUGHT_SIGNATURE') return this.failed({ kind: 'badHistory', ...said });
    if (reason === 'PUP_LIMITED_DISABLED') return this.failed({ kind: 'permission', ...said });
    return this.failed({ kind: 'blocked', what: 'reply', reason, message: '' });
  }

  private append(part: Part): void {
    this.hasAnswer ||= !part.thought && Boolean(part.text?.trim() || part.functionCall || part.inlineData);
    const last = this.parts.at(-1);
    const joins =
      last?.text !== undefined &&
      part.text !== undefined &&
      !last.thought === !part.thought &&
      !(last.thoughtSignature && part.thoughtSignature);
    if (joins) Object.assign(last, part, { text: `${last.text}${part.text}` });
    else this.parts.push({ ...part });
    this.unchecked += part.text?.length ?? 0;
  }

  private cutLoop(): void {
    const last = this.parts.at(-1);
    if (this.unchecked < LOOP_CHECK_INTERVAL || !last?.text) return;
    this.unchecked = 0;
    const end = findLoop(last.text);
    if (end === undefined) return;
    this.repeats = last.text.slice(end);
    last.text = last.text.slice(0, end);
  }
}

/** A call with no name continues the one before it, in a mode that Leeway never asks for. */
function readPart({ functionCall, ...rest }: SdkPart): Part {
  return partSchema.parse(
    withoutNulls({ ...rest, ...(functionCall?.name && { functionCall: withoutNulls(functionCall) }) }),
  );
}

/** In the JSON form of a protocol buffer, null means that a field is not set. */
function withoutNulls(fields: object): object {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
}

function specified(reason: string | undefined): string | undefined {
  return reason && !reason.endsWith('UNSPECIFIED') ? reason : undefined;
}

function holdsSomething({ text, thoughtSignature, functionCall, inlineData }: Part): boolean {
  return Boolean(text || thoughtSignature || functionCall || inlineData);
}
