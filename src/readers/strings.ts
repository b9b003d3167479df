import { safeCut } from '../core/retrieval/text';

/** V8 keeps a whole block alive for as long as any slice of it is, so what outlives its block is copied. */
export function detached(slice: string): string {
  return ` ${slice}`.slice(1);
}

export function shortened(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, safeCut(text, length))}…` : text;
}
