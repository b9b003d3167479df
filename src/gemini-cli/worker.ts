// Reads Gemini CLI's sessions for the editor, whose own thread must not wait for the disk.
import { parentPort, workerData } from 'node:worker_threads';
import { readLoggedSessions, type SessionFolders } from './sessions';

const { sessions, problems } = readLoggedSessions(workerData as SessionFolders);
// Rows from the cache are views of its one buffer, which each would otherwise bring along.
parentPort!.postMessage({
  sessions: sessions.map((each) => ({ ...each, rows: each.rows.slice() })),
  problems,
});
