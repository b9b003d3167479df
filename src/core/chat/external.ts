import * as l10n from '@vscode/l10n';
import { inspectContext } from '../context/context-state';
import { pasteId, type PlanInput } from '../context/plan-input';
import { planRequest, type Plan } from '../context/planner';
import { TokenCounter } from '../context/token-counter';
import { declarationsText } from '../models/counting';
import type { Limits } from '../models/limits';
import type { FileStore, Host } from '../ports';
import type { ProgressReporter } from '../request/call';
import type { Sender } from '../request/send-attempt';
import { sendWithRecovery } from '../request/send-with-recovery';
import { messagesOf } from '../transcript/from-contents';
import { isQuestion, readHistory } from '../transcript/history';
import { translateNotice, type ExternalRequest, type Failure, type Notice, type Part } from '../types';
import { Allowance } from '../usage/allowance';
import { LeewayError, tokensOf, translate } from '../util';
import { noticeOfError } from './chat-notices';
import { PlanLog } from './plan-log';
import type { RecentCounts } from './recent-counts';

export interface Caller {
  onPart(part: Part): void;
  confirm: Host['confirm'];
  signal: AbortSignal;
}

export type ExternalResult =
  { kind: 'answered' | 'stopped' } | { kind: 'failed'; notice: Notice; failure?: Failure };

/** Answers a conversation that another extension owns: fitted without a model, and with only its usage stored. */
export async function answerExternal(
  request: ExternalRequest,
  caller: Caller,
  sender: Sender,
  files: FileStore,
  counts: RecentCounts,
): Promise<ExternalResult> {
  const { tokenizer, catalogue, ledger, clock, log } = sender;
  const { model, toolMode } = request;
  const { signal } = caller;
  const counter = new TokenCounter(tokenizer);
  const input = await planInputOf(request, sender, counter, counts);
  const { history, instructions, owner } = input;
  const toolTokens = owner.tools.length > 0 ? await counter.count(declarationsText(owner.tools)) : 0;
  const whole = instructions.tokens + toolTokens + tokensOf(history.messages);
  const progress: ProgressReporter = {
    tell: async ({ text, detail = '' }) => log.info(translate([text, detail])),
    show: () => undefined,
  };
  const planLog = new PlanLog(undefined, (notice) => progress.tell(notice), catalogue, ledger);

  async function fit(limits: Limits): Promise<Plan> {
    const plan = await planRequest(
      await inspectContext(input, limits, counter),
      {},
      { counter, files, clock },
      signal,
    );
    const cut = plan.state.hasGap || plan.segments.some(({ abridged }) => abridged);
    const leftOutTokens = cut ? Math.max(1, whole - plan.counted) : undefined;
    return { ...plan, request: { ...plan.request, toolMode: plan.request.tools && toolMode }, leftOutTokens };
  }

  try {
    const result = await sendWithRecovery(
      {
        purpose: 'provider',
        model,
        signal,
        progress,
        // A limit on each send would put a dialog before every step of an agent with a large context.
        allowance: new Allowance(sender, { confirm: caller.confirm, dailyCapOnly: true }),
        fit,
        beforeSend: (plan) => planLog.report(plan),
        onPart: (part) => caller.onPart(part),
      },
      sender,
    );
    if (result.kind === 'failed')
      return { kind: 'failed', notice: translateNotice(result.notice), failure: result.failure };
    if (result.kind === 'stopped') return result;
    if (!result.truncated) return { kind: 'answered' };
    if (result.reply.repeats)
      throw new LeewayError(l10n.t('{0} kept repeating itself, so Leeway ended the reply.', result.model));
    if (result.isBounded)
      throw new LeewayError(
        l10n.t('The reply used all that your spending limits left for it, and is unfinished.'),
      );
    throw new LeewayError(l10n.t('The reply met the output limit of {0} and is unfinished.', result.model));
  } catch (error) {
    if (error instanceof LeewayError)
      return { kind: 'failed', notice: translateNotice(noticeOfError(error, log)) };
    throw error;
  } finally {
    await files.release(history.messages.filter(isQuestion).slice(-1).map(pasteId));
  }
}

async function planInputOf(
  { system = '', tools = [], contents: given }: ExternalRequest,
  { clock, settings }: Sender,
  counter: TokenCounter,
  counts: RecentCounts,
): Promise<PlanInput> {
  const contents = [...given];
  // Gemini takes no request that ends with its own turn.
  if (contents.at(-1)?.role !== 'user') contents.push({ role: 'user', parts: [{ text: 'Continue.' }] });
  if (!contents.some(isQuestion)) contents.unshift({ role: 'user', parts: [{ text: 'Begin.' }] });
  const own = settings();
  return {
    history: readHistory(await messagesOf(contents, counts, clock.now())),
    owner: { tools, alwaysOffersTools: true, storesHistory: false, trustsSignatures: true },
    // The one strategy that needs neither a summary nor an index of the messages.
    settings: { ...own, compression: { ...own.compression, strategy: 'recent-first' } },
    instructions: { text: system, tokens: await counter.count(system) },
    scans: new Map(),
  };
}
