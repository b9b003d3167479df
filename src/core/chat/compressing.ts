import * as l10n from '@vscode/l10n';
import {
  finishCompression,
  planCompression,
  type Compression,
  type SummaryResult,
} from '../context/compression';
import { automaticGoal, defaultTarget, isTemporary } from '../context/compression-trigger';
import type { ContextState } from '../context/context-state';
import { countContext } from '../context/count-context';
import type { PlanSources } from '../context/planner';
import type { Recall } from '../context/recall';
import type { RequestSegment } from '../context/segments';
import { messagesIn, stepsOf, type Step } from '../context/steps';
import { plainTextOf } from '../context/token-counter';
import { userLinesOf, withUserText } from '../context/user-text';
import type { Summaries } from '../jobs/summaries';
import type { History } from '../transcript/history';
import { labelOf } from '../transcript/title';
import type { Transcript } from '../transcript/transcript';
import {
  toLocalTokens,
  toServerTokens,
  type CompressionPreview,
  type CompressOptions,
  type Entry,
  type Message,
  type PreviewGroup,
} from '../types';
import type { Allowance } from '../usage/allowance';
import type { UsageLedger } from '../usage/usage-ledger';
import { LeewayError, tokensOf, translate, untilAborted } from '../util';
import { newId } from '../util/hash';
import type { ChatEvents } from './chat-events';
import type { ChatPlanner } from './chat-planner';

const SAMPLES = 3;
/** The room for a summary that is made again, from the size of the one that it replaces. */
const REDONE_SUMMARY = { growth: 1.25, least: 1000 };
const FAVOURED_SHARE = 0.25;

/** Previews, stores, edits and undoes the compressions of one chat. */
export class ChatCompressions {
  private readonly previews = new WeakMap<CompressionPreview, { compression: Compression; after?: Entry }>();

  constructor(
    private readonly chat: string,
    private readonly transcript: Transcript,
    private readonly events: ChatEvents,
    private readonly planner: ChatPlanner,
    private readonly sources: PlanSources & { recall: Recall; summaries: Summaries },
    private readonly startAllowance: () => Allowance,
    private readonly ledger: UsageLedger,
  ) {}

  /** Works out a compression that the user asked for, summary included. Undefined if it would gain nothing. */
  async preview(options: CompressOptions, signal: AbortSignal): Promise<CompressionPreview | undefined> {
    const { planner } = this;
    const { summaries, recall, counter, clock } = this.sources;
    const started = clock.now();
    const inspect = async () =>
      planner.inspect(await planner.readInput(await planner.withDraft(), () => false, signal));
    const state = await untilAborted(inspect(), signal);
    const { history, settings, limits, room, steps } = state;
    const asked =
      options.targetTokens === undefined ? defaultTarget(state) : toLocalTokens(options.targetTokens, limits);
    if (!(asked > 0)) throw new LeewayError(l10n.t('The target size must be a positive number of tokens.'));
    const targetTokens = Math.floor(Math.min(asked, room.fitted));
    const focus = options.focus?.trim() ? await planner.privacy.maskText(options.focus.trim()) : undefined;
    const finding =
      focus && recall.find(history, steps.question.end, [], focus, targetTokens * FAVOURED_SHARE);
    const favoured = finding ? new Set((await untilAborted(finding, signal)).ids) : undefined;
    const strategy = options.strategy ?? settings.compression.strategy;
    const planned = planCompression(state, { strategy, depth: 'deep', targetTokens, focus, favoured });
    if (planned.stable >= state.stable) return undefined;

    const allowance = this.startAllowance();
    if (planned.need) await summaries.approve(planned.need, allowance, signal);
    const summarised = planned.need ? await summaries.obtain(planned.need, allowance, signal, Infinity) : {};
    const compression = await finishCompression(planned, summarised, clock.now() - started, counter);
    if (!compression || compression.state.stable >= state.stable) return undefined;
    const preview = previewOf(compression, state);
    this.previews.set(preview, { compression, after: this.lastChange });
    return preview;
  }

  async apply(preview: CompressionPreview): Promise<void> {
    const previewed = this.previews.get(preview);
    this.previews.delete(preview);
    if (!previewed || previewed.after !== this.lastChange)
      throw new LeewayError(
        l10n.t('The chat has changed since this preview. Preview the compression again.'),
      );
    await this.store(previewed.compression, false);
  }

  async store({ selection, report }: Compression, automatic: boolean): Promise<void> {
    const checkpoint = newId();
    await this.transcript.append([{ kind: 'checkpoint', id: checkpoint, automatic, selection, report }]);
    await this.ledger.record({ kind: 'compression', chat: this.chat, checkpoint, automatic, report });
    this.events.emit({ kind: 'compressed', report });
  }

  /** Sends again what was sent before the last compression. Later turns stay. */
  undo(): Promise<boolean> {
    return this.undoOrRedo('undo', this.transcript.history.checkpoints.at(-1)?.id);
  }

