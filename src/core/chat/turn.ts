import * as l10n from '@vscode/l10n';
import type { Plan } from '../context/planner';
import { findingsReading, findingsWithin, type Findings } from '../jobs/findings';
import { ReadEverythingJob } from '../jobs/read-everything';
import { readingTaskOf } from '../jobs/reading-requests';
import { FIT_SHARE, type Limits } from '../models/limits';
import { RulesChanged } from '../privacy/privacy-filter';
import { expectedTokens, type CallResult, type ProgressReporter, type Sent } from '../request/call';
import { editTool, isEdit, ProposalDraft } from '../tools/edit';
import { runCalls } from '../tools/registry';
import { marksOf } from '../transcript/branching';
import { isQuestion } from '../transcript/history';
import {
  textOf,
  type Excerpt,
  type Finish,
  type NewEntry,
  type RecordOf,
  type RawSendResult,
} from '../types';
import type { Allowance } from '../usage/allowance';
import { USUAL_REPLY_TOKENS } from '../usage/pricing';
import { SendCost } from '../usage/send-cost';
import { addCosts, inEnglish, messageOf, paragraph, phrase, untilAborted, type Wording } from '../util';
import { hashOf } from '../util/hash';
import type { ChatParts } from './chat-parts';
import type { ChatInput } from './chat-planner';
import { LiveMeter } from './live-meter';
import { partialFinish } from './outgoing';
import { PlanLog } from './plan-log';
import { storeReply, type Ending } from './replies';
import { mayCallTools, toolContextOf } from './tool-steps';
import { prefixBreakOf, turnRecordOf } from './turn-record';

/** After a rejection, later steps may fill this share of the limit, since tool results need some room. */
const LATER_STEP_SHARE = 0.95;

/** How often a send starts again because the ignore rules changed under it. */
const MOST_RESTARTS = 3;

type TurnPlan = Plan & { input: ChatInput; findingsCut?: boolean };

/** Answers the last question of a chat: Read everything if it was chosen, then requests and tool steps until there is a reply. */
export class Turn {
  private readonly live: LiveMeter;
  private readonly progress: ProgressReporter;
  private readonly planLog: PlanLog;
  private readonly cost = new SendCost();
  private readonly proposal: ProposalDraft;
  private findings?: Findings;
  private toolSteps = 0;
  private withoutTools = false;
  private isProposalStored = false;
  /** The last plan that was sent. */
  private sent?: TurnPlan;
  /** What a rejection taught in an earlier step, so that later steps are not rejected too. */
  private tightened?: Pick<Limits, 'model' | 'atMost' | 'mediaBytes'>;
  private prefixBreak: RecordOf<'turn'>['prefixBreak'];

  constructor(
    private input: ChatInput,
    private readonly allowance: Allowance,
    private readonly chat: ChatParts,
    private readonly signal: AbortSignal,
  ) {
    const { notices, events, worker, clock, settings } = chat;
    this.live = new LiveMeter(events, worker, clock, settings);
    this.planLog = new PlanLog(
      chat.id,
      (notice, cause) => notices.tell(notice, cause),
      chat.catalogue,
      chat.ledger,
    );
    this.proposal = new ProposalDraft(worker, () => chat.proposals.options);
    this.progress = {
      tell: (notice, cause) => notices.tell(notice, cause),
      show: (activity) => events.show(activity),
    };
  }

  /** However the send ends, the edits that matched are offered. */
  async run(): Promise<RawSendResult> {
    try {
      return await this.answer();
    } finally {
      await this.chat.transcript.append(this.unstoredProposal(false));
    }
  }

  private unstoredProposal(isFinished: boolean): NewEntry[] {
    const { files, missing } = this.proposal.result;
    if (this.isProposalStored || files.length === 0) return [];
    if (!isFinished) missing.push(phrase('The reply did not finish, so it may have had more edits.'));
    return [{ kind: 'proposal', files, missing }];
  }

  private async answer(): Promise<RawSendResult> {
    await this.completeSummary();
    await this.tellUnreadable();
    for (let restarts = 0; ; restarts++) {
      try {
        return await this.requestUntilAnswered();
      } catch (error) {
        if (!(error instanceof RulesChanged) || restarts === MOST_RESTARTS) throw error;
        this.input = await this.chat.planner.readInput(this.chat.transcript.history, () => true, this.signal);
        this.findings = undefined;
      }
    }
  }

