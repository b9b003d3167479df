import type { Summary } from '../types';
import type { CountedText } from './plan-input';
import type { TokenCounter } from './token-counter';

/** A model may drop or reword anything when it summarises, so what the user wrote in a summary is kept apart too. */

function linesOf(text = ''): string[] {
  return text.split('\n').flatMap((line) => line.trim() || []);
}

/** The lines of an edited summary that the user wrote, in this edit or an earlier one. */
export function userLinesOf(edited: string, before: Summary | undefined): string {
  const own = new Set(linesOf(before?.userText?.text));
  const given = new Set(linesOf(before?.text));
  return linesOf(edited)
    .filter((line) => own.has(line) || !given.has(line))
    .join('\n');
}

/** Adds the user's lines to a summary that lacks them. Where there is no summary, they make one. */
export async function withUserText(
  summary: Summary | undefined,
  userText: CountedText,
  firstMessage: string,
  counter: TokenCounter,
): Promise<Summary> {
  const missing = linesOf(userText.text).filter((line) => !summary?.text.includes(line));
  const text = [summary?.text, missing.join('\n')].filter(Boolean).join('\n\n');
  const { tokens } = await counter.sizeOf([{ text }]);
  return { ...summary, text, tokens, through: summary?.through ?? firstMessage, userText };
}
