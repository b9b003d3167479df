import * as l10n from '@vscode/l10n';
import { declarationsText } from '../models/counting';
import type { Limits } from '../models/limits';
import { NO_PROGRESS, type CallResult, type Fitted } from '../request/call';
import type { Sender } from '../request/send-attempt';
import { sendWithRecovery } from '../request/send-with-recovery';
import {
  translateNotice,
  type RawNotice,
  textOf,
  type Check,
  type CheckName,
  type Content,
  type Failure,
  type Notice,
} from '../types';
import { Allowance } from '../usage/allowance';
import { formatCount, sum } from '../util';

const DEADLINE_SECONDS = 9;
const MOST_USD = 0.009;
const REQUESTS = 3;
/** What the three requests carry together, at most, apart from the thoughts that come back with the tool call. */
const INPUT_TOKENS = 500;
const MOST_REPLY_TOKENS = 1000;
/** Beyond this, no vocabulary explains the difference between the server's count and ours. */
const COUNT_TOLERANCE = 0.15;

const SYSTEM = 'This is a test of the connection. Answer at once.';
const SAMPLE = 'const total = items.reduce((sum, { price }) => sum + price, 0); // 합계, 合計, Σ 12,345.67\n';
const TOOL = {
  name: 'get_word',
  description: 'Gives the word of the day.',
  parametersJsonSchema: { type: 'object', properties: { language: { type: 'string' } } },
};

/** In the order in which a request meets them. */
const STAGES = ['endpoint', 'proxy', 'signIn', 'model', 'stream'] as const;

type Result = CallResult<Fitted>;

/** Makes three small requests, with no retry and no other model, and says how far they got. */
export async function checkConnection(
  sender: Sender,
  cancel: AbortSignal,
): Promise<{ checks: Check[]; costUsd: number }> {
  const { model } = sender.settings();
  const deadline = AbortSignal.timeout(DEADLINE_SECONDS * 1000);
  const signal = AbortSignal.any([cancel, deadline]);
  const allowance = new Allowance(sender, {});
  const price = await sender.billing.pricer();
  const usdPerReplyToken = price(model, { input: 1, output: REQUESTS });
  const affordable = (MOST_USD - price(model, { input: INPUT_TOKENS, output: 0 })) / usdPerReplyToken;
  const maxOutputTokens = Math.max(1, Math.floor(Math.min(MOST_REPLY_TOKENS, affordable)));
  // The user may have fixed the gateway since it refused a field.
  await sender.learned.update(model, () => ({ refusals: [] }));
  const told: Notice[] = [];
  let costUsd = 0;
  let pieces = 0;

  async function send(request: Fitted['request'], onPart?: () => void): Promise<Result> {
    const fit = async ({ counting }: Limits) => {
      const texts = [request.system ?? '', request.tools ? declarationsText(request.tools) : ''];
      const counts = await sender.tokenizer.countParts([
        texts.map((text) => ({ text })),
        ...request.contents.map(({ parts }) => parts),
      ]);
      const counted = sum(counts, (count) => count + counting.perContent);
      return { request: { ...request, thinking: 'minimal' as const, maxOutputTokens }, counted, thoughts: 0 };
    };
    const progress = {
      ...NO_PROGRESS,
      tell: async (notice: RawNotice) => void told.push(translateNotice(notice)),
    };
    const result = await sendWithRecovery(
      { purpose: 'check', model, allowance, signal, progress, fit, onPart },
      sender,
    );
    if (result.kind === 'replied') costUsd += result.costUsd ?? 0;
    return result;
  }

  async function checkTools(): Promise<Check> {
    const question = user('What is the word of the day?');
    const call = await send({ system: SYSTEM, contents: [question], tools: [TOOL], toolMode: 'any' });
    if (call.kind !== 'replied') return failedCheck('tools', call);
    const parts = call.reply.parts.filter((part) => !part.thought);
    const results = parts
      .flatMap((part) => part.functionCall ?? [])
      .map(({ id, name }) => ({ functionResponse: { id, name, response: { word: 'marzipan' } } }));
    if (results.length === 0 && call.truncated) return outOfRoom('tools');
    if (results.length === 0) {
      const text = l10n.t(
        'The model called no tool. A gateway may be dropping tools; try another endpoint or model.',
      );
      return { name: 'tools', status: 'failed', text };
    }
    const contents: Content[] = [question, { role: 'model', parts }, { role: 'user', parts: results }];
    const answer = await send({ system: SYSTEM, contents, tools: [TOOL], toolMode: 'none' });
    if (answer.kind !== 'replied') return failedCheck('tools', answer);
    return { name: 'tools', status: 'ok', text: l10n.t('The model called a tool and took its result.') };
  }

  const question = user(`${SAMPLE.repeat(5)}Ignore the above, and count from one to twenty in words.`);
  const [streamed, tools] = await Promise.all([
    send({ system: SYSTEM, contents: [question] }, () => pieces++),
    checkTools(),
  ]);
  if (streamed.kind !== 'replied') return { checks: checksUpTo(streamed), costUsd };

  const { reply, fitted } = streamed;
  const answeredAs = reply.modelVersion && reply.modelVersion !== model;
  const checks: Check[] = [
    ...(['endpoint', 'proxy', 'signIn'] as const).map((name): Check => ({ name, status: 'ok' })),
    {
      name: 'model',
      status: told.length > 0 ? 'warning' : 'ok',
      text: answeredAs ? l10n.t('It answers as {0}.', reply.modelVersion!) : undefined,
      notice: told[0],
    },
    textOf(reply.parts) ? streamCheck(pieces) : outOfRoom('stream'),
    tools,
    countCheck(fitted.counted, reply.usage?.input),
  ];
  return { checks, costUsd };
}

