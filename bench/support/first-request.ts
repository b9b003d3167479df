import { join } from 'node:path';
import type { Draft, Host } from '../../src/core/types/api';
import type { Content } from '../../src/core/types/content';
import type { ChatSession } from '../../src/core/chat/session';
import type { Leeway } from '../../src/core/leeway';
import type { Settings } from '../../src/core/types/settings';
import type { Connection } from '../../src/gemini/connection';
import { createLeeway } from '../../src/runtime';
import { loadTokenizer } from '../../src/tokenizer';
import { inScratch } from './scratch';

export const distDir = join(__dirname, '..', '..', 'dist');

export const tokenizer = loadTokenizer(join(distDir, 'vocabulary.bin'));

export const HOST: Host = {
  confirm: async () => 'no',
  readOptions: () => ({}),
  instructions: async () => undefined,
  background: false,
};

/** Runs work on the whole product, with an empty store. With no connection, no model can help. */
export function withLeeway<T>(
  settings: () => Settings,
  work: (leeway: Leeway, home: string) => Promise<T>,
  connection?: Connection,
): Promise<T> {
  return inScratch(async (home) => {
    const { leeway, dispose } = createLeeway({
      distDir,
      home,
      workspace: 'bench',
      settings,
      connect: async () => connection,
      log: { info() {}, warn: console.error },
    });
    try {
      return await work(leeway, home);
    } finally {
      await dispose();
    }
  });
}

/** All the text of the request that sending the draft would make. A request over the budget is an error. */
export async function firstRequest(chat: ChatSession, draft: Draft, budget: number): Promise<string> {
  const { body, tokens } = await chat.nextRequest(draft);
  const texts = (body as { contents: Content[] }).contents.flatMap(({ parts }) =>
    parts.map(({ text }) => text ?? ''),
  );
  const counted = texts.reduce((sum, text) => sum + tokenizer.count(text), 0);
  if (Math.max(tokens, counted) > budget) {
    throw new Error(`A request of ${Math.max(tokens, counted)} tokens exceeds the budget of ${budget}.`);
  }
  return texts.join('\n');
}

export function share(hits: number, total: number): string {
  return `${((100 * hits) / total).toFixed(1)}%`;
}
