import * as l10n from '@vscode/l10n';
import type { SummaryNeed, SummaryResult } from '../context/compression';
import { messagesIn, type Step } from '../context/steps';
import { STRATEGY } from '../context/strategies';
import type { PrivacyFilter } from '../privacy/privacy-filter';
import { billableSizeOf, NO_PROGRESS, type ProgressReporter } from '../request/call';
import { describeUnavailable } from '../request/messages';
import type { Sender } from '../request/send-attempt';
import { hasResults, withheldThrough, type History } from '../transcript/history';
import { unstored, type Transcript } from '../transcript/transcript';
import type { JobResult, Revision, Summary } from '../types';
import type { Allowance } from '../usage/allowance';
import { SendCost } from '../usage/send-cost';
import { messageOf, phrase, tokensOf, untilAborted, wordingOf, type Wording } from '../util';
import { hashOf } from '../util/hash';
import { JobRunner, type JobSources } from './job-runner';
import { chunkRoomOf, writeSummary } from './write-summary';

/** What one summary may take of a free quota whose size is not known yet. */
const FREE_REQUESTS = 4;
const USUAL_SUMMARY_TOKENS = 1500;
/** The longest that a send waits for a summary. */
const LONGEST_WAIT_MS = 10_000;

/** Decides when one chat's summaries are made, reuses those that exist, and never lets a send depend on one. */
export class Summaries {
  private running?: { done: Promise<SummaryResult>; abort: AbortController };
  /** The summaries that failed in the background. `prepare` does not retry them. */
  private readonly abandoned = new Set<string>();
  private readonly transcript: Transcript;
  private closed = false;

  constructor(
    private readonly sources: JobSources,
    private readonly sender: Pick<Sender, 'learned' | 'ledger' | 'billing' | 'clock' | 'log' | 'settings'>,
    private readonly privacy: Pick<PrivacyFilter, 'assertSummaryAllowed'>,
    private readonly show: ProgressReporter['show'],
  ) {
    this.transcript = sources.transcript;
  }

  /** A summary that meets the need with no further request. */
  stored(need: SummaryNeed): Summary | undefined {
    const best = this.furthest(need);
    return best && this.positionOf(best) >= need.through && best.tokens <= need.room ? best : undefined;
  }

  /** The revision, if one is due, that gives the checkpoint in force a summary that was finished too late for it. */
  late(history: History): Revision[] {
    const { checkpoints, messages, positions } = history;
    const checkpoint = checkpoints.at(-1);
    if (!checkpoint?.automatic || !STRATEGY[checkpoint.report.strategy].summary) return [];
    const { through, kept, summary: base } = checkpoint.selection;
    const keptIds = new Set(kept.map(({ id }) => id));
    const end = positions.indexOf(through);
    const lastDropped = messages.findLastIndex(
      (message, position) => position <= end && !keptIds.has(message.id) && !hasResults(message),
    );
    if (lastDropped <= (base ? this.positionOf(base) : -1)) return [];
    const summary = this.stored({
      history,
      steps: [],
      through: lastDropped,
      base,
      room: Infinity,
      method: 'chunked',
    });
    // A summary that the user has edited is not replaced.
    return summary && !base?.userText
      ? [{ kind: 'revision', ...unstored(), checkpoint: checkpoint.id, summary }]
      : [];
  }

  /** What meeting the need would cost. 0 if it is met already, or may not be. */
  async estimate(need: SummaryNeed): Promise<number> {
    if (this.stored(need)) return 0;
    const { requests, tokens } = await this.sizeOf(need);
    if (await this.findObstacle(requests)) return 0;
    const output = Math.min(need.room, USUAL_SUMMARY_TOKENS);
    const each = (await this.sender.billing.pricer())(this.sender.settings().summaryModel, {
      input: tokens / requests,
      output,
    });
    return each * requests;
  }

