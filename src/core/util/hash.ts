import { createHash, randomBytes } from 'node:crypto';

export function hashOf(...pieces: string[]): string {
  const hash = createHash('sha256');
  for (const piece of pieces) hash.update(`${piece.length}:`).update(piece);
  return hash.digest('hex').slice(0, 24);
}

export function newId(): string {
  return randomBytes(8).toString('hex');
}
