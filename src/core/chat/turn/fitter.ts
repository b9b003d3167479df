import * as l10n from '@vscode/l10n';
import { storeCheckpoint } from '../compressing';
import { accountOf } from '../../context/account';
import type { Summarised, SummaryNeed } from '../../context/compression/compression';
import type { Findings } from '../../context/everything/complete-reading';
import { findingsWithin } from '../../context/everything/findings';
import { plan, type Plan } from '../../context/planner';
import type { Slot } from '../../context/slots';
import { FIT_SHARE, type Limits } from '../../models/limits';
import { expectedTokens } from '../../request/courier';
import type { Notice, RecordOf } from '../../types';
import { addCosts, untilAborted } from '../../util';
import type { Matter, Workroom } from '../workroom';
import { mayCallTools, type Spending } from './tool-steps';
import { prefixBreakOf } from './turn-record';

/** The longest that a send waits for a summary. */
const PATIENCE_MS = 10_000;
/** After a rejection, later steps may fill this share of the limit, since tool results need some room. */
const LATER_STEP_SHARE = 0.95;

export interface TurnPlan extends Plan {
  findingsCut: boolean;
}

/** Fits each request of one turn, and remembers what the earlier ones were taught, carried and told. */
export class Fitter {
  findings?: Findings;
  withoutTools = false;
  prefixBreak: RecordOf<'turn'>['prefixBreak'];
  private recalled?: Slot;
  /** What a rejection taught in an earlier step, so that later steps are not rejected too. */
  private squeeze?: Pick<Limits, 'model' | 'atMost' | 'mediaBytes'>;
  private committed = false;
  private readonly told = new Set<string>();
  private recordedOverflow = false;

  constructor(
    private readonly workroom: Workroom,
    private readonly matter: Matter,
    private readonly spending: Spending,
    private readonly signal: AbortSignal,
  ) {}

  /** Stores and tells nothing, so Stop need not wait for it, and a fit that is not sent leaves no trace. */
  fit(limits: Limits): Promise<TurnPlan> {
    this.workroom.journal.show({ kind: 'working', label: l10n.t('Preparing the request') });
    return untilAborted(this.plan(this.squeezed(limits)), this.signal);
  }

  /** Stores what a plan made and tells the user of it, before the request leaves. */
  async commit(planned: TurnPlan): Promise<void> {
    const { workroom } = this;
    const { journal, services, id: chat } = workroom;
    this.committed = true;
    this.recalled = planned.recalled;
    if (this.spending.steps === 0) this.prefixBreak ??= prefixBreakOf(planned);

    const { tellings, prevented } = accountOf(planned, await services.gateway.audience());
    for (const { notice, cause } of tellings) await this.tellOnce(notice, cause);
    if (planned.findingsCut) {
      const text = l10n.t(
        'The findings are too long for one request, so only their start and end were used.',
      );
      await this.tellOnce({ level: 'warning', text });
    }
    if (prevented && !this.recordedOverflow) {
      this.recordedOverflow = true;
      const at = services.clock.now();
      await services.accountant.record({ kind: 'overflow', at, chat, how: 'prevented', ...prevented });
    }
    if (planned.compression?.lasting) await storeCheckpoint(workroom, planned.compression, true);
    workroom.hold(planned);
    await journal.transcript.append(planned.readings);
  }

  private squeezed(given: Limits): Limits {
    const earlier = this.squeeze?.model === given.model ? this.squeeze : undefined;
    const mediaBytes = Math.min(given.mediaBytes, earlier?.mediaBytes ?? Infinity);
    const later =
      given.atMost === undefined ? earlier?.atMost : (given.atMost / FIT_SHARE) * LATER_STEP_SHARE;
    this.squeeze = { model: given.model, atMost: later, mediaBytes };
    return { ...given, atMost: given.atMost ?? earlier?.atMost, mediaBytes };
  }

  private async plan(limits: Limits): Promise<TurnPlan> {
    const { workroom, signal, recalled } = this;
    const { journal, services, desk } = workroom;
    const findings = this.findings && (await findingsWithin(this.findings, limits, desk.library));
    const subject = await workroom.subjectOf({ ...this.matter, history: journal.transcript.history }, limits);
    const planned = await plan({ ...subject, findings }, limits, desk, {
      signal,
      recalled,
      summarise: (need, urgent) => this.summarise(need, urgent),
    });

    const tools = this.withoutTools ? undefined : planned.request.tools;
    const mayCall =
      !tools || (await mayCallTools(services, limits, expectedTokens(planned, limits), this.spending));
    return {
      ...planned,
      findingsCut: findings?.cut ?? false,
      counted: planned.counted - (planned.request.tools && !tools ? planned.survey.essentials.toolTokens : 0),
      request: {
        ...planned.request,
        tools,
        toolMode: mayCall ? undefined : 'none',
        thinking: services.settings().thinkingLevel,
      },
    };
  }

  private async summarise(need: SummaryNeed, urgent: boolean): Promise<Summarised> {
    const { spending, signal } = this;
    const { journal, summaries } = this.workroom;
    const stored = summaries.stored(need);
    // Only the first request was priced for consent, and a later one has kept the user waiting already.
    if (urgent || this.committed) return { summary: stored };
    signal.throwIfAborted();
    journal.show({ kind: 'working', label: l10n.t('Summarising older messages') });
    const summarised = await summaries.obtain(need, PATIENCE_MS, signal);
    if (!stored) spending.costUsd = addCosts(spending.costUsd, summarised.costUsd ?? 0);
    return summarised;
  }

  /** Every retry is fitted afresh, and mostly in the same way. */
  private async tellOnce(notice: Notice, cause?: string): Promise<void> {
    const said = notice.text + (notice.detail ?? '');
    if (this.told.has(said)) return;
    this.told.add(said);
    await this.workroom.journal.tell(notice, cause);
  }
}