  /** Asks first if a summary that the user wants could pass a spending limit. */
  async approve(need: SummaryNeed, allowance: Allowance, signal: AbortSignal): Promise<void> {
    const usualUsd = await this.estimate(need);
    const limits = await this.sources.catalogue.limits(this.sender.settings().summaryModel);
    if (usualUsd > 0) await allowance.approve(billableSizeOf(0, limits), { usualUsd }, signal);
  }

  /** Waits at most `waitMs`. A summary that takes longer is still finished and stored, unless the signal aborts. */
  async obtain(
    need: SummaryNeed,
    allowance: Allowance,
    signal: AbortSignal,
    waitMs = LONGEST_WAIT_MS,
  ): Promise<SummaryResult> {
    signal.throwIfAborted();
    this.show({ kind: 'working', label: l10n.t('Summarising older messages') });
    const ready = this.stored(need);
    if (ready) return this.withCost(ready);
    const waiting = new AbortController();
    const cutoff = AbortSignal.any([signal, waiting.signal]);
    const timeout = Number.isFinite(waitMs)
      ? this.sender.clock.sleep(waitMs, cutoff)
      : untilAborted(new Promise(() => undefined), cutoff);
    const late = timeout.then(
      () => ({ summary: this.furthest(need), problem: phrase('The summary was not ready in time.') }),
      () => ({}),
    );
    const made = (async () => {
      while (this.running) await this.running.done;
      if (cutoff.aborted) return {};
      const summary = this.stored(need);
      return summary ? this.withCost(summary) : this.start(need, allowance);
    })();
    const result = await Promise.race([made, late]);
    waiting.abort();
    if (signal.aborted) this.running?.abort.abort();
    signal.throwIfAborted();
    return result;
  }

  /** Starts on a summary that a coming compression will need, once, and only if that needs no confirmation. */
  async prepare(need: SummaryNeed, allowance: Allowance): Promise<void> {
    const attempt = `${this.seriesOf(need)}:${need.base?.through}`;
    if (this.running || this.abandoned.has(attempt) || this.furthest(need) !== need.base) return;
    const isAffordable = (await this.estimate(need)) <= (await allowance.leftUsd());
    if (this.closed || this.running || this.stored(need) || !isAffordable) return;
    if ((await this.start(need, allowance)).problem) this.abandoned.add(attempt);
  }

  async close(): Promise<void> {
    this.closed = true;
    this.running?.abort.abort();
    await this.running?.done;
  }

  private start(need: SummaryNeed, allowance: Allowance): Promise<SummaryResult> {
    const abort = new AbortController();
    const done = this.make(need, allowance, abort.signal).finally(() => (this.running = undefined));
    this.running = { done, abort };
    return done;
  }

  private async make(need: SummaryNeed, allowance: Allowance, signal: AbortSignal): Promise<SummaryResult> {
    const model = this.sender.settings().summaryModel;
    const { base, steps } = this.spanOf(need);
    const messages = messagesIn(steps);
    const through = messages.at(-1)?.id ?? base?.through ?? '';
    const without = withheldThrough(need.history, through);
    const key = keyOf(this.seriesOf(need), without, through);
    const cost = new SendCost();
    // A summary goes on in the background, where the user may hide what it is being made from.
    const checkRules = () => this.privacy.assertSummaryAllowed(this.transcript.history, { through, without });
    const job = {
      purpose: 'summary',
      model,
      signal,
      progress: NO_PROGRESS,
      cost,
      allowance,
      checkRules,
    } as const;
    try {
      const problem = await this.findObstacle((await this.sizeOf(need)).requests);
      if (problem) return { summary: base, problem };
      const { text, tokens } = await writeSummary(
        { ...need, base, messages },
        new JobRunner(job, this.sources),
      );
      await this.transcript.append([{ kind: 'digest', key, text, tokens, through, costUsd: cost.usd }]);
      return { summary: { text, tokens, through, without }, costUsd: cost.usd };
    } catch (error) {
      if (signal.aborted) return {};
      this.sender.log.warn(`No summary: ${messageOf(error)}`);
      return { summary: base, problem: wordingOf(error), costUsd: cost.usd };
    }
  }

