import type {
  GenerateContentResponse,
  GenerateContentResponseUsageMetadata,
  Part as SdkPart,
} from '@google/genai';
import * as l10n from '@vscode/l10n';
import type { ModelOutcome, Reply } from '../core/ports';
import type { Failure, Part, Usage } from '../core/types';
import { partSchema } from '../core/types/content-schemas';

/** The model went wrong, and asking again may well work. Any reason that is not named here is a filter's. */
const MISHAPS = /^(?:OTHER|MALFORMED_\w+|UNEXPECTED_TOOL_CALL|TOO_MANY_TOOL_CALLS)$/;

/** Gathers the chunks of a stream into one reply. */
export class ReplyBuilder {
  /** Whether anything but thinking has come. */
  hasAnswer = false;
  private readonly parts: Part[] = [];
  private readonly metadata: GenerateContentResponseUsageMetadata = {};
  private finishReason?: string;
  private blockReason?: string;

  /** Only a reason proves that the reply is over: a stream that is cut between events also ends quietly. */
  get isFinished(): boolean {
    return (this.finishReason ?? this.blockReason) !== undefined;
  }

  /** Gives the parts that are new. */
  add({ candidates, usageMetadata, promptFeedback }: GenerateContentResponse): Part[] {
    const candidate = candidates?.[0];
    Object.assign(this.metadata, usageMetadata);
    this.finishReason ??= specified(candidate?.finishReason);
    this.blockReason ??= specified(promptFeedback?.blockReason);
    const parts = (candidate?.content?.parts ?? []).map(readPart).filter(holdsSomething);
    for (const part of parts) this.append(part);
    return parts;
  }

  reply(): Reply {
    const usage = usageOf(this.metadata, this.hasAnswer);
    return { parts: this.parts, ...(usage && { usage }) };
  }

  failed(failure: Failure): ModelOutcome {
    return { ...this.reply(), kind: 'failed', failure };
  }

  /** The outcome of a stream that has ended with no error. */
  outcome(): ModelOutcome {
    const { finishReason: reason, blockReason } = this;
    if (blockReason)
      return this.failed({ kind: 'blocked', what: 'prompt', reason: blockReason, message: '' });
    if (reason === 'MAX_TOKENS' || reason === 'CONTINUATION') return { ...this.reply(), kind: 'truncated' };
    if (reason === 'STOP' && this.hasAnswer) return { ...this.reply(), kind: 'complete' };
    const how = this.hasAnswer ? 'cut' : 'empty';
    if (!reason)
      return this.failed({ kind: 'stream', how, message: l10n.t('The stream ended before the reply did.') });
    if (reason === 'STOP')
      return this.failed({ kind: 'stream', how, message: l10n.t('The reply held no answer.') });
    const message = l10n.t('The reply ended with {0}.', reason);
    if (MISHAPS.test(reason)) return this.failed({ kind: 'stream', how, message });
    if (reason === 'MISSING_THOUGHT_SIGNATURE') return this.failed({ kind: 'badHistory', message });
    if (reason === 'PUP_LIMITED_DISABLED') return this.failed({ kind: 'permission', message });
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
  }
}

function readPart({ functionCall, ...rest }: SdkPart): Part {
  return partSchema.parse(
    withoutNulls({ ...rest, ...(functionCall && { functionCall: withoutNulls(functionCall) }) }),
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

/** Figures that leave out the prompt or the answer would make the context look smaller than it is. */
function usageOf(metadata: GenerateContentResponseUsageMetadata, hasAnswer: boolean): Usage | undefined {
  const count = (value: number | undefined) => (Number.isSafeInteger(value) ? Math.max(0, value!) : 0);
  const input = count(metadata.promptTokenCount);
  const thinking = count(metadata.thoughtsTokenCount);
  const rest = count(metadata.totalTokenCount) - input - thinking - count(metadata.toolUsePromptTokenCount);
  const output = count(metadata.candidatesTokenCount) || count(rest);
  if (input === 0 || (hasAnswer && output === 0)) return undefined;
  return { input, cached: Math.min(input, count(metadata.cachedContentTokenCount)), output, thinking };
}
