import { phrase, type Wording } from '../util';

export const SUMMARY_SECTIONS = ['Goal', 'Constraints', 'Decisions', 'Open work', 'Identifiers'];

const SECTION = new RegExp(`^[#*\\s]{0,8}(${SUMMARY_SECTIONS.join('|')})\\b`, 'gim');

/** The words with which models decline, in the first person or not, in the languages that most chats are in. */
const REFUSAL = new RegExp(
  [
    String.raw`\b(sorry|apolog\w+|unfortunately|regret|as an ai|language model|i (must|have to) (decline|refuse))\b`,
    String.raw`\b(i|we)(['’]m| am| are)? ?(can['’]?t|cannot|can not|won['’]t|will not|do not|don['’]t|(un|not )able|not (allowed|permitted|going))`,
    String.raw`\b(can['’]?t|cannot|unable to|not able to|not possible to) (be )?(help|assist|comply|summari[sz]|provide|fulfil|process|do that)`,
    String.raw`\b(not|n['’]t) something (that )?i\b|\bviolates?\b.*\b(polic|guideline)`,
    'lo siento|no puedo|désolé|je ne peux|tut mir leid|ich kann .*nicht|não posso|не могу|извините',
    '抱歉|对不起|无法|申し訳|できません|죄송|수 없습니다',
  ].join('|'),
  'i',
);

const LEAST_CHARACTERS = 24;
/** A refusal comes first, and a summary may well quote one further on. */
const OPENING_CHARACTERS = 200;

function isRefusal(text: string): boolean {
  if ((text.match(SECTION)?.length ?? 0) >= 2) return false;
  return text.length < LEAST_CHARACTERS || REFUSAL.test(text.slice(0, OPENING_CHARACTERS));
}

/** Why a summary must not be used, if there is a reason. */
export function findSummaryProblem(
  summary: { text: string; tokens: number; truncated: boolean },
  inputTokens: number,
  room: number,
): Wording | undefined {
  if (summary.truncated) return phrase('The summary was cut off.');
  if (!summary.text) return phrase('The summary was empty.');
  if (isRefusal(summary.text)) return phrase('The model declined to summarise.');
  if (summary.tokens >= inputTokens) return phrase('The summary was no smaller than what it summarised.');
  return summary.tokens > room ? phrase('The summary was longer than its room.') : undefined;
}
