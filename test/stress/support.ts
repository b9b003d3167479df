import { seeded } from '../integration/core/rig';

type Random = () => number;

/** Random numbers from `LEEWAY_TEST_SEED`, or else from this seed. */
export const randomFrom = (seed: number) => seeded(Number(process.env.LEEWAY_TEST_SEED ?? seed));
export const runs = (usual: number) => Number(process.env.LEEWAY_TEST_RUNS ?? usual);
export const kills = (usual: number) => Number(process.env.LEEWAY_TEST_KILLS ?? usual);

export const below = (limit: number, random: Random) => Math.floor(random() * limit);
export const pick = (items: readonly any[], random: Random) => items[below(items.length, random)];

const FAULTS =
  `overflow overflowWithoutNumbers payloadTooLarge outputLimit tokenQuota rateLimit bare429 dailyQuota noQuota
  overloaded server modelNotFound disconnect badHistory badSignature badConfig opaque invalidKey permission billing region
  blockedPrompt blockedReply maxTokens thoughtsOnly noUsage empty cut torn reset error bareError`.split(
    /\s+/,
  );

/** Forgets the server's requests so far, and gives the next ones any number of faults, a few of which never end. */
export function queueFaults(server, random: Random): void {
  server.clearFaults();
  server.requests.length = server.log.length = 0;
  while (random() < 0.4) server.fail(pick(FAULTS, random), { times: random() < 0.05 ? Infinity : 1 });
}

const ODD_TEXTS = [
  '',
  ...Array.from(' \n\r\0",\\/.<>[{\ufeff\ud83d😀'),
  ...'.. -1 0 1e308 99999999999 __proto__ constructor'.split(' '),
  'x'.repeat(5000),
];
const ODD_VALUES = [null, true, -1, 0, 0.5, 1e308, -1e308, 2 ** 53, [], {}, [null], [[]], { toString: 1 }];

/** The bytes cut short, or with a few places changed, removed, repeated or added; now and then, noise. */
export function damageBytes(whole: Buffer, random: Random): Buffer {
  const noise = (length) => Buffer.from(Array.from({ length }, () => below(256, random)));
  if (random() < 0.05)
    return Buffer.concat([whole.subarray(0, below(12, random)), noise(below(300, random))]);
  if (random() < 0.2) return whole.subarray(0, below(whole.length, random));
  let bytes = whole;
  do {
    const start = below(bytes.length, random);
    const end = start + pick([0, 1, 1, 4, below(60, random)], random);
    const span = bytes.subarray(start, end);
    const odd = Buffer.from(pick(ODD_TEXTS, random));
    const middle = pick([[], [noise(span.length)], [noise(1)], [span, span], [odd]], random);
    bytes = Buffer.concat([bytes.subarray(0, start), ...middle, bytes.subarray(end)]);
  } while (random() < 0.5);
  return bytes;
}

/** The text damaged as bytes are, or with a few of its numbers and quoted values replaced, which keeps its syntax. */
export function damageText(text: string, random: Random): string {
  if (random() < 0.5) return damageBytes(Buffer.from(text), random).toString();
  const values = /(?<==")[^"]*|\d+/g;
  const share = 2 / (text.match(values)?.length ?? 1);
  return text.replace(values, (value) => (random() < share ? pick(ODD_TEXTS, random) : value));
}

/** A copy that is still JSON, with a few values missing or of another type. */
export function damageJson(value: unknown, random: Random): any {
  const holder = structuredClone({ value });
  const placesIn = (node) =>
    node && typeof node === 'object'
      ? Object.keys(node).flatMap((key) => [[node, key], ...placesIn(node[key])])
      : [];
  do {
    const [node, key] = pick(placesIn(holder), random);
    const odd = [pick(ODD_VALUES, random), pick(ODD_TEXTS, random), [node[key]], undefined];
    node[key] = structuredClone(pick(odd, random));
  } while (random() < 0.5);
  return JSON.parse(JSON.stringify(holder.value ?? null));
}