  redo(): Promise<boolean> {
    return this.undoOrRedo('redo', this.transcript.history.redoable.at(-1)?.id);
  }

  private async undoOrRedo(kind: 'undo' | 'redo', checkpoint: string | undefined): Promise<boolean> {
    if (!checkpoint) return false;
    await this.transcript.append([{ kind, checkpoint }]);
    await this.ledger.record({ kind, chat: this.chat, checkpoint });
    return true;
  }

  async editSummary(checkpoint: string, edited: string): Promise<void> {
    const active = this.transcript.history.checkpoints.at(-1);
    if (active?.id !== checkpoint)
      throw new LeewayError(l10n.t('Only the summary of the latest compression can be edited.'));
    const text = edited.trim();
    const { tokens } = await this.sources.counter.sizeOf([{ text }]);
    const { through } = active.selection.summary ?? active.selection;
    const own = userLinesOf(text, active.selection.summary);
    const userText = own ? { text: own, tokens: await this.sources.counter.count(own) } : undefined;
    await this.transcript.append([
      {
        kind: 'revision',
        checkpoint,
        summary: { ...active.selection.summary, text, tokens, through, userText },
      },
    ]);
  }

  /** Has a summary made again that the privacy filter withdrew. Until there is a new one, requests go without. */
  async redoSummary(history: History, allowance: Allowance, signal: AbortSignal): Promise<SummaryResult> {
    const withdrawn = history.withheld?.summary;
    const checkpoint = history.checkpoints.at(-1);
    if (!withdrawn || !checkpoint) return {};
    const covered = history.positions.indexOf(withdrawn.through);
    const steps = stepsOf(history).earlier.filter(({ end }) => end <= covered);
    const through = steps.at(-1)?.end;
    if (through === undefined) return {};
    const { summaries, counter } = this.sources;
    const room = Math.max(REDONE_SUMMARY.least, Math.ceil(withdrawn.tokens * REDONE_SUMMARY.growth));
    const result = await summaries.obtain(
      { history, steps, through, room, method: 'chunked' },
      allowance,
      signal,
    );
    if (!result.summary || result.problem) return result;
    const { userText } = checkpoint.selection.summary ?? {};
    const summary = userText
      ? await withUserText(result.summary, userText, history.messages[0]!.id, counter)
      : result.summary;
    await this.transcript.append([{ kind: 'revision', checkpoint: checkpoint.id, summary }]);
    return result;
  }

  /** From the warning level on, has the summary made that the next compression will want. */
  async prepareSummary(state: ContextState): Promise<void> {
    const { level } = countContext(state);
    if ((level !== 'warning' && level !== 'critical') || isTemporary(state)) return;
    const { need } = planCompression(state, automaticGoal(state));
    if (need) await this.sources.summaries.prepare(need, this.startAllowance());
  }

  private get lastChange(): Entry | undefined {
    return this.transcript.lineage.findLast(({ kind }) => kind !== 'notice');
  }
}

function previewOf(
  { state, selection, report, dropped, moved, summaryProblem }: Compression,
  before: ContextState,
): CompressionPreview {
  const { summary } = selection;
  const covered = state.history.positions.indexOf(summary?.through);
  const groupOf = (messages: Message[], tokens: number): PreviewGroup => ({
    messages: messages.length,
    tokens: toServerTokens(tokens, state.limits),
    samples: samplesOf(messages),
  });
  const groupOfSteps = (steps: Step[]) => {
    // A message that was shortened before frees only what it took in the request.
    const messages = new Set<Message | undefined>(messagesIn(steps));
    return groupOf(
      messagesIn(steps),
      tokensOf(before.segments.filter(({ message }) => messages.has(message))),
    );
  };
  const groupOfSegments = (some: RequestSegment[]) =>
    groupOf(
      some.flatMap(({ message }) => message ?? []),
      tokensOf(some.filter(({ message }) => message)),
    );
  const { segments } = state;
  // What an earlier compression took out is no part of this one.
  const shown = new Set(before.segments.map(({ message }) => message));
  const leaving = dropped.filter(({ message }) => shown.has(message));
  return {
    report,
    kept: groupOfSegments(segments.filter(({ abridged }) => !abridged)),
    shortened: groupOfSegments(segments.filter(({ abridged }) => abridged)),
    summarised: groupOfSteps(leaving.filter(({ end }) => end <= covered)),
    dropped: groupOfSteps(leaving.filter(({ end }) => end > covered)),
    summary: summary && { text: summary.text, tokens: toServerTokens(summary.tokens, state.limits) },
    summaryProblem: summaryProblem && translate(summaryProblem),
    focused: moved,
  };
}

function samplesOf(messages: Message[]): string[] {
  const openings = (some: Message[]) => some.map((message) => labelOf(plainTextOf(message)));
  if (messages.length <= 2 * SAMPLES) return openings(messages);
  return [...openings(messages.slice(0, SAMPLES)), '…', ...openings(messages.slice(-SAMPLES))];
}
