import { posix } from 'node:path';
import { isSecretName } from './names';

/** A Git diff without the contents of files that a folder would skip as secrets, such as a tracked `.env`. */
export function withoutSecretFiles(diff: string): string {
  return diff
    .split(/^(?=diff --(?:git|cc) )/m)
    .map((section) => {
      const [heading = ''] = section.split('\n', 1);
      // The heading has the paths before and after a rename, in quotes if they are unusual.
      const isSecret = heading.split(/[\s"]/).some((path) => isSecretName(posix.basename(path)));
      return isSecret ? `${heading}\n[Left out: it may hold secrets.]\n` : section;
    })
    .join('');
}
