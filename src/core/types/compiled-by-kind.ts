import * as z from 'zod';

/** Compiling a schema takes as long as it saves on about this many values. */
const WORTH_COMPILING = 100;

type Option = z.ZodObject<{ kind: z.ZodLiteral<string> }>;

/** Parses a value as a schema does. */
export type Parser<Value> = Pick<z.ZodType<Value>, 'safeParse'>;

/**
 * A parser for long lists of a union's values, which compiles the schema of each kind that turns out to be common.
 * zod cannot compile the union as a whole, since some kinds hold the recursive schema of a wording.
 */
export function compiledByKind<Value>(
  union: z.ZodType<Value> & { options: readonly Option[] },
): Parser<Value> {
  const kinds = new Map<unknown, { schema: z.ZodType; seen: number }>(
    union.options.map((schema) => [schema.shape.kind.value, { schema, seen: 0 }]),
  );
  return {
    safeParse(value) {
      const kind = kinds.get((value as { kind?: unknown } | null | undefined)?.kind);
      if (kind && ++kind.seen === WORTH_COMPILING) kind.schema = z.compile(kind.schema);
      return ((kind?.schema ?? union) as z.ZodType<Value>).safeParse(value);
    },
  };
}
