import type { AnswerItem } from '../types';

/** The server's figures for all of a reply's requests, if it gave any. Output includes thinking. */
export function tokensOfReply({
  used,
  usage,
}: Pick<AnswerItem, 'used' | 'usage'>): { input: number; output: number } | undefined {
  return used ?? (usage && { input: usage.input, output: usage.output + usage.thinking });
}
