import type { Refusal } from '../models/learned-limits';
import { countableText, type Excerpt, type Failure, type Media, type RawNotice, type Part } from '../types';
import { phrase, type Wording } from '../util';
import { hashOf } from '../util/hash';
import type { Fitted } from './call';

const REFUSED_MEDIA_NOTE =
  '[An image or a document stood here. It could not be read, so you cannot see it.]\n';

/** What the user should know of a request that goes without something. `cause` is the same each time. */
export interface RefusalNotice {
  notice: RawNotice;
  cause: string;
}

/** The name under which the field that a failure blames is remembered. Undefined if the request did not have it. */
export function refusedFieldOf(
  failure: Failure,
  { request }: Fitted,
  mayDropTools = false,
): string | undefined {
  if (failure.kind === 'outputLimit' && !failure.limit) return 'maxOutputTokens';
  if (failure.kind !== 'badConfig' || !request[failure.field]) return undefined;
  if (failure.field === 'tools' && !mayDropTools) return undefined;
  // Another level may well be accepted.
  return failure.field === 'thinking' ? `thinking:${request.thinking}` : failure.field;
}

export function isRefusedMedia({ media }: Excerpt, refusedMedia: Media[]): boolean {
  return refusedMedia.some(({ data }) => data === media?.data);
}

export function mediaKeyOf(media: Media): string {
  return mediaPrefixOf(media) + hashOf(media.data);
}

/** Spares hashing any media but that of a refused type and length. */
function mediaPrefixOf({ mimeType, data }: Media): string {
  return `media:${mimeType}:${data.length}:`;
}

/** The request without whatever this model has refused before. */
export function withoutRefused(
  fitted: Fitted,
  model: string,
  refusals: readonly Refusal[],
  mayDropTools = false,
): { fitted: Fitted; notices: RefusalNotice[]; refusedMedia: Media[] } {
  const notices: RefusalNotice[] = [];
  const refusedMedia: Media[] = [];
  if (refusals.length === 0) return { fitted, notices, refusedMedia };
  const result = { ...fitted, request: { ...fitted.request } };
  const { request } = result;
  const isRefused = (key: string, level: RawNotice['level'], text: () => Wording): boolean => {
    const refusal = refusals.find((known) => known.key === key);
    if (!refusal) return false;
    const detail = phrase('The server said: {0}', refusal.message);
    notices.push({ notice: { level, text: text(), detail }, cause: `refused:${model}:${key}` });
    return true;
  };
  const replaceParts = (replace: (part: Part) => Part) => {
    request.contents = request.contents.map(({ role, parts }) => ({ role, parts: parts.map(replace) }));
  };

  const thinking = () => phrase('{0} does not take this thinking level, so it uses its own default.', model);
  if (isRefused(`thinking:${request.thinking}`, 'info', thinking)) request.thinking = undefined;

  if (refusals.some(({ key }) => key === 'maxOutputTokens')) {
    request.maxOutputTokens = undefined;
    result.keepsOutputLimit = true;
  }

  const tools = () =>
    phrase('{0} does not take tools here, so it cannot look things up or edit files.', model);
  if (mayDropTools && request.tools && isRefused('tools', 'warning', tools)) {
    request.tools = undefined;
    result.isInexact = true;
    replaceParts((part) =>
      part.functionCall || part.functionResponse ? { text: countableText(part) } : part,
    );
  }

  replaceParts((part) => {
    const media = part.inlineData;
    if (!media || !refusals.some(({ key }) => key.startsWith(mediaPrefixOf(media)))) return part;
    const text = () =>
      phrase(
        '{0} could not read {1}, so Leeway leaves it out.',
        model,
        fitted.nameOf?.(media) ?? media.mimeType,
      );
    if (!isRefused(mediaKeyOf(media), 'warning', text)) return part;
    result.isInexact = true;
    refusedMedia.push(media);
    return { text: REFUSED_MEDIA_NOTE };
  });

  const [first, ...rest] = request.contents;
  const system = () =>
    phrase('{0} takes no separate instructions, so they go with the first message.', model);
  if (request.system && first && isRefused('system', 'info', system)) {
    request.contents = [{ ...first, parts: [{ text: `${request.system}\n\n` }, ...first.parts] }, ...rest];
    request.system = undefined;
  }
  return { fitted: result, notices, refusedMedia };
}
