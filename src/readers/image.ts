import { phrase } from '../core/util';
import { MAX_MEDIA_BYTES, MEGABYTE } from './limits';
import { Unreadable, type Body, type Input } from './reader';

interface ImageType {
  mimeType: string;
  /** Of the first bytes, read as Latin-1. */
  signature: RegExp;
  isComplete?(bytes: Buffer): boolean;
}

/** The formats that Gemini takes. One that it would reject must not get into a chat's history. */
/* oxlint-disable no-control-regex */
const IMAGE_TYPES: ImageType[] = [
  { mimeType: 'image/png', signature: /^\x89PNG\r\n\x1a\n/, isComplete: (bytes) => bytes.includes('IEND') },
  {
    mimeType: 'image/jpeg',
    signature: /^\xff\xd8\xff/,
    isComplete: (bytes) => bytes.includes('ffd9', 0, 'hex'),
  },
  {
    mimeType: 'image/webp',
    signature: /^RIFF[^]{4}WEBP/,
    isComplete: (bytes) => bytes.readUInt32LE(4) + 8 <= bytes.length,
  },
  { mimeType: 'image/heic', signature: /^\x00[^]{3}ftyphe[iv][cx]/ },
  { mimeType: 'image/heif', signature: /^\x00[^]{3}ftypm[is]f1/ },
];
/* oxlint-enable no-control-regex */

export function imageTypeOf(start: string): ImageType | undefined {
  return IMAGE_TYPES.find(({ signature }) => signature.test(start));
}

export function readImage({ head, large }: Input, type: ImageType): Body {
  if (large || head.length > MAX_MEDIA_BYTES)
    throw new Unreadable(phrase('larger than {0} MB, the limit for an image', MAX_MEDIA_BYTES / MEGABYTE));
  if (type.isComplete?.(head) === false) throw new Unreadable(phrase('an image that is cut short'));
  return { kind: 'media', media: { mimeType: type.mimeType, data: head.toString('base64') } };
}
