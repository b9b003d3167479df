import type { History } from '../transcript/history';
import type { Media } from '../types';
import { phrase, type Wording } from '../util';
import type { RequestSegment } from './segments';

/** The path of an attached image or PDF, or the place of one that is part of a message. */
export function nameOfMedia(
  { data, mimeType }: Media,
  segments: readonly RequestSegment[],
  { positions }: History,
): Wording | undefined {
  for (const { reading, message } of segments) {
    const excerpt = reading?.excerpts.find(({ media }) => media?.data === data);
    if (excerpt) return excerpt.path;
    if (message?.parts.some(({ inlineData }) => inlineData?.data === data))
      return phrase('the {0} file in message {1}', mimeType, positions.indexOf(message.id) + 1);
  }
  return undefined;
}
