import * as z from 'zod';
import { PLACE, type Wording } from '../util/wording';

const DEEPEST_NESTING = 12;

/** An imported pattern that repeated a figure at every level would grow exponentially when it is filled. */
const kind = z.string().refine((pattern) => {
  const places = pattern.match(PLACE) ?? [];
  return new Set(places).size === places.length;
});

function nested(depth: number): z.ZodType<Wording> {
  if (depth === 0) return z.string();
  const inner = z.lazy(() => nested(depth - 1));
  const figures = z.array(z.union([z.number(), inner])).optional();
  return z.union([z.string(), z.object({ kind, figures }), z.array(inner)]);
}

/** Format 1 has only strings, which are shown as they were stored. */
export const wordingSchema = nested(DEEPEST_NESTING);