  /**
   * Why no summary may be made now, if there is a reason. Summaries are optional, so a small quota is kept for
   * questions.
   */
  private async findObstacle(requests: number): Promise<Wording | undefined> {
    const { learned, ledger, settings } = this.sender;
    const { model, summaryModel } = settings();
    const { unavailable } = await learned.about(summaryModel);
    if (unavailable) return describeUnavailable(unavailable, summaryModel);
    const daily = (await ledger.quotas(summaryModel)).find(
      ({ metric, per }) => metric === 'requests' && per === 'day',
    );
    const free = (await this.sources.catalogue.tier()) === 'free';
    const unknown = free ? FREE_REQUESTS : Infinity;
    const allowed = free && summaryModel === model ? 0 : daily ? daily.limit / 2 - daily.used : unknown;
    return requests > allowed ? phrase('A summary would use too much of the daily quota.') : undefined;
  }

  private async sizeOf(need: SummaryNeed): Promise<{ requests: number; tokens: number }> {
    const { base, steps } = this.spanOf(need);
    const limits = await this.sources.catalogue.limits(this.sender.settings().summaryModel);
    const tokens = tokensOf(steps) + (base?.tokens ?? 0);
    const chunks = Math.max(1, Math.ceil(tokens / Math.max(1, chunkRoomOf(limits))));
    return { requests: chunks > 1 && need.method === 'chunked' ? chunks + 1 : chunks, tokens };
  }

  /** The messages that the furthest summary lacks. Covering all but the newest lets one made early serve later. */
  private spanOf(need: SummaryNeed): { base?: Summary; steps: Step[] } {
    const base = this.furthest(need);
    const from = base ? this.positionOf(base) : -1;
    const { preserveRecent } = this.sender.settings().compression;
    const to = Math.max(need.through, need.steps.at(-1 - preserveRecent)?.end ?? 0);
    return { base, steps: need.steps.filter(({ end }) => end > from && end <= to) };
  }

  /** Of the summary in use and those made from it on this branch, the one that reaches furthest. */
  private furthest(need: SummaryNeed): Summary | undefined {
    const series = this.seriesOf(need);
    // A new focus needs the messages themselves, since the old summary may have dropped what it asks for.
    let best = need.focus ? undefined : need.base;
    for (const { key, text, tokens, through } of this.transcript.jobResults()) {
      if (!through || tokens > need.room) continue;
      const summary = { text, tokens, through };
      const further = this.positionOf(summary) > (best ? this.positionOf(best) : -1);
      if (!further) continue;
      const without = withheldThrough(need.history, through);
      if (key === keyOf(series, without, through)) best = { ...summary, without };
    }
    return best;
  }

  /** Identifies a series of summaries that each extend the one before. An edit or a focus starts a new series. */
  private seriesOf({ base, focus }: SummaryNeed): string {
    const inherited = base && !focus ? this.jobResultOf(base)?.key.split(':')[1] : undefined;
    return inherited ?? hashOf(base?.text ?? '', focus ?? '');
  }

  private jobResultOf(summary: Summary): JobResult | undefined {
    const jobResults = [...this.transcript.jobResults()];
    return jobResults.findLast(({ text, through }) => through === summary.through && text === summary.text);
  }

  private positionOf({ through }: Summary): number {
    return this.transcript.history.positions.indexOf(through);
  }

  private withCost(summary: Summary): SummaryResult {
    const jobResult = this.jobResultOf(summary);
    return { summary, costUsd: jobResult ? jobResult.costUsd : 0 };
  }
}

/** A summary serves only for its own series, and while the same is withheld from what it covers. */
function keyOf(series: string, without: string[], through: string): string {
  return `summary:${series}:${hashOf(...without)}:${through}`;
}