  /** Gives the checkpoint in force a summary that came too late for it, or one in place of one that was withdrawn. */
  private async completeSummary(): Promise<void> {
    const { transcript, summaries, compressions, planner, notices } = this.chat;
    const { history } = this.input;
    const late = history.withheld.summary ? [] : summaries.late(history);
    await transcript.append(late);
    const {
      summary,
      problem,
      costUsd = 0,
    } = await compressions.redoSummary(history, this.allowance, this.signal);
    this.cost.usd = addCosts(this.cost.usd, costUsd);
    if (late.length > 0 || summary) this.input = await planner.reapplyPrivacy(this.input, transcript.history);
    if (!problem) return;
    const text = phrase(
      'The summary drew on something that is hidden now, so it is not sent until a new one is made.',
    );
    await notices.tell({ level: 'warning', text, detail: problem }, `summary:${history.withheld.version}`);
  }

  private async requestUntilAnswered(): Promise<RawSendResult> {
    const { settings, sendWithRecovery, planner } = this.chat;
    const unfinished = await this.readEverything();
    if (unfinished) return unfinished;

    for (let { model } = settings(); ;) {
      const result = await sendWithRecovery({
        purpose: this.toolSteps === 0 ? 'chat' : 'tool',
        model,
        signal: this.signal,
        progress: this.progress,
        allowance: this.allowance,
        fit: (limits) => untilAborted(this.fit(limits), this.signal),
        beforeSend: (plan) => this.storePlan(plan),
        afterWait: () => planner.assertNothingNewlyHidden(this.sent!.input, newExcerptsOf(this.sent!)),
        onPart: (part) => this.live.stream(part),
        onInterrupted: (sent, finish) => this.storePartial(sent, finish),
      }).finally(() => this.live.stop());
      if (result.kind === 'stopped') return result;
      if (result.kind === 'failed') return this.fail(result);
      model = result.model;
      this.cost.add(result.reply.usage, result.costUsd);
      if (!result.reply.parts.some((part) => part.functionCall)) return this.finish(result);

      const { tools, toolMode, allowedTools } = result.fitted.request;
      if (tools && toolMode !== 'none' && (!allowedTools || onlyEdits(result))) {
        const ended = await this.runTools(result);
        if (ended) return ended;
      } else {
        await this.storePartial(result, 'interrupted');
        if (this.withoutTools)
          return failed(phrase('{0} kept calling tools and gave no answer.', model), 'retry');
        this.withoutTools = true;
      }
    }
  }

  private async tellUnreadable(): Promise<void> {
    const { errors, history } = this.input;
    for (const [id, detail] of errors) {
      const text = phrase('{0} can no longer be read.', history.attachments.get(id)?.attachment.label ?? '');
      await this.chat.notices.tell(
        { level: 'warning', text, detail },
        `unreadable:${hashOf(id, inEnglish(detail))}`,
      );
    }
  }

  /** Gives a result only if the turn cannot go on. */
  private async readEverything(): Promise<RawSendResult | undefined> {
    const { progress, cost, allowance, signal } = this;
    const { planner, jobSources, worker, settings } = this.chat;
    if (
      !this.input.history.messages
        .findLast(isQuestion)
        ?.attachments?.some(({ mode }) => mode === 'everything')
    )
      return undefined;
    const task = readingTaskOf(await planner.inspect(this.input));
    if (!task) return undefined;
    const checkRules = (excerpts: Excerpt[]) => planner.assertNothingNewlyHidden(this.input, excerpts);
    const job = {
      purpose: 'reading',
      model: settings().model,
      signal,
      progress,
      cost,
      allowance,
      checkRules,
    } as const;
    const result = await new ReadEverythingJob(task, jobSources, worker).run(job);
    if ('kind' in result) return result;
    this.findings = result;
    if (result.unread.length > 0)
      await progress.tell({
        level: 'warning',
        text: phrase('Some parts could not be read in full.'),
        list: result.unread,
      });
    return undefined;
  }

