import type { ModelCatalogue } from '../models/catalogue';
import type { Limits } from '../models/limits';
import type { Slice, TokenizerPort } from '../ports';
import { RECOVERY_POLICY, type CallResult, type Fitted, type ModelCall } from '../request/call';
import type { SendRequest } from '../request/send-with-recovery';
import type { Transcript } from '../transcript/transcript';
import type { Activity, Excerpt, RawNotice } from '../types';
import { SpendingRefused } from '../usage/cost-questions';
import type { SendCost } from '../usage/send-cost';
import { LeewayError } from '../util';

/** A request of a job was stopped, or failed for good. */
export class JobInterrupted extends LeewayError {
  constructor(readonly result: { kind: 'stopped' } | { kind: 'failed'; notice: RawNotice }) {
    super(result.kind === 'failed' ? result.notice.text : '');
  }
}

/** Work that takes several requests besides the chat's own: a summary, or Read everything. */
export interface Job extends Pick<
  ModelCall<Fitted>,
  'purpose' | 'model' | 'signal' | 'progress' | 'allowance'
> {
  cost: SendCost;
  /** Called before each attempt, with the attached text in it. It rejects if that may no longer be sent. */
  checkRules(excerpts: Excerpt[]): Promise<void>;
}

/** Where a job gets its limits, sends its requests and stores its results. */
export interface JobSources {
  send: SendRequest;
  catalogue: ModelCatalogue;
  tokenizer: TokenizerPort;
  transcript: Transcript;
}

/** Makes the requests of one job, keeps to the model that last answered, and adds up what they cost. */
export class JobRunner {
  private answeredBy?: string;

  constructor(
    readonly job: Job,
    readonly sources: JobSources,
  ) {}

  limits(): Promise<Limits> {
    const { catalogue } = this.sources;
    const model = this.answeredBy ?? (RECOVERY_POLICY[this.job.purpose].optional && this.job.model);
    return model ? catalogue.limits(model) : catalogue.nextLimits();
  }

  /** `label` and `progress` are shown for as long as the request takes. */
  async send<F extends Fitted & { slice?: Slice }>(
    fit: (limits: Limits) => Promise<F>,
    { label, progress }: Omit<Extract<Activity, { kind: 'working' }>, 'kind'>,
  ): Promise<Exclude<CallResult<F>, { kind: 'stopped' }>> {
    const { job } = this;
    const show = (activity?: Activity) =>
      job.progress.show(
        activity?.kind === 'waiting'
          ? { ...activity, label: `${label}. ${activity.label}`, progress }
          : { kind: 'working', label, progress },
      );
    show();
    const model = this.answeredBy ?? job.model;
    let excerpts: Excerpt[] = [];
    const checkRules = () => job.checkRules(excerpts);
    const fitAndCheck = async (limits: Limits) => {
      const fitted = await fit(limits);
      excerpts = fitted.slice?.excerpts ?? [];
      await checkRules();
      return fitted;
    };
    const result = await this.sources
      .send({ ...job, model, fit: fitAndCheck, afterWait: checkRules, progress: { ...job.progress, show } })
      .catch((error: unknown) => {
        if (!(error instanceof SpendingRefused)) throw error;
        throw new JobInterrupted({
          kind: 'failed',
          notice: { level: 'error', text: error.wording, actions: [{ kind: 'retry' }] },
        });
      });
    if (result.kind === 'stopped') throw new JobInterrupted(result);
    if (result.kind === 'replied') {
      job.cost.add(result.reply.usage, result.costUsd);
      this.answeredBy = result.model;
    }
    return result;
  }
}
