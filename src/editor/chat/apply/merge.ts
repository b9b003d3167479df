import {
  isBranch,
  isContainer,
  isDefinition,
  isGap,
  isSection,
  keywordOf,
  linesOf,
  nameOf,
  split,
  type Statement,
  statementsOf,
  titleAt,
} from './statements';

/** For each written statement, the index of the old one that it is a new version of. */
export function pair(old: Statement[], written: Statement[]): (number | undefined)[] {
  const pairs: (number | undefined)[] = written.map(() => undefined);
  const free = new Set(old.keys());
  const pass = (choose: (statement: Statement, index: number) => number | undefined) => {
    for (const [index, statement] of written.entries()) {
      if (pairs[index] !== undefined || isGap(statement.opening)) continue;
      const chosen = choose(statement, index);
      if (chosen !== undefined && free.delete(chosen)) pairs[index] = chosen;
    }
  };
  /** Looks up the old statements, still unpaired, that have the same key as a written one. */
  const indexBy = (keyOf: (statement: Statement) => string | undefined) => {
    const groups = new Map<string | undefined, number[]>();
    for (const [index, statement] of old.entries()) {
      const key = keyOf(statement);
      if (key !== undefined) (groups.get(key) ?? groups.set(key, []).get(key))?.push(index);
    }
    return (statement: Statement) => groups.get(keyOf(statement))?.filter((index) => free.has(index)) ?? [];
  };

  const unchanged = indexBy(({ body }) => body.join('\n'));
  pass((statement, index) => {
    const found = unchanged(statement);
    return found.find((at) => at > (pairs[index - 1] ?? -1)) ?? found[0];
  });
  // Overloads open alike, so the lines that they share decide.
  const alike = indexBy(({ opening, body }) => opening + (titleAt(body, 0) ?? ''));
  pass((statement) => {
    const lines = new Set(statement.body);
    const shared = (at: number) => old[at]?.body.filter((line) => lines.has(line)).length ?? 0;
    return alike(statement).sort((a, b) => shared(b) - shared(a))[0];
  });
  // A name that several share, such as the `it` of a test, does not say which is meant.
  const named = indexBy(({ opening, body }) => titleAt(body, 0) ?? nameOf(opening));
  pass((statement) => (named(statement).length === 1 ? named(statement)[0] : undefined));
  // A changed `if` or `return` is known only by its neighbours.
  pass(({ opening }, index) => {
    const keyword = keywordOf(opening);
    const previous = pairs[index - 1];
    const endsBody = keyword === 'return' && index === written.length - 1;
    const next = endsBody ? old.length - 1 : previous === undefined ? undefined : previous + 1;
    return keyword && keyword === keywordOf(old[next ?? -1]?.opening ?? '') ? next : undefined;
  });
  return pairs;
}

/** The new version of one statement, with the old code in place of its gaps and of the members it omits. */
function fillGaps(old: string[], written: string[]): string[] {
  // A type that is only fields, such as an enum, is shown whole.
  const hasParts = old.some((line, at) => isSection(line.trim()) || (at > 0 && isDefinition(line.trim())));
  const isPartial = (lines: string[]) =>
    lines.some(isGap) || (hasParts && lines.length > 1 && isContainer(lines[0]!.trim()));
  if (!isPartial(written)) return written;
  const [before, after] = [split(old, () => false), split(written, () => false)];
  const longest = before.reduce((a, b) => (b.body.length > a.body.length ? b : a));
  return after.flatMap((clause, index) => {
    const [heading = '', ...inner] = clause.body;
    if (!isPartial(clause.body)) return linesOf(clause);
    const counterpart =
      before.length === after.length
        ? before[index]
        : before.find(({ opening }) => opening === clause.opening);
    const merged = merge(statementsOf((counterpart ?? longest).body.slice(1)), statementsOf(inner), 'inner');
    return [...clause.space, heading, ...merged.flatMap(linesOf)];
  });
}

/** A new version that stops short of the old one's last branches, such as its `else`, gets them back. */
function withLaterBranches(old: string[], written: string[]): string[] {
  const [before, after] = [split(old, () => false), split(written, () => false)];
  const branchesOf = (clauses: Statement[]) => clauses.filter(({ opening }) => isBranch(opening));
  const shown = branchesOf(after).map(({ opening }) => opening);
  const branches = branchesOf(before);
  // A branch that is new takes the place of none, and nothing can follow a last `else`.
  const next = branches[branches.findLastIndex(({ opening }) => shown.includes(opening)) + 1];
  if (!next || shown.some((opening) => /\b(else|finally)\W*$/.test(opening))) return written;
  const closesItself = next.opening.startsWith('}') || /^(end|fi)$/.test(after.at(-1)?.opening ?? '');
  return [...(closesItself ? after.slice(0, -1) : after), ...before.slice(before.indexOf(next))].flatMap(
    linesOf,
  );
}

/** `isCutShort`: the reply shows no code right after this statement, so it may not have shown all of it. */
function revise(old: Statement, written: Statement, isCutShort: boolean): Statement {
  const isHeading =
    written.body.length === 1 && [old, written].every(({ opening }) => /[:{(]$/.test(opening));
  const shown = isHeading ? [...written.body, ...old.body.slice(1)] : written.body;
  const body = isCutShort ? withLaterBranches(old.body, shown) : shown;
  return {
    ...old,
    comments: written.comments.length > 0 ? written.comments : old.comments,
    decorators: written.decorators.length > 0 ? written.decorators : old.decorators,
    body: fillGaps(old.body, body),
  };
}

/**
 * Puts each written statement in place of its old version, and new ones beside their written neighbours.
 * What the reply does not repeat is kept.
 */
export function merge(old: Statement[], written: Statement[], level: 'outer' | 'inner'): Statement[] {
  const pairs = pair(old, written);
  const slots = old.map((statement) => [statement]);
  const start: Statement[] = [];
  /** Where new statements go, unless a gap has come since. */
  let after: Statement[] | undefined = start;
  let added: Statement[] = [];
  const settle = () => {
    for (const statement of after ? added.splice(0) : []) after?.push(statement);
  };

  for (const [index, statement] of written.entries()) {
    const at = pairs[index];
    const original = old[at ?? -1];
    if (isGap(statement.opening)) {
      settle();
      after = undefined;
    } else if (at === undefined || !original) added.push(statement);
    else {
      const following = written[index + 1];
      const isCutShort = following ? isGap(following.opening) : level === 'outer';
      const endsInGap = isGap(statement.body.findLast((line) => /[^\s})]/.test(line)) ?? '');
      const revised = revise(original, statement, isCutShort || endsInGap);
      const [first, ...others] = added;
      after = slots[at] = first
        ? [{ ...first, space: original.space }, ...others, { ...revised, space: statement.space }]
        : [at === 0 && start.length > 0 ? { ...revised, space: statement.space } : revised];
      added = [];
    }
  }
  settle();
  return [...start, ...slots.flat(), ...added];
}
