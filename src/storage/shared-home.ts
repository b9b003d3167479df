import envPaths from 'env-paths';

/** The folder that the editor and the CLI share. It holds the ledger, and the CLI's chats. */
export function sharedHome(): string {
  return process.env.LEEWAY_HOME || envPaths('leeway', { suffix: '' }).data;
}
