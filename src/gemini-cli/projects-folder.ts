import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where Gemini CLI keeps a folder for each project, with its sessions in `chats`. */
export function projectsFolder(): string {
  return join(process.env.GEMINI_CLI_HOME || homedir(), '.gemini', 'tmp');
}
