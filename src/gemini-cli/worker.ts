// Reads Gemini CLI's sessions for the editor, whose own thread must not wait for the disk.
import { parentPort, workerData } from 'node:worker_threads';
import { readLoggedSessions, readSessionFiles, type SessionFolders } from './sessions';

const wanted = workerData as SessionFolders | string[];
const { sessions, problems } = Array.isArray(wanted) ? readSessionFiles(wanted) : readLoggedSessions(wanted);
// Cached rows are views of one buffer. They are copied, or posting them would clone that whole buffer.
parentPort!.postMessage({
  sessions: sessions.map((each) => ({ ...each, rows: each.rows.slice() })),
  problems,
});
