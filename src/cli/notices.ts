import {
  describeBudget,
  describeUsage,
  formatCount,
  formatShort,
  formatUsd,
  progressBar,
  tokensOfReply,
  type Action,
  type CompressionReport,
  type Message,
  type Meter,
  type Notice,
} from '../core/common';
import { oneLine } from './terminal';

const LISTED_ITEMS = 20;

const SETTING_HINTS = new Map([
  ['maxContextTokens', 'The cap is set with --max-context.'],
  ['focusTokens', 'Set the room for attachments with --focus.'],
  ['model', 'The model is set with --model.'],
  ['baseUrl', 'The endpoint is set by GOOGLE_GEMINI_BASE_URL, or GOOGLE_VERTEX_BASE_URL for Vertex AI.'],
]);

/** A notice as lines of text. `saved` says whether the chat outlives this run. */
export function describeNotice(
  { level, text, detail, list = [], actions = [] }: Notice,
  saved: boolean,
): string {
  const more = list.length - LISTED_ITEMS;
  const lines = [
    level === 'info' ? text : `${level}: ${text}`,
    ...(detail?.split('\n') ?? []),
    ...list.slice(0, LISTED_ITEMS).map((item) => `- ${oneLine(item)}`),
    ...(more > 0 ? [`- and ${formatCount(more)} more`] : []),
    ...new Set(actions.flatMap((action) => hintFor(action, saved) ?? [])),
  ];
  return lines.join('\n  ');
}

/** What to do in a terminal in place of pressing a button. Some buttons have no counterpart. */
function hintFor(action: Action, saved: boolean): string | undefined {
  switch (action.kind) {
    case 'retry':
      return saved
        ? 'Ask again with the same --chat to retry.'
        : 'Run the command again to retry. With no --chat NAME, it starts afresh.';
    case 'continue':
      return saved
        ? 'For the rest, ask "Continue" with the same --chat.'
        : 'With --chat NAME, a reply is saved and you can ask for the rest.';
    case 'sendAsTyped':
      return 'To send it as typed, add --allow-secrets.';
    case 'setApiKey':
      return 'Set GEMINI_API_KEY to a key from https://aistudio.google.com/apikey.';
    case 'signIn':
      return 'To sign in with Vertex AI instead of a key, run "gcloud auth application-default login" and set GOOGLE_GENAI_USE_VERTEXAI=true and GOOGLE_CLOUD_PROJECT.';
    case 'selectModel':
      return SETTING_HINTS.get('model');
    case 'compress':
      return 'A chat is compressed when it needs to be; --strategy chooses how.';
    case 'newChat':
      return saved ? 'Another --chat name starts a new chat.' : undefined;
    case 'openSetting':
      return SETTING_HINTS.get(action.setting);
    case 'openLink':
      return `${action.label}: ${action.url}`;
    case 'attach':
    case 'openDashboard':
    case 'showLog':
      return undefined;
  }
}

/** The context that the next question starts from, and what the reply took. */
export function describeMeter(meter: Meter, reply: Message['reply']): string {
  const { tokens, budget, model, tier, spentUsd, focusRoom, recallRoom = 0 } = meter;
  const recall = Math.min(recallRoom, budget.tokens - tokens);
  const sent = reply && tokensOfReply(reply);
  const facts = [
    model,
    sent && `${formatCount(sent.input)} tokens in, ${formatCount(sent.output)} out`,
    reply?.used && `${formatCount(reply.used.requests)} requests`,
    tier === 'free'
      ? 'free tier'
      : spentUsd > 0 && `${formatUsd(spentUsd)} spent in this chat${tier ? '' : ', if billed'}`,
    meter.assumesPrice && 'at the dearest known price',
  ];
  const usage = [
    `${describeUsage(tokens, budget.tokens)} of ${describeBudget(budget)}`,
    focusRoom && `${formatCount(focusRoom)} of them room for the next question’s Focus`,
    recall > 0 && `and a question may recall up to ${formatCount(recall)} more`,
  ];
  return `${progressBar(tokens, budget.tokens)} ${usage.filter(Boolean).join(', ')}\n${facts.filter(Boolean).join(' · ')}`;
}

export function describeCompression({ before, after }: CompressionReport): string {
  const messages = `${formatCount(before.messages)} → ${formatCount(after.messages)} messages`;
  return `Compressed the context: ${messages}, ${formatShort(before.tokens)} → ${formatShort(after.tokens)} tokens.`;
}
