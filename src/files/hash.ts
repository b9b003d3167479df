import { createHash } from 'node:crypto';

/** Tells versions of a file apart. It is short because every stored excerpt carries one. */
export function hashOf(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 16);
}
