import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { LoggedSessions } from '../../core/common';
import { sessionFolders } from '../../gemini-cli/sessions';
import { sharedHome } from '../../storage/shared-home';
import { readsGeminiCliUsage } from '../common/settings';

/** The usage in Gemini CLI's session files, or in those given, read on a thread that ends when it is done. */
export async function loggedSessions(files?: string[]): Promise<LoggedSessions> {
  if (!readsGeminiCliUsage()) return { sessions: [], problems: [] };
  const workerData = files ?? sessionFolders(sharedHome());
  const worker = new Worker(join(__dirname, 'gemini-cli-usage.js'), { workerData, execArgv: [] });
  const [logged] = (await once(worker, 'message')) as [LoggedSessions];
  return logged;
}