  /**
   * Plans one attempt, and may pay for a summary to do so. The plan is neither stored nor shown until `storePlan`,
   * so Stop need not wait for this, and a plan that is not sent leaves no trace.
   */
  private async fit(given: Limits): Promise<TurnPlan> {
    const { transcript, events, planner, worker } = this.chat;
    events.show({ kind: 'working', label: l10n.t('Preparing the request') });
    const limits = this.tighten(given);
    const findings = this.findings && (await findingsWithin(this.findings, limits, worker));
    const current = await planner.reapplyPrivacy(
      this.input,
      this.sent || findings ? transcript.history : undefined,
    );
    const { withheld } = current.history;
    const drawsOnHidden = this.findings?.jobResults.some(({ files = [] }) =>
      files.some((path) => withheld.files.has(path)),
    );
    if (drawsOnHidden || (findings && current.scans.size < this.input.scans.size)) throw new RulesChanged();
    const input = findings ? { ...current, findings } : current;
    // Only the first request was priced with a summary, and a later one has kept the user waiting already.
    const policy = {
      summaryAllowance: this.sent ? undefined : this.allowance,
      recalled:
        this.sent?.state.history.withheld?.version === withheld.version ? this.sent.recalled : undefined,
    };
    const plan = await planner.plan(input, policy, limits, this.signal);
    this.cost.usd = addCosts(this.cost.usd, plan.summaryCostUsd ?? 0);
    await planner.privacy.assertVisible(newExcerptsOf(plan), current.history);

    const { request, counted, state } = plan;
    const fitted = { ...plan, input, findingsCut: findings?.cut };
    if (!request.tools) return fitted;
    if (this.withoutTools)
      return { ...fitted, counted: counted - state.toolTokens, request: { ...request, tools: undefined } };
    const mayCall = await mayCallTools(plan, this.toolSteps, this.allowance, this.chat);
    if (mayCall) return fitted;
    // Edits need no request after them, so they stay open when look-ups do not.
    const { declaration } = editTool;
    const limit = request.tools.includes(declaration)
      ? { allowedTools: [declaration.name] }
      : { toolMode: 'none' as const };
    return { ...fitted, request: { ...request, ...limit } };
  }

  /** Applies to this attempt what rejections taught in earlier tool steps, and remembers it for later ones. */
  private tighten(given: Limits): Limits {
    const earlier = this.tightened?.model === given.model ? this.tightened : undefined;
    const mediaBytes = Math.min(given.mediaBytes, earlier?.mediaBytes ?? Infinity);
    const later =
      given.atMost === undefined ? earlier?.atMost : (given.atMost / FIT_SHARE) * LATER_STEP_SHARE;
    this.tightened = { model: given.model, atMost: later, mediaBytes };
    return { ...given, atMost: given.atMost ?? earlier?.atMost, mediaBytes };
  }

  /** Stores what a plan made and tells the user of it, before the request leaves. */
  private async storePlan(plan: TurnPlan): Promise<void> {
    const { transcript, planner, compressions, meter, billing } = this.chat;
    const { limits, history } = plan.state;
    this.sent = plan;
    if (this.toolSteps === 0) this.prefixBreak ??= prefixBreakOf(plan);
    if (limits.plainHistory && history.repairedBefore < history.messages.length)
      await transcript.append([{ kind: 'repair' }]);
    await this.planLog.report(plan);
    if (plan.findingsCut) {
      const text = phrase(
        'The findings are too long for one request, so only their start and end were used.',
      );
      await this.planLog.tellOnce({ level: 'warning', text });
    }
    if (plan.compression?.lasting) await compressions.store(plan.compression, true);
    planner.keepTemporaryCompression(plan);
    const found = this.findings ? await findingsReading(this.findings, plan.state, this.chat.counter) : [];
    await transcript.append([...plan.newReadings, ...found]);
    const usage = { input: expectedTokens(plan, limits), output: USUAL_REPLY_TOKENS };
    this.live.start(await meter.meterOf(plan, (await billing.pricer())(limits.model, usage)));
  }

  /** Gives a result if the turn ends here: its edits all matched, or there may be no further try at them. */
  private async runTools(sent: Sent<Plan> & { truncated: boolean }): Promise<RawSendResult | undefined> {
    const { chat, proposal, signal } = this;
    const label = onlyEdits(sent) ? l10n.t('Checking the edits') : l10n.t('Looking things up');
    chat.events.show({ kind: 'working', label });
    const running = toolContextOf(sent.fitted, chat, signal).then(async (context) => ({
      results: await runCalls(sent.reply.parts, context, proposal),
      sources: context.sources,
    }));
    const step = await untilAborted(running, signal).catch(async (error: unknown) => {
      await this.storePartial(sent, signal.aborted ? 'stopped' : 'interrupted');
      throw error;
    });
    this.toolSteps++;
    const isLast = proposal.isOutOfTries || sent.fitted.request.allowedTools !== undefined;
    const allMatch =
      onlyEdits(sent) && step.results.every(({ functionResponse }) => !functionResponse?.response.error);
    const { files, missing } = proposal.result;
    if ((isLast || allMatch) && !sent.truncated && files.length > 0)
      return this.finish(sent, { ...step, endsTurn: true });
    await storeReply(sent, { finish: 'complete', ...step }, chat);
    if (!isLast) return undefined;
    const text = phrase('{0} could not make its edits.', sent.model);
    return { kind: 'failed', notice: { level: 'error', text, list: missing, actions: [{ kind: 'retry' }] } };
  }

