import * as l10n from '@vscode/l10n';
import type { Services } from '../../services';
import { messagesIn, type Step } from '../steps';
import { hasResults } from '../../transcript/history';
import { unstored, type Transcript } from '../../transcript/transcript';
import type { Digest, Revision, Summary } from '../../types';
import { messageOf, tokensOf, untilAborted } from '../../util';
import { hashOf } from '../../util/hash';
import type { Summarised, SummaryNeed } from './compression';
import { STRATEGY } from './strategies';
import { chunkRoomOf, SummaryWriter } from './summary-writer';

/** What one summary may take of a free quota whose size is not known yet. */
const FREE_REQUESTS = 4;
const USUAL_SUMMARY_TOKENS = 1500;

/** Decides when one chat's summaries are made, reuses those that exist, and never lets a send depend on one. */
export class Summaries {
  private running?: { done: Promise<Summarised>; abort: AbortController };
  /** The summaries that failed in the background, which is not asked to pay for them again. */
  private readonly abandoned = new Set<string>();
  private closed = false;

  constructor(
    private readonly chat: string,
    private readonly transcript: Transcript,
    private readonly services: Services,
  ) {}

  /** A summary that meets the need with no further request. */
  stored(need: SummaryNeed): Summary | undefined {
    const best = this.furthest(need);
    return best && this.placeOf(best) >= need.through && best.tokens <= need.room ? best : undefined;
  }

  /** The revision, if one is due, that gives the checkpoint in force a summary that was finished too late for it. */
  late(): Revision[] {
    const { checkpoints, messages, places } = this.transcript.history;
    const checkpoint = checkpoints.at(-1);
    if (!checkpoint?.automatic || !STRATEGY[checkpoint.report.strategy].summary) return [];
    const { through, kept, summary: base } = checkpoint.selection;
    const keptIds = new Set(kept.map(({ id }) => id));
    const end = places.get(through) ?? 0;
    const lastDropped = messages.findLastIndex(
      (message, place) => place <= end && !keptIds.has(message.id) && !hasResults(message),
    );
    if (lastDropped <= (base ? this.placeOf(base) : -1)) return [];
    const summary = this.stored({ steps: [], through: lastDropped, base, room: Infinity, method: 'chunked' });
    return summary ? [{ kind: 'revision', ...unstored(), checkpoint: checkpoint.id, summary }] : [];
  }

  /** What meeting the need would cost. 0 if it is met already, or may not be. */
  async estimate(need: SummaryNeed): Promise<number | undefined> {
    if (this.stored(need)) return 0;
    const { requests, tokens } = await this.workOf(need);
    if (await this.objection(requests)) return 0;
    const output = Math.min(need.room, USUAL_SUMMARY_TOKENS);
    const each = (await this.services.accountant.pricer())(this.services.settings().summaryModel, {
      input: tokens / requests,
      output,
    });
    return each === undefined ? undefined : each * requests;
  }

  /** Waits at most `patienceMs`. A summary that takes longer is still finished and stored, unless the signal aborts. */
  async obtain(need: SummaryNeed, patienceMs: number, signal: AbortSignal): Promise<Summarised> {
    const ready = this.stored(need);
    if (ready) return this.withCost(ready);
    const waiting = new AbortController();
    const cutoff = AbortSignal.any([signal, waiting.signal]);
    const patience = Number.isFinite(patienceMs)
      ? this.services.clock.sleep(patienceMs, cutoff)
      : untilAborted(new Promise(() => undefined), cutoff);
    const late = patience.then(
      () => ({ summary: this.furthest(need), problem: l10n.t('The summary was not ready in time.') }),
      () => ({}),
    );
    const made = (async () => {
      while (this.running) await this.running.done;
      if (cutoff.aborted) return {};
      const summary = this.stored(need);
      return summary ? this.withCost(summary) : this.start(need);
    })();
    const result = await Promise.race([made, late]);
    waiting.abort();
    if (signal.aborted) this.running?.abort.abort();
    signal.throwIfAborted();
    return result;
  }

  /** Starts on a summary that a coming compression will need, once, and only if it needs no confirmation. */
  async prepare(need: SummaryNeed): Promise<void> {
    const attempt = `${this.rootOf(need)}:${need.base?.through}`;
    if (this.running || this.abandoned.has(attempt) || this.furthest(need) !== need.base) return;
    const costUsd = (await this.estimate(need)) ?? 0;
    const most = Math.min(
      this.services.settings().confirmAboveUsd,
      await this.services.accountant.leftToday(),
    );
    if (this.closed || this.running || this.stored(need) || (costUsd > 0 && costUsd > most)) return;
    if ((await this.start(need)).problem) this.abandoned.add(attempt);
  }

  async close(): Promise<void> {
    this.closed = true;
    this.running?.abort.abort();
    await this.running?.done;
  }

  private start(need: SummaryNeed): Promise<Summarised> {
    const abort = new AbortController();
    const done = this.make(need, abort.signal).finally(() => (this.running = undefined));
    this.running = { done, abort };
    return done;
  }

