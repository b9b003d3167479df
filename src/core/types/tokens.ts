/**
 * The two units of size. Any number may be taken for either, but the compiler refuses one where the other is
 * expected.
 */

/** By our own count, which planning works in. */
export type LocalTokens = number & { readonly unit?: 'local' };

/** As the server counts, which the limits, the prices and all that the user sees are in. */
export type ServerTokens = number & { readonly unit?: 'server' };

/** `scale` is the server's tokens for one local token. */
export function toServerTokens(tokens: LocalTokens, { scale }: { scale: number }): ServerTokens {
  return Math.round(tokens * scale);
}

/** Not rounded, since a size is rounded up and a room down. */
export function toLocalTokens(tokens: ServerTokens, { scale }: { scale: number }): LocalTokens {
  return tokens / scale;
}