  /** Keeps the words of a reply that did not end well. Its calls will have no results, so they go. */
  private async storePartial(sent: Sent<Plan>, finish: Finish): Promise<void> {
    this.live.stop();
    const parts = sent.reply.parts.flatMap(({ text, thought }) => (text ? [{ text, thought }] : []));
    const ending = { finish, costUsd: sent.costUsd, jobResults: this.findings?.jobResults };
    if (parts.length > 0) await storeReply({ ...sent, reply: { ...sent.reply, parts } }, ending, this.chat);
    this.chat.events.endStream();
  }

  private async finish(
    sent: Sent<Plan> & { truncated: boolean },
    edits?: Partial<Ending>,
  ): Promise<RawSendResult> {
    const { chat, cost, signal } = this;
    // The answer shows what the whole send cost: its summaries, tool steps and Read everything too.
    const used = cost.used.requests > 1 ? cost.used : undefined;
    const finish = sent.truncated ? 'truncated' : 'complete';
    const proposal = this.unstoredProposal(!sent.truncated);
    await storeReply(
      sent,
      { finish, costUsd: cost.usd, used, jobResults: this.findings?.jobResults, proposal, ...edits },
      chat,
    );
    this.isProposalStored = true;
    // The reply is saved, so nothing that goes wrong after this may pass for a failed send.
    await untilAborted(this.recordTurn(sent), signal).catch((error: unknown) => {
      if (!signal.aborted) chat.log.warn(`The turn was not measured: ${messageOf(error)}`);
    });

    const { files, missing } = this.proposal.result;
    const lacksEdits = files.length === 0 && missing.length > 0;
    if (lacksEdits)
      await chat.notices.tell({
        level: 'warning',
        text: phrase('None of the reply’s edits could be made.'),
        list: missing,
      });
    if (!sent.truncated) return { kind: 'answered', ...(lacksEdits && { lacksEdits }) };
    if (sent.reply.repeats) {
      const text = phrase(
        '{0} kept repeating itself, so Leeway ended the reply and cut the repeats.',
        sent.model,
      );
      return failed(text, textOf(sent.reply.parts) ? 'continue' : 'retry');
    }
    if (sent.isBounded) {
      const text = phrase('The reply used all that your spending limits left for it, and is unfinished.');
      return failed(text, textOf(sent.reply.parts) ? 'continue' : 'retry');
    }
    if (textOf(sent.reply.parts))
      return failed(
        phrase('The reply met the output limit of {0} and is unfinished.', sent.model),
        'continue',
      );
    const text = phrase(
      'Thinking used up the output limit of {0} before any answer. A lower thinking level may help.',
      sent.model,
    );
    return failed(text, 'retry');
  }

  private async recordTurn(sent: Sent<Plan>): Promise<void> {
    const { id, planner, events, ledger, compressions, host, log } = this.chat;
    const input = await planner.reapplyPrivacy(this.input, await planner.withDraft());
    const { meter } = await this.chat.meter.measure(input);
    await ledger.record({
      ...turnRecordOf(sent, meter),
      chat: id,
      checkpoints: input.history.checkpoints.map((checkpoint) => checkpoint.id),
      costUsd: this.cost.usd,
      prefixBreak: this.prefixBreak,
    });
    events.emit({ kind: 'meter', meter, moment: 'reply' });
    if (!host.background) return;
    compressions
      .prepareSummary(await planner.inspect(input))
      .catch((error: unknown) => log.warn(`No summary was prepared: ${messageOf(error)}`));
  }

  private async fail({
    notice,
    failure,
    fitted,
  }: Extract<CallResult<Plan>, { kind: 'failed' }>): Promise<RawSendResult> {
    const { transcript } = this.chat;
    if (failure.kind === 'blocked' && failure.what === 'prompt') {
      // Left in, it would have every later request blocked too.
      await transcript.append(marksOf(fitted.state.question, 'leftOut'));
      const leftOut = phrase('The message stays in the chat, but is left out of later requests.');
      return { kind: 'failed', notice: { ...notice, detail: paragraph(notice.detail, leftOut) } };
    }
    const actions = (notice.actions ?? []).filter(({ kind }) => kind !== 'continue');
    if (partialFinish(transcript.history) === 'interrupted') actions.unshift({ kind: 'continue' });
    return { kind: 'failed', notice: { ...notice, actions } };
  }
}

function onlyEdits({ reply }: Sent<Plan>): boolean {
  return reply.parts.every(({ functionCall }) => !functionCall || isEdit(functionCall));
}

function newExcerptsOf({ newReadings }: Plan): Excerpt[] {
  return newReadings.flatMap(({ excerpts }) => excerpts);
}

function failed(text: Wording, remedy: 'retry' | 'continue'): RawSendResult {
  const level = remedy === 'continue' ? 'warning' : 'error';
  return { kind: 'failed', notice: { level, text, actions: [{ kind: remedy }] } };
}
