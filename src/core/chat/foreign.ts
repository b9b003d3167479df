import * as l10n from '@vscode/l10n';
import { accountOf } from '../context/account';
import { CannotFit } from '../context/essentials';
import { plan, type Plan } from '../context/planner';
import { Recall } from '../context/recall';
import { Ruler } from '../context/ruler';
import { pasteId } from '../context/subject';
import type { Services } from '../services';
import { messagesOf } from '../transcript/from-contents';
import { isQuestion, readHistory } from '../transcript/history';
import type { ExternalRequest, Failure, Host, Notice, Part } from '../types';
import { formatUsd, tokensOf } from '../util';
import { newId } from '../util/hash';
import { USUAL_REPLY_TOKENS } from './measuring';

export interface Caller {
  onPart(part: Part): void;
  confirm: Host['confirm'];
  signal: AbortSignal;
}

export type ExternalResult =
  { kind: 'answered' | 'stopped' } | { kind: 'failed'; notice: Notice; failure?: Failure };

/** Answers a conversation that another extension owns: fitted without a model, and with only its usage stored. */
export async function completeForeign(
  request: ExternalRequest,
  caller: Caller,
  services: Services,
): Promise<ExternalResult> {
  const { library, clock, accountant, gateway, log } = services;
  const { signal } = caller;
  const settings = services.settings();
  const ruler = new Ruler(library);
  const contents = [...request.contents];
  // Gemini takes no request that ends with its own turn.
  if (contents.at(-1)?.role !== 'user') contents.push({ role: 'user', parts: [{ text: 'Continue.' }] });
  if (!contents.some(isQuestion)) contents.unshift({ role: 'user', parts: [{ text: 'Begin.' }] });
  const history = readHistory(await messagesOf(contents, library, clock.now()));
  const { system = '', toolMode } = request;
  const tools = request.tools?.length ? request.tools : undefined;
  const subject = {
    chat: newId(),
    history,
    settings,
    instructions: { text: system, tokens: await ruler.count(system) },
    scans: new Map(),
    foreign: { tools, toolTokens: tools ? await ruler.count(JSON.stringify(tools)) : 0 },
  };
  const desk = { library, clock, ruler, recall: new Recall(subject.chat, library) };
  const whole = subject.instructions.tokens + subject.foreign.toolTokens + tokensOf(history.messages);

  const input = Math.min(whole, (await accountant.limits(request.model)).budget.tokens);
  const costUsd = (await accountant.pricer())(request.model, { input, output: USUAL_REPLY_TOKENS });
  if (!(await accountant.clearDailyCap(costUsd, caller.confirm, signal))) {
    return refusal(
      l10n.t('Nothing was sent: it would pass the daily cap of {0}.', formatUsd(settings.dailyCapUsd)),
    );
  }

  const tell = ({ text, detail = '' }: Notice) => Promise.resolve(log.info(`${text} ${detail}`));
  let recorded = false;
  try {
    const result = await gateway.send<Plan>({
      purpose: 'provider',
      model: request.model,
      signal,
      witness: {
        tell,
        show: () => undefined,
        confirm: caller.confirm,
      },
      fit: async (limits) => {
        const planned = await plan(subject, limits, desk, { signal, summarise: () => Promise.resolve({}) });
        const cut = planned.survey.view.hasGap || planned.slots.some(({ abridged }) => abridged);
        return {
          ...planned,
          request: { ...planned.request, toolMode: tools && toolMode, thinking: settings.thinkingLevel },
          leftOutTokens: cut ? Math.max(1, whole - planned.counted) : undefined,
        };
      },
      commit: async (planned) => {
        const { tellings, prevented } = accountOf(planned, await gateway.audience());
        for (const { notice } of tellings) await tell(notice);
        if (!prevented || recorded) return;
        recorded = true;
        await accountant.record({ kind: 'overflow', at: clock.now(), how: 'prevented', ...prevented });
      },
      repair: () => Promise.resolve(void (history.repairedBefore = history.messages.length)),
      onPart: (part) => caller.onPart(part),
      // What the caller has been given cannot be taken back, so another attempt would say it twice.
      onPartial: ({ reply }) => Promise.resolve(reply.parts.every(({ thought }) => thought)),
    });
    if (result.kind === 'failed') return { kind: 'failed', notice: result.notice, failure: result.failure };
    if (result.kind === 'stopped') return result;
    return result.truncated
      ? refusal(l10n.t('The reply met the output limit of {0} and is unfinished.', result.model))
      : { kind: 'answered' };
  } catch (error) {
    if (error instanceof CannotFit) return { kind: 'failed', notice: error.notice };
    throw error;
  } finally {
    await library.release(history.messages.filter(isQuestion).slice(-1).map(pasteId));
  }
}

function refusal(text: string): ExternalResult {
  return { kind: 'failed', notice: { level: 'error', text } };
}
