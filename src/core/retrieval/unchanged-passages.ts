import type { SentExcerpt } from '../types';

type Place = Required<Pick<SentExcerpt, 'lines' | 'range'>>;

/** As one string, since a Focus has hundreds of passages and every edit of its file stores their places anew. */
export function writePlaces(places: Place[]): string {
  return places.map(({ lines, range }) => [...lines, ...range].join(':')).join(' ');
}

/** The excerpts, each followed by a passage for every place in its `unchanged`. */
export function withUnchangedPassages(excerpts: readonly SentExcerpt[]): SentExcerpt[] {
  return excerpts.flatMap((excerpt) => {
    if (!excerpt.unchanged) return excerpt;
    const { attachment, path, hash, unchanged } = excerpt;
    const passages = unchanged.split(' ').map((place): SentExcerpt => {
      const [first = 0, last = 0, start = 0, end = 0] = place.split(':').map(Number);
      return {
        attachment,
        path,
        hash,
        form: 'passage',
        tokens: 0,
        lines: [first, last],
        range: [start, end],
      };
    });
    return [excerpt, ...passages];
  });
}
