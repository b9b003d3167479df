import * as l10n from '@vscode/l10n';
import { LeewayError } from '../core/util';
import { Unreadable } from '../readers/reader';

/** Words for a file's or the file system's refusal. Any other error, an abort included, is thrown on. */
export function reasonFor(error: unknown): string {
  if (error instanceof Unreadable) return error.message;
  if (!(error instanceof Error && 'syscall' in error && 'code' in error)) throw error;
  switch (error.code) {
    case 'ENOENT':
    case 'ENOTDIR':
      // Node lists a name that is not UTF-8 with U+FFFD in it, and then cannot open it by that name.
      return 'path' in error && String(error.path).includes('\ufffd')
        ? l10n.t('its name is not valid UTF-8')
        : l10n.t('no such file or folder');
    case 'EACCES':
    case 'EPERM':
      return l10n.t('permission denied');
    case 'ELOOP':
      return l10n.t('a link loop');
    default:
      return l10n.t('the system reported {0}', String(error.code));
  }
}

/** Reads something that the user named, where a refusal is an error and not a line in a list. */
export async function readingNamed<T>(name: string, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    throw new LeewayError(l10n.t('Cannot read {0}: {1}.', name, reasonFor(error)));
  }
}
