import type { LookupQuery, LookupResult } from '../../core/ports';
import { showName } from '../../core/retrieval/excerpts';
import type { Count } from '../../core/retrieval/text';
import type { Pause } from '../../files/pause';
import { filesNamed, type VisibleFile } from './files';
import { grep } from './grep';
import { list } from './list';
import { LookupError } from './lookup-error';
import { fitPage, type Answer } from './page';
import { read, withFullText } from './read';
import { describePlaces } from './symbols';

export { allFiles } from './files';
export { findName } from './symbols';

const LISTED_RIVALS = 10;

export function locate(files: VisibleFile[], path: string): string | undefined {
  const [file, rival] = filesNamed(files, path);
  return rival ? undefined : file?.location;
}

/** Answers one of the model's exact tools, within `room` tokens. */
export async function lookUp(
  files: VisibleFile[],
  query: LookupQuery,
  room: number,
  count: Count,
  pause: Pause,
): Promise<LookupResult> {
  try {
    const { output, files: quoted } = await answer(files, query, room, count, pause);
    const versionOf = ({ content }: VisibleFile) =>
      query.kind === 'read' && !content?.readFullText && { hash: content?.hash };
    return {
      output,
      files: quoted.map((file) => ({ attachment: file.attachment, path: file.path, ...versionOf(file) })),
    };
  } catch (error) {
    if (error instanceof LookupError) return { error: error.message };
    throw error;
  }
}

async function answer(
  files: VisibleFile[],
  query: LookupQuery,
  room: number,
  count: Count,
  pause: Pause,
): Promise<Answer> {
  switch (query.kind) {
    case 'grep':
      return fitPage(await grep(files, query, pause), room, count);
    case 'list':
      return fitPage(list(files, query.path, query.offset), room, count);
    case 'places':
      return fitPage(await describePlaces(files, query, pause), room, count);
    case 'read': {
      const named = filesNamed(files, query.path);
      if (named.length > 1) {
        const rivals = named.slice(0, LISTED_RIVALS).map(({ path }) => showName(path));
        throw new LookupError(
          `${named.length} files have that name. Give the whole path: ${rivals.join(', ')}`,
        );
      }
      return named[0]
        ? { output: read(await withFullText(named[0], query, room, pause), query, room, count), files: named }
        : fitPage(list(files, query.path), room, count);
    }
  }
}
