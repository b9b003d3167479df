import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { ChatSession } from '../../src/core/chat/session';
import type { Leeway } from '../../src/core/leeway';
import { DEFAULT_SETTINGS } from '../../src/core/types/settings';
import type { ServerOptions } from '../../test/gemini-server';
import { withLeeway } from './first-request';

const root = join(__dirname, '..', '..');

/** Runs work on the whole product, signed in to a test server. That counts every request, so it has its own process. */
export async function withServer<T>(
  options: ServerOptions,
  work: (leeway: Leeway, home: string) => Promise<T>,
): Promise<T> {
  const script = join(root, 'test/gemini-server/main.ts');
  const server = spawn(process.execPath, ['--require', 'tsx', script, JSON.stringify(options)], {
    cwd: root,
  });
  try {
    const { url, key } = JSON.parse(String(await once(server.stdout, 'data')));
    const settings = { ...DEFAULT_SETTINGS, confirmAboveUsd: Infinity, dailyCapUsd: Infinity };
    return await withLeeway(() => settings, work, { credentials: { auth: 'apiKey', key }, baseUrl: url });
  } finally {
    server.kill();
  }
}

export const draft = (text: string) => ({ text, attachments: [] });

export async function answered(chat: ChatSession, text: string): Promise<void> {
  const result = await chat.send(draft(text));
  if (result.kind !== 'answered') throw new Error(`A measured send failed: ${JSON.stringify(result)}`);
}
