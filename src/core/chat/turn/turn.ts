import * as l10n from '@vscode/l10n';
import { prepareSummary } from '../compressing';
import type { Plan } from '../../context/planner';
import { measure, meterOf, USUAL_REPLY_TOKENS } from '../measuring';
import type { CallResult, Sent, Witness } from '../../request/call';
import { expectedTokens } from '../../request/courier';
import { marksOf } from '../../transcript/branching';
import { isQuestion } from '../../transcript/history';
import { textOf, type Finish, type SendResult } from '../../types';
import { NOTHING_USED, withRequest } from '../../usage/used';
import { addCosts, messageOf, untilAborted } from '../../util';
import { hashOf } from '../../util/hash';
import type { Matter, Workroom } from '../workroom';
import { clearOverrun } from './clearance';
import { Fitter, type TurnPlan } from './fitter';
import { LiveMeter } from './live-meter';
import { storePartial, storeReply } from './replies';
import { runCalls, type Spending } from './tool-steps';
import { turnRecordOf } from './turn-record';

/** Answers the last question of a chat: any complete reading, then requests and tool steps until there is a reply. */
export class Turn {
  private readonly live: LiveMeter;
  private readonly witness: Witness;
  private readonly spending: Spending;
  private readonly fitter: Fitter;
  private used = NOTHING_USED;

  constructor(
    private readonly workroom: Workroom,
    private readonly matter: Matter,
    allowedUsd: number,
    private readonly signal: AbortSignal,
  ) {
    const { journal, host } = workroom;
    this.live = new LiveMeter(workroom);
    this.spending = { steps: 0, costUsd: 0, allowedUsd };
    this.fitter = new Fitter(workroom, matter, this.spending, signal);
    this.witness = {
      tell: (notice) => journal.tell(notice),
      show: (activity) => journal.show(activity),
      confirm: (question) => host.confirm(question, signal),
    };
  }

  async run(): Promise<SendResult> {
    const { workroom, spending, fitter } = this;
    await workroom.journal.transcript.append(workroom.summaries.late());
    await this.tellUnreadable();
    const unfinished = await this.readEverything();
    if (unfinished) return unfinished;

    for (let model = workroom.services.settings().model; ;) {
      const result = await this.ask(model).finally(() => this.live.stop());
      if (result.kind === 'stopped') return result;
      if (result.kind === 'failed') return this.fail(result);
      model = result.model;
      this.used = withRequest(this.used, result.reply.usage);
      spending.costUsd = addCosts(spending.costUsd, result.costUsd);
      if (!result.reply.parts.some((part) => part.functionCall)) return this.finish(result);

      const { tools, toolMode } = result.fitted.request;
      if (tools && toolMode !== 'none') await this.takeStep(result);
      else {
        await this.keepPartial(result, 'interrupted');
        if (fitter.withoutTools)
          return failed(l10n.t('{0} kept calling tools and gave no answer.', model), 'retry');
        fitter.withoutTools = true;
      }
    }
  }

  private async tellUnreadable(): Promise<void> {
    const { errors, history } = this.matter;
    for (const [id, detail] of errors) {
      const text = l10n.t('{0} can no longer be read.', history.attachments.get(id)?.attachment.label ?? '');
      await this.workroom.journal.tell(
        { level: 'warning', text, detail },
        `unreadable:${hashOf(id, detail)}`,
      );
    }
  }

  /** Gives a result only if the turn cannot go on. */
  private async readEverything(): Promise<SendResult | undefined> {
    const { workroom, matter, witness, spending, signal } = this;
    const attached = matter.history.messages.findLast(isQuestion)?.attachments ?? [];
    if (!attached.some(({ mode }) => mode === 'everything')) return undefined;
    const clear = (spentUsd: number, lastUsd: number) => {
      spending.costUsd = spentUsd;
      return clearOverrun(workroom, spending, lastUsd, signal);
    };
    const result = await workroom
      .readingFor(await workroom.surveyOf(matter))
      ?.run({ witness, signal, clear });
    if (!result || 'kind' in result) return result;
    this.fitter.findings = result;
    this.used = result.used;
    spending.costUsd = result.costUsd;
    if (result.unread.length > 0) {
      const text = l10n.t('Some parts could not be read in full.');
      await workroom.journal.tell({ level: 'warning', text, list: result.unread });
    }
    return undefined;
  }

