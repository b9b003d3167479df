// Reads Gemini CLI's sessions for the editor, whose own thread must not wait for the disk.
import { parentPort, workerData } from 'node:worker_threads';
import { readLoggedSessions, readSessionFiles, type SessionFolders } from './sessions';

const wanted = workerData as SessionFolders | string[];
const { sessions, problems } = Array.isArray(wanted) ? readSessionFiles(wanted) : readLoggedSessions(wanted);
// Rows from the cache are views of its one buffer, which each would otherwise bring along.
parentPort!.postMessage({
  sessions: sessions.map((each) => ({ ...each, rows: each.rows.slice() })),
  problems,
});
