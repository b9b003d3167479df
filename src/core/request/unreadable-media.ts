import type { Content, Failure, Media } from '../types';
import { mediaKeyOf } from './refusals';

/** Sends some media with next to no text. Gives the failure, if there is one. */
type Probe = (media: Media[]) => Promise<Failure | undefined>;

/** Google answers some unreadable files with no more than "Request contains an invalid argument." */
export function mayBeAboutMedia({ kind, status }: Failure): boolean {
  return kind === 'badMedia' || (kind === 'other' && status === 400);
}

/**
 * The server does not say which item it cannot read, so halves are tried until single ones are left. A refused try
 * is free, and an item is in at most one that is accepted.
 */
export async function findUnreadableMedia(
  failure: Failure,
  contents: Content[],
  probe: Probe,
): Promise<Media[]> {
  const sent = contents.flatMap(({ parts }) => parts.flatMap((part) => part.inlineData ?? []));
  const all = [...new Map(sent.map((media) => [mediaKeyOf(media), media])).values()];
  const isRefused = async (media: Media[]) => {
    const result = await probe(media);
    return result !== undefined && mayBeAboutMedia(result);
  };
  const narrow = async (refused: Media[]): Promise<Media[]> => {
    if (refused.length === 1) return refused;
    const middle = Math.ceil(refused.length / 2);
    const found: Media[] = [];
    for (const half of [refused.slice(0, middle), refused.slice(middle)])
      if (await isRefused(half)) found.push(...(await narrow(half)));
    return found;
  };
  if (all.length === 0) return [];
  // A failure with no stated cause is blamed on the media only if a probe fails with them and passes without.
  const isAboutMedia = failure.kind === 'badMedia' || ((await isRefused(all)) && !(await probe([])));
  return isAboutMedia ? narrow(all) : [];
}