  private ask(model: string): Promise<CallResult<TurnPlan>> {
    const { workroom, fitter, live } = this;
    const { journal, services, id } = workroom;
    return services.gateway.send({
      purpose: this.spending.steps === 0 ? 'chat' : 'tool',
      chat: id,
      model,
      signal: this.signal,
      witness: this.witness,
      fit: (limits) => fitter.fit(limits),
      commit: async (planned) => {
        await fitter.commit(planned);
        const load = { slots: planned.slots, unread: 0, unfocused: 0, drafting: false };
        const { limits } = planned.survey;
        const usage = { input: expectedTokens(planned, limits), output: USUAL_REPLY_TOKENS };
        const costUsd = (await services.accountant.pricer())(limits.model, usage);
        live.start(await meterOf(workroom, planned.survey, load, costUsd));
      },
      repair: async () => {
        await journal.transcript.append([{ kind: 'repair' }]);
        const text = l10n.t('Gemini rejected the history, so Leeway is sending it in a plainer form.');
        await journal.tell({ level: 'info', text });
      },
      onStart: (_plan, limits) => journal.show({ kind: 'streaming', model: limits.model }),
      onPart: ({ text, thought = false }) => {
        if (!text) return;
        journal.stream(text, thought);
        if (!thought) live.add(text);
      },
      onPartial: async (sent, why) => {
        await this.keepPartial(
          sent,
          why === 'stopped' ? why : why.kind === 'blocked' ? 'blocked' : 'interrupted',
        );
        return true;
      },
    });
  }

  private async takeStep(sent: Sent<Plan>): Promise<void> {
    const { workroom, signal } = this;
    workroom.journal.show({ kind: 'working', label: l10n.t('Looking things up') });
    const results = await untilAborted(runCalls(sent, workroom.desk, signal), signal).catch(
      async (error: unknown) => {
        await this.keepPartial(sent, signal.aborted ? 'stopped' : 'interrupted');
        throw error;
      },
    );
    this.spending.steps++;
    await storeReply(workroom, sent, { finish: 'complete', results });
  }

  private keepPartial(sent: Sent<Plan>, finish: Finish): Promise<void> {
    this.live.stop();
    return storePartial(this.workroom, sent, {
      finish,
      costUsd: sent.costUsd,
      digests: this.fitter.findings?.digests,
    });
  }

  private async finish(sent: Sent<Plan> & { truncated: boolean }): Promise<SendResult> {
    const { workroom } = this;
    // The answer shows what the whole send cost: its summaries, tool steps and any complete reading too.
    await storeReply(workroom, sent, {
      finish: sent.truncated ? 'truncated' : 'complete',
      costUsd: this.spending.costUsd,
      used: this.used.requests > 1 ? this.used : undefined,
      digests: this.fitter.findings?.digests,
    });
    // The reply is saved, so nothing that goes wrong after this may pass for a failed send.
    await untilAborted(this.takeStock(sent), this.signal).catch((error: unknown) => {
      if (!this.signal.aborted) workroom.services.log.warn(`The turn was not measured: ${messageOf(error)}`);
    });

    if (!sent.truncated) return { kind: 'answered' };
    return textOf(sent.reply.parts)
      ? failed(l10n.t('The reply met the output limit of {0} and is unfinished.', sent.model), 'continue')
      : failed(
          l10n.t(
            'Thinking used up the output limit of {0} before any answer. A lower thinking level may help.',
            sent.model,
          ),
          'retry',
        );
  }

  private async takeStock(sent: Sent<Plan>): Promise<void> {
    const { workroom } = this;
    const { journal, services, host } = workroom;
    const matter = { ...this.matter, history: await workroom.withDraft() };
    const survey = await workroom.surveyOf(matter);
    const { meter } = await measure(workroom, matter, survey);
    const rest = {
      at: services.clock.now(),
      costUsd: this.spending.costUsd,
      prefixBreak: this.fitter.prefixBreak,
    };
    await services.accountant.record(turnRecordOf(sent, meter, rest));
    journal.emit({ kind: 'meter', meter, moment: 'reply' });
    if (!host.background) return;
    prepareSummary(workroom, survey).catch((error: unknown) =>
      services.log.warn(`No summary was prepared: ${messageOf(error)}`),
    );
  }

  private async fail({
    notice,
    failure,
    fitted,
  }: Extract<CallResult<Plan>, { kind: 'failed' }>): Promise<SendResult> {
    const { transcript } = this.workroom.journal;
    if (failure.kind === 'blocked' && failure.what === 'prompt') {
      // Left in, it would have every later request blocked too.
      await transcript.append(marksOf(fitted.survey.essentials.steps.question.message, 'leftOut'));
      const leftOut = l10n.t('The message stays in the chat, but is left out of later requests.');
      return { kind: 'failed', notice: { ...notice, detail: `${notice.detail ?? ''} ${leftOut}`.trim() } };
    }
    const last = transcript.history.messages.at(-1);
    const partial = last?.reply?.finish === 'interrupted' && textOf(last.parts) !== '';
    const others = (notice.actions ?? []).filter(({ kind }) => kind !== 'continue');
    return {
      kind: 'failed',
      notice: { ...notice, actions: partial ? [{ kind: 'continue' }, ...others] : others },
    };
  }
}

function failed(text: string, remedy: 'retry' | 'continue'): SendResult {
  const level = remedy === 'continue' ? 'warning' : 'error';
  return { kind: 'failed', notice: { level, text, actions: [{ kind: remedy }] } };
}
