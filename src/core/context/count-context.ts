import { labelOf } from '../transcript/title';
import { textOf, type Breakdown, type ContextItem, type Message, type Meter } from '../types';
import { sum, tokensOf } from '../util';
import type { ContextState } from './context-state';
import { readingsIn, type RequestSegment } from './segments';
import { TokenManager, type TokenStatus } from './token-manager';

const LARGEST = 10;

/** A request with what is yet to be read into it, in local tokens. */
type Contents = Pick<ContextState, 'segments' | 'unread'> & { unfocused?: number };

type ContextCount = Pick<Meter, 'tokens' | 'breakdown' | 'stable' | 'level' | 'measured'> & {
  status: TokenStatus;
  shouldCompress: boolean;
};

function sizeOf({ tokens, thoughts }: RequestSegment, scale: number): number {
  return tokens * scale + thoughts;
}

/**
 * Turns local counts into the server's. Where the last reply reported its usage, the figure starts from that
 * report, and only what has changed since is counted here.
 */
export function countContext(state: ContextState, contents: Contents = state, draft?: Message): ContextCount {
  const { history, instructions, settings, limits, toolTokens, offersTools } = state;
  const { scale } = limits;
  const { segments, unread, unfocused = 0 } = contents;
  const size = (segment: RequestSegment) => sizeOf(segment, scale);
  const breakdown: Breakdown = {
    instructions: (instructions.tokens + (offersTools ? toolTokens : 0)) * scale,
    summary: 0,
    pins: 0,
    messages: 0,
    attachments: (unread + unfocused) * scale,
    toolResults: 0,
    draft: 0,
  };
  for (const segment of segments)
    breakdown[draft && segment.message === draft ? 'draft' : segment.category] += size(segment);
  const counted = sum(Object.values<number>({ ...breakdown }), (tokens) => tokens);

  const manager = new TokenManager(limits.budget.tokens, settings.thresholds);
  const anchor = segments.findLast(({ message }) => message && message === history.anchor);
  const reply = anchor?.message?.reply;
  let added = counted;
  if (anchor && reply?.usage && reply.model === limits.model && !anchor.abridged) {
    // Sent back, the reply is a `Content` of its own.
    const output = reply.usage.output + limits.counting.perContent;
    manager.updateTokenUsage({ ...reply.usage, output, thinking: anchor.thoughts });
    added -= reply.request.counted * scale + reply.request.thoughts + size(anchor);
  }
  const tokens = Math.max(0, Math.round(manager.getCurrentUsage() + added));
  const flexible = Math.round((tokensOf(segments.filter((segment) => segment.flexible)) + unfocused) * scale);
  const stable = Math.max(0, tokens - flexible);
  const unsent = Math.round(breakdown.draft + (unread + unfocused) * scale);
  const projected = stable - manager.getCurrentUsage();
  return {
    tokens,
    stable,
    breakdown: reconcile(breakdown, tokens),
    measured: Math.max(0, Math.min(tokens - unsent, manager.getCurrentUsage())),
    level: manager.getLevel(projected),
    status: manager.checkTokenLimit(projected),
    shouldCompress: manager.shouldCompress(projected),
  };
}

/**
 * Makes the parts add up to the total. What the server counted beyond our count belongs to the messages. A shortfall
 * may be in any part that was sent, so each of them gives its share.
 */
function reconcile(counted: Breakdown, total: number): Breakdown {
  const breakdown = { ...counted, draft: Math.min(total, Math.round(counted.draft)) };
  const sent = ['messages', 'attachments', 'toolResults', 'pins', 'summary', 'instructions'] as const;
  const share = Math.min(1, (total - breakdown.draft) / (sum(sent, (key) => counted[key]) || 1));
  for (const key of sent) breakdown[key] = Math.floor(counted[key] * share);
  const rest = sent.find((key) => counted[key] > 0) ?? (counted.draft > 0 ? 'draft' : 'messages');
  breakdown[rest] += total - breakdown.draft - sum(sent, (key) => breakdown[key]);
  return breakdown;
}

/** The messages and attachments that take the most room, largest first. */
export function largestOf(
  { history, attached, focused, limits }: ContextState,
  { segments, unfocused = 0 }: Contents,
  draft?: Message,
): ContextItem[] {
  const { marks, attachments, detached } = history;
  const messages: ContextItem[] = [];
  for (const segment of segments.toReversed()) {
    const { message } = segment;
    const tokens = Math.round(sizeOf(segment, limits.scale));
    if (!message || message === draft || segment.category === 'toolResults') continue;
    if (tokens <= (messages[LARGEST - 1]?.tokens ?? -1)) continue;
    const { id, parts } = message;
    const pinned = marks.get(id) === 'pinned';
    messages.push({ id, kind: 'message', label: labelOf(textOf(parts)), tokens, pinned, item: id });
    messages.sort((a, b) => b.tokens - a.tokens).splice(LARGEST);
  }

  const sizes = tokensByAttachment(segments);
  // A Focus that is not made yet is shared out by size.
  const unfocusedShare = unfocused / (tokensOf(focused) || 1);
  for (const { attachment, tokens } of unfocused > 0 ? focused : [])
    sizes.set(attachment.id, tokens * unfocusedShare);
  for (const { attachment, scan, mode } of attached)
    if (mode === 'whole') sizes.set(attachment.id, scan.wholeTokens);
  const files = [...sizes].flatMap(([id, size]): ContextItem[] => {
    const known = attachments.get(id);
    const { label, question: item } = (known ? { ...known.attachment, ...known } : detached.get(id)) ?? {};
    const tokens = Math.round(size * limits.scale);
    if (label === undefined || item === undefined || item === draft?.id || tokens === 0) return [];
    return [{ id, kind: 'attachment', label, tokens, pinned: marks.get(id) === 'pinned', item }];
  });
  return [...messages, ...files].sort((a, b) => b.tokens - a.tokens).slice(0, LARGEST);
}

export function tokensByAttachment(segments: readonly RequestSegment[]): Map<string, number> {
  const totals = new Map<string, number>();
  for (const { excerpts } of readingsIn(segments)) {
    for (const { attachment, tokens } of excerpts) {
      totals.set(attachment, (totals.get(attachment) ?? 0) + tokens);
    }
  }
  return totals;
}