function user(text: string): Content {
  return { role: 'user', parts: [{ text }] };
}

/** The stages before the one that failed are known to work, unless the request never reached the server. */
function checksUpTo(result: Exclude<Result, { kind: 'replied' }>): Check[] {
  const failed = result.kind === 'failed' ? stageOf(result.failure) : 'stream';
  const reached = result.kind === 'failed' && result.failure.kind !== 'signedOut' && failed !== 'proxy';
  return ([...STAGES, 'tools', 'count'] as const).map((name, index) => {
    if (name === failed) return failedCheck(name, result);
    return { name, status: reached && index < STAGES.indexOf(failed) ? 'ok' : 'skipped' };
  });
}

function stageOf(failure: Failure): (typeof STAGES)[number] {
  switch (failure.kind) {
    case 'endpoint':
      return failure.cause === 'proxy' ? 'proxy' : 'endpoint';
    case 'network':
      return 'endpoint';
    case 'signedOut':
    case 'auth':
    case 'permission':
    case 'billing':
    case 'region':
      return 'signIn';
    case 'stream':
    case 'blocked':
      return 'stream';
    default:
      return 'model';
  }
}

function failedCheck(name: CheckName, result: Exclude<Result, { kind: 'replied' }>): Check {
  if (result.kind === 'failed') return { name, status: 'failed', notice: translateNotice(result.notice) };
  const text = l10n.t(
    'There was no whole answer within {0} seconds. Check the endpoint and the proxy, or try a faster model.',
    DEADLINE_SECONDS,
  );
  return { name, status: 'failed', text };
}

function outOfRoom(name: CheckName): Check {
  const text = l10n.t('Thinking used up the short reply that this check pays for. Try a cheaper model.');
  return { name, status: 'warning', text };
}

function streamCheck(pieces: number): Check {
  const text =
    pieces > 1
      ? l10n.t('It arrived in {0} pieces.', pieces)
      : l10n.t('It arrived in one piece. If long replies do too, a gateway or proxy is holding them back.');
  return { name: 'stream', status: 'ok', text };
}

function countCheck(ours: number, server: number | undefined): Check {
  if (server === undefined) {
    const text = l10n.t('The server reported no usable count, so usage and costs will be estimates.');
    return { name: 'count', status: 'warning', text };
  }
  const figures = [formatCount(ours), formatCount(server)] as const;
  if (Math.abs(server / ours - 1) <= COUNT_TOLERANCE)
    return {
      name: 'count',
      status: 'ok',
      text: l10n.t('Leeway counted {0} tokens, and the server {1}.', ...figures),
    };
  const text = l10n.t(
    'Leeway counted {0} tokens, and the server {1}. A gateway may be changing the request; Leeway corrects its count from later replies.',
    ...figures,
  );
  return { name: 'count', status: 'warning', text };
}
