import { LRUCache } from 'lru-cache';

export type Body = Record<string, unknown>;

const REMEMBERED = { bodies: 32, bytes: 64 * 2 ** 20, idleMs: 3_600_000 };
/** Parsing a smaller body costs less than looking for the one that it follows. */
const LEAST_REMEMBERED_BYTES = 64 * 2 ** 10;
const COMMA = Buffer.from(',');

/**
 * Parses requests. An agent sends its whole history again at each step, so a body that only adds turns to an
 * earlier one is parsed from where the two differ, and shares the earlier one's objects.
 */
export class BodyParser {
  private readonly earlier = new LRUCache<Buffer, Body>({
    max: REMEMBERED.bodies,
    maxSize: REMEMBERED.bytes,
    sizeCalculation: (_body, bytes) => bytes.length,
    ttl: REMEMBERED.idleMs,
    ttlAutopurge: true,
  });

  /** Undefined unless the bytes are a JSON object. */
  parse(bytes: Buffer): Body | undefined {
    if (bytes.length < LEAST_REMEMBERED_BYTES) return parseObject(bytes.toString());
    const body = this.parseAsContinuation(bytes) ?? parseObject(bytes.toString());
    if (Array.isArray(body?.contents)) this.earlier.set(bytes, body);
    return body;
  }

  private parseAsContinuation(bytes: Buffer): Body | undefined {
    for (const [oldBytes, old] of this.earlier.entries()) {
      const shared = sharedLength(oldBytes, bytes);
      if (shared === oldBytes.length && shared === bytes.length) return this.take(oldBytes);
      if (bytes[shared] !== COMMA[0] || !/^\s*\]/.test(oldBytes.toString('latin1', shared, shared + 64)))
        continue;
      // The old body's rest parses in this place only if it starts outside any string, at the end of a top-level
      // list. The fields that follow show that list to be `contents`.
      const restOf = (whole: Buffer) => parseObject(`{"contents":[0${whole.toString('utf8', shared)}`);
      const fields = Object.keys(old);
      const later = fields.slice(fields.indexOf('contents'));
      const rest = Object.keys(restOf(oldBytes) ?? {}).join() === later.join() && restOf(bytes);
      // A first item other than the placeholder means that the field was given twice.
      if (!rest || !Array.isArray(rest.contents) || rest.contents[0] !== 0) continue;
      this.take(oldBytes);
      const before = Object.entries(old).slice(0, -later.length);
      const contents = (old.contents as unknown[]).concat(rest.contents.slice(1));
      return { ...Object.fromEntries(before), ...rest, contents };
    }
    return undefined;
  }

  private take(bytes: Buffer): Body | undefined {
    const body = this.earlier.get(bytes);
    this.earlier.delete(bytes);
    return body;
  }
}

function parseObject(text: string): Body | undefined {
  try {
    const value = JSON.parse(text) as unknown;
    return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Body) : undefined;
  } catch {
    return undefined;
  }
}

function sharedLength(a: Buffer, b: Buffer): number {
  let [shared, most] = [0, Math.min(a.length, b.length)];
  while (shared < most) {
    const middle = Math.ceil((shared + most) / 2);
    if (a.compare(b, shared, middle, shared, middle) === 0) shared = middle;
    else most = middle - 1;
  }
  return shared;
}

/** The turns of a shrunk history are the same objects from one request to the next, so each is encoded once. */
const encodedTurns = new WeakMap<Body, Buffer>();

export function encodeWithContents({ contents: _replaced, ...rest }: Body, contents: Body[]): Buffer {
  const turns = contents.flatMap((turn) => {
    const bytes = encodedTurns.get(turn) ?? Buffer.from(JSON.stringify(turn));
    encodedTurns.set(turn, bytes);
    return [COMMA, bytes];
  });
  const fields = JSON.stringify(rest).slice(1);
  const end = fields === '}' ? ']}' : `],${fields}`;
  return Buffer.concat([Buffer.from('{"contents":['), ...turns.slice(1), Buffer.from(end)]);
}
