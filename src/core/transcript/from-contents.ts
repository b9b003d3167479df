import type { TokenizerPort } from '../ports';
import type { Content, Message } from '../types';
import { newId } from '../util/hash';

/** Handing the worker more at once would hold up this thread. */
const BATCH = { messages: 2000, characters: 2_000_000 };

/** Counts a conversation from elsewhere, and links it into one branch of a transcript. */
export async function messagesOf(
  contents: readonly Content[],
  tokenizer: TokenizerPort,
  at: number,
): Promise<Message[]> {
  const messages: Message[] = [];
  while (messages.length < contents.length) {
    const batch: Content[] = [];
    let characters = 0;
    for (const content of contents.slice(messages.length, messages.length + BATCH.messages)) {
      if (characters >= BATCH.characters) break;
      batch.push(content);
      for (const { text = '' } of content.parts) characters += text.length;
    }
    const counts = await tokenizer.countParts(batch.map(({ parts }) => parts));
    for (const [index, { role, parts }] of batch.entries()) {
      const parent = messages.at(-1)?.id ?? null;
      messages.push({ kind: 'message', id: newId(), at, parent, role, parts, tokens: counts[index] ?? 0 });
    }
  }
  return messages;
}
