import type { Pause } from '../../files/pause';
import { LookupError } from './lookup-error';
import type { Pattern } from './pattern';
import { lineTestOf, prefilterOf, type Prefilter } from './prefilter';
import { runWithin } from './time-limit';

/** The worker's other calls get their turn this often. */
const TURN_MS = 20;
/** A turn that takes this long is backtracking without end, or nearly so. */
const BACKTRACKING_MS = 400;
/** No turn holds the worker for longer, and no search takes longer, whatever the engine. */
const LIMIT_MS = { turn: 2000, search: 20_000 };

/** A match in a line, with the text of its first group that took part, or else all of its text. */
interface Match {
  column: number;
  captured: string;
}

interface Engine {
  test(line: string): boolean;
  matches(line: string): Iterable<Match>;
}

function backtrackingEngine(pattern: Pattern): Engine {
  const { regex } = pattern;
  const global = new RegExp(regex, `g${regex.flags}`);
  return {
    test: lineTestOf(pattern),
    *matches(line) {
      for (const match of line.matchAll(global))
        yield {
          column: match.index,
          captured: match.find((text, at) => at && text !== undefined) ?? match[0],
        };
    },
  };
}

/** Slower on ordinary patterns, but linear on all. It has no back references or lookaround. */
async function linearEngine({ source, ignoreCase }: RegExp): Promise<Engine | undefined> {
  const { RE2JS, RE2JSException } = await import('re2js');
  try {
    const flags = RE2JS.DOTALL | (ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
    const regex = RE2JS.compile(RE2JS.translateRegExp(source), flags);
    return {
      test: (line) => regex.test(line),
      *matches(line) {
        for (const matcher = regex.matcher(line); matcher.find();) {
          const groups = Array.from({ length: matcher.groupCount() }, (_, at) => matcher.group(at + 1));
          yield {
            column: matcher.start(),
            captured: groups.find((text) => text !== null) ?? matcher.group()!,
          };
        }
      },
    };
  } catch (error) {
    if (error instanceof RE2JSException) return undefined;
    throw error;
  }
}

/** Finds the lines that match a pattern, in bounded time. Call its other methods only from within `map`. */
export class LineMatcher {
  private readonly prefilter: Prefilter;
  private spentMs = 0;
  private engine: Engine;
  private turnLimitMs = BACKTRACKING_MS;

  constructor(
    private readonly pattern: Pattern,
    private readonly pause: Pause,
  ) {
    this.prefilter = prefilterOf(pattern);
    this.engine = backtrackingEngine(pattern);
  }

  /** `work` may be interrupted and run again for the same item, so it must change nothing. */
  async map<Item, Result>(items: Item[], work: (item: Item) => Result): Promise<Result[]> {
    const results: Result[] = [];
    while (results.length < items.length) {
      await this.pause();
      const start = performance.now();
      const hasEnded = runWithin(this.turnLimitMs, () => {
        do results.push(work(items[results.length]!));
        while (results.length < items.length && performance.now() - start < TURN_MS);
      });
      this.spentMs += performance.now() - start;
      if (this.spentMs > LIMIT_MS.search || (!hasEnded && this.turnLimitMs === LIMIT_MS.turn))
        throw new LookupError(
          'That pattern takes too long. Simplify it, leave out lookaround and back references, or give a path.',
        );
      if (hasEnded) continue;
      this.turnLimitMs = LIMIT_MS.turn;
      this.engine = (await linearEngine(this.pattern.regex)) ?? this.engine;
    }
    return results;
  }

  /** Calls `visit` with each matching line and its offset. */
  forEachLine(text: string, visit: (line: string, start: number) => void): void {
    const { prefilter, engine } = this;
    for (let from = 0; from < text.length;) {
      const candidate = prefilter(text, from);
      if (candidate < 0) return;
      let start = candidate;
      while (start > from && text.charCodeAt(start - 1) !== 10) start--;
      const lineFeed = text.indexOf('\n', candidate);
      const end = lineFeed < 0 ? text.length : lineFeed;
      const line = text.slice(start, end);
      if (engine.test(line)) visit(line, start);
      from = end + 1;
    }
  }

  matchesIn(line: string): Iterable<Match> {
    return this.engine.matches(line);
  }
}
