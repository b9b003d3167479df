import { tokensByAttachment } from '../../context/gauge';
import type { Plan } from '../../context/planner';
import { questionText } from '../../context/readings';
import type { Sent } from '../../request/call';
import { topicOf } from '../../retrieval/terms';
import { textOf, type Meter, type RecordOf } from '../../types';
import { hashOf } from '../../util/hash';

type TurnRecord = RecordOf<'turn'>;

/** Why a turn's first request does not begin with the one before it, as far as the plan shows. */
export function prefixBreakOf({ compression, readings, survey }: Plan): TurnRecord['prefixBreak'] {
  const { history, instructions } = survey.subject;
  const previous = history.messages.findLast(({ reply }) => reply);
  if (!previous) return undefined;
  if (compression) return 'compression';
  if (previous.reply?.model !== survey.limits.model) return 'model';
  if (previous.reply.instructions !== hashOf(instructions.text)) return 'instructions';
  const replaces = readings.some(
    ({ fresh, mode, attachments }) =>
      fresh &&
      (mode === 'focus' ? history.focus.length > 0 : attachments.some((id) => history.whole.has(id))),
  );
  if (replaces) return 'attachments';
  if (history.anchor) return undefined;
  return (history.checkpoints.at(-1)?.at ?? 0) >= previous.at ? 'compression' : 'edit';
}

/** What the ledger keeps of an answered question: figures and hashes, and none of its text. */
export function turnRecordOf(
  { fitted, reply, model }: Sent<Plan>,
  meter: Meter,
  rest: Pick<TurnRecord, 'at' | 'costUsd' | 'prefixBreak'>,
): TurnRecord {
  const { survey, slots } = fitted;
  const { message } = survey.essentials.steps.question;
  const question = questionText(survey);
  const said = `${question.slice(0, 20_000)}\n${textOf(reply.parts)}`.toLowerCase();
  const words = new Set(said.split(/[^\p{L}\p{N}._-]+/u).map((word) => word.replace(/\.$/, '')));
  const excerpts = slots.flatMap(({ reading }) => reading?.excerpts ?? []);
  const named = new Set(
    excerpts.flatMap(({ attachment, path }) =>
      words.has(path.slice(path.lastIndexOf('/') + 1).toLowerCase()) ? [attachment] : [],
    ),
  );
  const sizes = tokensByAttachment(slots);
  return {
    kind: 'turn',
    chat: survey.subject.chat,
    message: message.id,
    model,
    context: meter.tokens,
    stable: meter.stable,
    budget: meter.budget.tokens,
    questionTokens: message.tokens,
    usage: reply.usage,
    topic: topicOf(question),
    attachments: survey.placed.map(({ attachment: { id, label }, scan, mode, isNew }) => ({
      id,
      label,
      tokens: sizes.get(id) ?? 0,
      generatedTokens: mode === 'whole' ? scan.generatedTokens : 0,
      referred: isNew || named.has(id) || said.includes(label.toLowerCase()),
    })),
    ...rest,
  };
}
