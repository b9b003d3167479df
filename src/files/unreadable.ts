import { LeewayError, phrase, type Wording } from '../core/util';
import { Unreadable } from '../readers/reader';

/** Words for a file's or the file system's refusal. Any other error, an abort included, is thrown on. */
export function reasonFor(error: unknown): Wording {
  if (error instanceof Unreadable) return error.wording;
  if (!(error instanceof Error && 'syscall' in error && 'code' in error)) throw error;
  switch (error.code) {
    case 'ENOENT':
    case 'ENOTDIR':
      // Node lists a name that is not UTF-8 with U+FFFD in it, and then cannot open it by that name.
      return 'path' in error && String(error.path).includes('\ufffd')
        ? phrase('its name is not valid UTF-8')
        : phrase('no such file or folder');
    case 'EACCES':
    case 'EPERM':
      return phrase('permission denied');
    case 'ELOOP':
      return phrase('a link loop');
    default:
      return phrase('the system reported {0}', String(error.code));
  }
}

/** Reads something that the user named, where a refusal is an error and not a line in a list. */
export async function readingNamed<T>(name: string, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    throw new LeewayError(phrase('Cannot read {0}: {1}.', name, reasonFor(error)));
  }
}
