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
    const { output, files: quoted, passage } = await answer(files, query, room, count, pause);
    return { output, files: quoted.map(({ attachment, path }) => ({ attachment, path })), passage };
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
      const [file] = named;
      if (!file) return fitPage(list(files, query.path), room, count);
      const full = await withFullText(file, query, room, pause);
      const { output, range } = read(full, query, room, count);
      const { attachment, path, content: { hash } = {} } = full;
      const passage =
        hash && range
          ? { attachment, path, hash, range, form: 'passage' as const, tokens: count(output) }
          : undefined;
      return { output, files: named, passage };
    }
  }
}
