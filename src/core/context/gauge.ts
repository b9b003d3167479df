import { textOf, type Breakdown, type ContextItem, type Meter } from '../types';
import { sum, tokensOf } from '../util';
import type { Slot } from './slots';
import type { Survey } from './survey';
import { TokenManager, type TokenStatus } from './token-manager';

const LARGEST = 10;
const LABEL_LENGTH = 80;

/** A view with what is yet to be read into it, in local tokens. */
export interface Load {
  slots: readonly Slot[];
  unread: number;
  /** The focus that is yet to be made. */
  unfocused: number;
  /** The question is a draft, not yet sent. */
  drafting: boolean;
}

type Gauge = Pick<Meter, 'tokens' | 'breakdown' | 'stable' | 'level' | 'measured'> & {
  status: TokenStatus;
  shouldCompress: boolean;
};

export function labelOf(text: string): string {
  return text
    .slice(0, LABEL_LENGTH * 4)
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, LABEL_LENGTH)
    .replace(/[\ud800-\udbff]$/, '');
}

function sizeOf({ tokens, thoughts }: Slot, scale: number): number {
  return tokens * scale + thoughts;
}

/**
 * Turns local counts into the server's. Where the last reply reported its usage, the figure starts from that
 * report, and only what has changed since is counted here.
 */
export function gauge(survey: Survey, load: Load): Gauge {
  const { subject, limits, essentials, offersTools } = survey;
  const { scale } = limits;
  const { slots } = load;
  const size = (slot: Slot) => sizeOf(slot, scale);
  const draft = load.drafting ? essentials.steps.question.message : undefined;
  const breakdown: Breakdown = {
    instructions: (subject.instructions.tokens + (offersTools ? essentials.toolTokens : 0)) * scale,
    summary: 0,
    pins: 0,
    messages: 0,
    attachments: (load.unread + load.unfocused) * scale,
    toolResults: 0,
    draft: 0,
  };
  for (const slot of slots)
    breakdown[draft && slot.message === draft ? 'draft' : slot.category] += size(slot);
  const counted = sum(Object.values<number>({ ...breakdown }), (tokens) => tokens);

  const manager = new TokenManager(limits.budget.tokens, subject.settings.thresholds);
  const anchor = slots.findLast(({ message }) => message && message === subject.history.anchor);
  const reply = anchor?.message?.reply;
  let added = counted;
  if (anchor && reply?.usage && reply.model === limits.model && !anchor.abridged) {
    manager.updateTokenUsage({ ...reply.usage, thinking: anchor.thoughts });
    added -= reply.request.counted * scale + reply.request.thoughts + size(anchor);
  }
  const tokens = Math.max(0, Math.round(manager.getCurrentUsage() + added));
  const flexible = Math.round((tokensOf(slots.filter((slot) => slot.flexible)) + load.unfocused) * scale);
  const stable = Math.max(0, tokens - flexible);
  const unsent = Math.round(breakdown.draft + (load.unread + load.unfocused) * scale);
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

/** Makes the parts add up to the total. What the server counted beyond our count belongs to the messages. */
function reconcile(counted: Breakdown, total: number): Breakdown {
  const breakdown = { ...counted };
  const keys = [
    'messages',
    'attachments',
    'toolResults',
    'pins',
    'summary',
    'instructions',
    'draft',
  ] as const;
  for (const key of keys) breakdown[key] = Math.round(breakdown[key]);
  let difference = total - sum(keys, (key) => breakdown[key]);
  for (const key of keys.toSorted((a, b) => Number(breakdown[a] === 0) - Number(breakdown[b] === 0))) {
    const change = Math.max(difference, -breakdown[key]);
    breakdown[key] += change;
    difference -= change;
  }
  return breakdown;
}

/** The messages and attachments that take the most room, largest first. */
export function largestOf({ subject, essentials, placed, limits }: Survey, load: Load): ContextItem[] {
  const { marks, attachments } = subject.history;
  const draft = load.drafting ? essentials.steps.question.message : undefined;
  const messages: ContextItem[] = [];
  for (const slot of load.slots.toReversed()) {
    const { message } = slot;
    const tokens = Math.round(sizeOf(slot, limits.scale));
    if (!message || message === draft || slot.category === 'toolResults') continue;
    if (tokens <= (messages[LARGEST - 1]?.tokens ?? -1)) continue;
    const { id, parts } = message;
    const pinned = marks.get(id) === 'pinned';
    messages.push({ id, kind: 'message', label: labelOf(textOf(parts)), tokens, pinned, item: id });
    messages.sort((a, b) => b.tokens - a.tokens).splice(LARGEST);
  }

  const inFocus = tokensByAttachment(load.slots);
  const files = placed.flatMap(({ attachment: { id, label }, scan, mode, pinned }): ContextItem[] => {
    const item = attachments.get(id)?.question;
    if (item === undefined || item === draft?.id) return [];
    const tokens = Math.round((mode === 'whole' ? scan.wholeTokens : (inFocus.get(id) ?? 0)) * limits.scale);
    return tokens > 0 ? [{ id, kind: 'attachment', label, tokens, pinned, item }] : [];
  });
  return [...messages, ...files].sort((a, b) => b.tokens - a.tokens).slice(0, LARGEST);
}

export function tokensByAttachment(slots: readonly Slot[]): Map<string, number> {
  const totals = new Map<string, number>();
  for (const { reading } of slots) {
    for (const { attachment, tokens } of reading?.excerpts ?? []) {
      totals.set(attachment, (totals.get(attachment) ?? 0) + tokens);
    }
  }
  return totals;
}

/** The gauge of a survey: its view, with whole attachments counted in before they are read. */
export function stableGauge(survey: Survey): Gauge {
  return gauge(survey, { slots: survey.view.slots, unread: survey.unread, unfocused: 0, drafting: false });
}
