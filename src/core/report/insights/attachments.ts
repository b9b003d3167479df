import * as l10n from '@vscode/l10n';
import { inputCost, type PriceList } from '../../monitor/totals';
import { formatShort, percentOf } from '../../util';
import { savingPerTurn, type Evidence, type Insight, type Turn } from './insight';

type TurnAttachment = Turn['attachments'][number];

const UNUSED_TURNS = 5;
const GENERATED_TURNS = 3;
const LEAST_TOKENS = 2000;
const GENERATED_SHARE_OF_CONTEXT = 0.2;
/** An attachment that is generated to this share has nothing else worth keeping. */
const WHOLLY_GENERATED = 0.9;

interface Sent {
  chat: string;
  title: string;
  /** The chat's last turn, and the attachment as it went with that turn and those just before it. */
  turn: Turn;
  last: TurnAttachment;
  run: TurnAttachment[];
}

/** Each attachment that the chats of this workspace still send, with its unbroken run of turns. */
function* stillSent({ chats }: Evidence): Iterable<Sent> {
  for (const { id, title, turns } of chats) {
    if (title === undefined) continue;
    let runs = new Map<string, TurnAttachment[]>();
    for (const turn of turns) {
      const earlier = runs;
      runs = new Map(turn.attachments.map((each) => [each.id, earlier.get(each.id) ?? []]));
      for (const each of turn.attachments) runs.get(each.id)!.push(each);
    }
    for (const run of runs.values()) yield { chat: id, title, turn: turns.at(-1)!, run, last: run.at(-1)! };
  }
}

/** One piece of advice for an attachment is enough, and the more particular one goes first. */
export function* wastefulAttachments(evidence: Evidence): Iterable<Insight> {
  for (const sent of stillSent(evidence)) {
    const insight = generatedFiles(sent, evidence.prices) ?? unusedAttachment(sent, evidence.prices);
    if (insight) yield insight;
  }
}

function unusedAttachment({ chat, title, turn, run, last }: Sent, prices: PriceList): Insight | undefined {
  const unused = run.length - 1 - run.findLastIndex((each) => each.referred);
  // One that was of use before must be idle for longer than it was in use.
  if (unused < Math.max(UNUSED_TURNS, run.length - unused) || last.tokens < LEAST_TOKENS) return undefined;
  return {
    id: `unused/${chat}/${last.id}`,
    title: l10n.t('{0} is sent but not used', last.label),
    evidence: l10n.t(
      'It went with each of the last {0} turns of “{1}”, and no question or answer named it or its files.',
      unused,
      title,
    ),
    saving: savingPerTurn(last.tokens, inputCost(turn, last.tokens, prices)),
    action: { kind: 'leaveOut', chat, attachment: last.id },
  };
}

function generatedFiles({ chat, title, turn, run, last }: Sent, prices: PriceList): Insight | undefined {
  const least = Math.max(LEAST_TOKENS, turn.context * GENERATED_SHARE_OF_CONTEXT);
  const turns = run.length - 1 - run.findLastIndex((each) => each.generatedTokens < least);
  if (turns < GENERATED_TURNS) return undefined;
  const tokens = last.generatedTokens;
  return {
    id: `generated/${chat}/${last.id}`,
    title: l10n.t('Generated files are filling the window'),
    evidence: l10n.t(
      'Lockfiles and generated files in {0} take {1} tokens, {2}% of the context of “{3}”, and went with the last {4} turns.',
      last.label,
      formatShort(tokens),
      percentOf(tokens, turn.context),
      title,
      turns,
    ),
    saving: savingPerTurn(tokens, inputCost(turn, tokens, prices)),
    action: {
      kind: tokens >= last.tokens * WHOLLY_GENERATED ? 'leaveOut' : 'ignoreFiles',
      chat,
      attachment: last.id,
    },
  };
}