  private async make(need: SummaryNeed, signal: AbortSignal): Promise<Summarised> {
    const { accountant, gateway, library, log } = this.services;
    const model = this.services.settings().summaryModel;
    const { base, steps } = this.spanOf(need);
    const messages = messagesIn(steps);
    const { room, method, focus } = need;
    const through = messages.at(-1)?.id ?? base?.through ?? '';
    // The user may leave a message out while it is being summarised, so the key is of how things stand now.
    const key = this.keyOf(this.rootOf(need), through);
    const job = { chat: this.chat, model, base, messages, room, method, focus, signal };
    const writer = new SummaryWriter(job, { gateway, library, transcript: this.transcript });
    try {
      const problem = await this.objection((await this.workOf(need)).requests);
      if (problem) return { summary: base, problem };
      const { text, tokens } = await writer.write(await accountant.limits(model));
      await this.transcript.append([{ kind: 'digest', key, text, tokens, through, costUsd: writer.costUsd }]);
      return { summary: { text, tokens, through }, costUsd: writer.costUsd };
    } catch (error) {
      if (signal.aborted) return {};
      log.warn(`No summary: ${messageOf(error)}`);
      return { summary: base, problem: messageOf(error), costUsd: writer.costUsd };
    }
  }

  /** Summaries are a comfort, and must leave a small quota to the questions. */
  private async objection(requests: number): Promise<string | undefined> {
    const { accountant } = this.services;
    const { model, summaryModel } = this.services.settings();
    const { unavailable } = await (await accountant.lessons()).about(summaryModel);
    if (unavailable) return `${summaryModel} ${unavailable.reason}.`;
    const daily = (await accountant.quotas(summaryModel)).find(
      ({ metric, per }) => metric === 'requests' && per === 'day',
    );
    const free = (await accountant.tier()) === 'free';
    const unknown = free ? FREE_REQUESTS : Infinity;
    const allowed = free && summaryModel === model ? 0 : daily ? daily.limit / 2 - daily.used : unknown;
    return requests > allowed ? l10n.t('A summary would use too much of the daily quota.') : undefined;
  }

  private async workOf(need: SummaryNeed): Promise<{ requests: number; tokens: number }> {
    const { base, steps } = this.spanOf(need);
    const limits = await this.services.accountant.limits(this.services.settings().summaryModel);
    const tokens = tokensOf(steps) + (base?.tokens ?? 0);
    const chunks = Math.max(1, Math.ceil(tokens / Math.max(1, chunkRoomOf(limits))));
    return { requests: chunks > 1 && need.method === 'chunked' ? chunks + 1 : chunks, tokens };
  }

  /** The messages that the furthest summary lacks. Covering all but the newest lets one made early serve later. */
  private spanOf(need: SummaryNeed): { base?: Summary; steps: Step[] } {
    const base = this.furthest(need);
    const from = base ? this.placeOf(base) : -1;
    const { preserveRecent } = this.services.settings().compression;
    const to = Math.max(need.through, need.steps.at(-1 - preserveRecent)?.end ?? 0);
    return { base, steps: need.steps.filter(({ end }) => end > from && end <= to) };
  }

  /** Of the view's summary and those made from it on this branch, the one that reaches furthest. */
  private furthest(need: SummaryNeed): Summary | undefined {
    const root = this.rootOf(need);
    // A new focus needs the messages themselves, since the old summary may have dropped what it asks for.
    let best = need.focus ? undefined : need.base;
    for (const { key, text, tokens, through } of this.transcript.digests()) {
      if (!through || tokens > need.room) continue;
      const summary = { text, tokens, through };
      const further = this.placeOf(summary) > (best ? this.placeOf(best) : -1);
      if (further && key === this.keyOf(root, through)) best = summary;
    }
    return best;
  }

  /** An edit or a focus starts a new root, and a summary that merely grew keeps its own. */
  private rootOf({ base, focus }: SummaryNeed): string {
    const inherited = base && !focus ? this.digestOf(base)?.key.split(':')[1] : undefined;
    return inherited ?? hashOf(base?.text ?? '', focus ?? '');
  }

  /** A summary serves only for its own root, and while the same messages are left out of what it covers. */
  private keyOf(root: string, through: string): string {
    const { marks, places } = this.transcript.history;
    const end = places.get(through) ?? -1;
    const leftOut = [...marks].flatMap(([id, mark]) =>
      mark === 'leftOut' && (places.get(id) ?? Infinity) <= end ? id : [],
    );
    return `summary:${root}:${hashOf(...leftOut)}:${through}`;
  }

  private digestOf(summary: Summary): Digest | undefined {
    const digests = [...this.transcript.digests()];
    return digests.findLast(({ text, through }) => through === summary.through && text === summary.text);
  }

  private placeOf({ through }: Summary): number {
    return this.transcript.history.places.get(through) ?? -1;
  }

  private withCost(summary: Summary): Summarised {
    const digest = this.digestOf(summary);
    return { summary, costUsd: digest ? digest.costUsd : 0 };
  }
}
