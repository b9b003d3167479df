import { bundledModel } from '../models/bundled-models';
import { LOGGED, type LoggedSession } from '../types';

/** A session that has been silent for longer is no longer taken to be running. */
const RUNNING_MS = 30 * 60_000;

/** A Gemini CLI session as of its last reply. */
export interface AgentSession {
  id: string;
  path: string;
  model: string;
  at: number;
  /** What its next request will carry, before the next question or tool result. */
  tokens: number;
  window: number;
}

/** The sessions that Gemini CLI is running in these folders, the latest first. */
export function runningSessionsOf(
  sessions: readonly LoggedSession[],
  folders: readonly string[],
  now: number,
): AgentSession[] {
  const running = new Map<string, AgentSession>();
  for (const { id, path, isSubagent, project, models, rows } of sessions) {
    if (isSubagent || project === undefined || !folders.some((folder) => isWithin(project, folder))) continue;
    const last = rows.subarray(-LOGGED.width);
    const at = last[LOGGED.at]!;
    if (now - at > RUNNING_MS || at < (running.get(id)?.at ?? 0)) continue;
    const model = models[last[LOGGED.model]!]!;
    running.set(id, {
      id,
      path,
      model,
      at,
      tokens: last[LOGGED.input]! + last[LOGGED.output]!,
      window: bundledModel(model).window,
    });
  }
  return [...running.values()].toSorted((a, b) => b.at - a.at);
}

/** Gemini CLI writes a Windows path in lower case. */
function isWithin(path: string, folder: string): boolean {
  const plain = (text: string) => `${text.toLowerCase().replaceAll('\\', '/')}/`;
  return plain(path).startsWith(plain(folder));
}
