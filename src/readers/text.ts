import { stripVTControlCharacters } from 'node:util';
import type { DigestFormat, FileFacts } from '../core/types';
import { formatCount } from '../core/util';
import { generatedKindOf, withoutEncodedData } from './bulk';
import { allBytes } from './bytes';
import { decode, decodeStream, encodingOf } from './decode';
import { formatOf } from './format';
import { type Decoded, type Input, type TextBody } from './reader';

/** Reads any file that no other reader claims. */
export async function readText(input: Input): Promise<TextBody> {
  const { head, large, name, isNamed, encoding } = input;
  const start = await decode(head, encoding);
  const format = large && formatOf(name, start.text);
  if (format) return streamedBody(input, large, format);
  const { text, unreadable } = large ? await decode(await allBytes(input), encoding) : start;
  return withUnreadable(bodyOfText(text, name, isNamed), unreadable, input);
}

export function withUnreadable(body: TextBody, count: number, { head, encoding }: Input): TextBody {
  if (count === 0) return body;
  return { ...body, facts: { ...body.facts, unreadable: { count, encoding: encodingOf(head, encoding) } } };
}

/** For text that is decoded already: a file, an unsaved editor or a paste. */
export function bodyOfText(original: string, name: string, isNamed: boolean): TextBody {
  const format = formatOf(name, original);
  const plain = format === 'log' ? withoutColours(original) : original;
  const source = () => [{ text: plain, unreadable: 0 }];
  const { text, runs } = withoutEncodedData(plain);
  const generated = isNamed ? undefined : generatedKindOf(name, text);
  if (generated) {
    const note = `[A ${generated} of ${formatCount(plain.length)} characters, left out. grep and read can open it.]\n`;
    return { kind: 'text', text: note, facts: { format: 'generated' }, source };
  }
  const facts: FileFacts = { ...(format && { format }), ...(runs > 0 && { encodedRuns: runs }) };
  return { kind: 'text', text, ...((format || runs > 0) && { facts }), ...(runs > 0 && { source }) };
}

function streamedBody(input: Input, large: NonNullable<Input['large']>, format: DigestFormat): TextBody {
  const decoded = () => decodeStream(input.head, large.stream(), input.encoding);
  return {
    kind: 'text',
    text: '',
    // The count is known only once the stream has been read.
    facts: {
      format,
      streamed: true,
      unreadable: { count: 0, encoding: encodingOf(input.head, input.encoding) },
    },
    source: format === 'log' ? () => streamWithoutColours(decoded()) : decoded,
  };
}

export function withoutColours(text: string): string {
  return text.includes('\x1b') ? stripVTControlCharacters(text) : text;
}

async function* streamWithoutColours(pieces: AsyncIterable<Decoded>): AsyncGenerator<Decoded> {
  let held = '';
  for await (const piece of pieces) {
    const text = held + piece.text;
    // A colour code may be cut in two by the end of a piece.
    const escape = text.indexOf('\x1b', text.length - 64);
    held = escape < 0 ? '' : text.slice(escape);
    yield { ...piece, text: withoutColours(escape < 0 ? text : text.slice(0, escape)) };
  }
  yield { text: withoutColours(held), unreadable: 0 };
}
