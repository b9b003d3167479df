import type { TokenizerPort } from '../ports';
import type { Content, Message } from '../types';
import { newId } from '../util/hash';
import { forEachWithPauses } from '../util/yield';

/** Counts a conversation from elsewhere, and links it into one branch of a transcript. */
export async function messagesOf(
  contents: readonly Content[],
  tokenizer: Pick<TokenizerPort, 'countParts'>,
  at: number,
): Promise<Message[]> {
  const counts = await tokenizer.countParts(contents.map(({ parts }) => parts));
  const messages: Message[] = [];
  await forEachWithPauses(contents, ({ role, parts }, index) => {
    const parent = messages.at(-1)?.id ?? null;
    messages.push({ kind: 'message', id: newId(), at, parent, role, parts, tokens: counts[index] ?? 0 });
  });
  return messages;
}
