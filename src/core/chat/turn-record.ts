import { questionText } from '../context/context-state';
import { tokensByAttachment } from '../context/count-context';
import type { Plan } from '../context/planner';
import { readingsIn } from '../context/segments';
import type { Sent } from '../request/call';
import { topicOf } from '../retrieval/terms';
import { textOf, toServerTokens, type Meter, type RecordOf } from '../types';
import { hashOf } from '../util/hash';

type TurnRecord = RecordOf<'turn'>;

/** Why a turn's first request does not begin with the one before it, as far as the plan shows. */
export function prefixBreakOf({ compression, newReadings, state }: Plan): TurnRecord['prefixBreak'] {
  const { history, instructions } = state;
  const previous = history.messages.findLast(({ reply }) => reply);
  if (!previous) return undefined;
  if (compression) return 'compression';
  if (previous.reply?.model !== state.limits.model) return 'model';
  if (previous.reply.instructions !== hashOf(instructions.text)) return 'instructions';
  const dropsText = newReadings.some(
    ({ fresh, mode, replaces }) => replaces || (fresh && mode === 'focus' && history.focus.length > 0),
  );
  if (dropsText) return 'attachments';
  if (history.anchor) return undefined;
  return (history.checkpoints.at(-1)?.at ?? 0) >= previous.at ? 'compression' : 'edit';
}

/** What the ledger keeps of an answered question: figures and hashes, and none of its text. */
export function turnRecordOf({ fitted, reply, model }: Sent<Plan>, meter: Meter): Omit<TurnRecord, 'at'> {
  const { state, segments, recalled } = fitted;
  const message = state.question;
  const question = questionText(state);
  const said = `${question.slice(0, 20_000)}\n${textOf(reply.parts)}`.toLowerCase();
  const words = new Set(said.split(/[^\p{L}\p{N}._-]+/u).map((word) => word.replace(/\.$/, '')));
  const excerpts = readingsIn(segments).flatMap((reading) => reading.excerpts);
  const named = new Set(
    excerpts.flatMap(({ attachment, path }) =>
      words.has(path.slice(path.lastIndexOf('/') + 1).toLowerCase()) ? [attachment] : [],
    ),
  );
  const sizes = tokensByAttachment(segments);
  return {
    kind: 'turn',
    message: message.id,
    model,
    context: meter.tokens,
    stable: meter.stable,
    budget: meter.budget.tokens,
    questionTokens: message.tokens,
    recalledTokens: recalled && toServerTokens(recalled.tokens, state.limits),
    usage: reply.usage,
    topic: topicOf(question),
    attachments: state.attached.map(({ attachment: { id, label }, scan, mode, isNew }) => ({
      id,
      label,
      tokens: sizes.get(id) ?? 0,
      generatedTokens: mode === 'whole' ? scan.generatedTokens : 0,
      referred: isNew || named.has(id) || said.includes(label.toLowerCase()),
    })),
  };
}
