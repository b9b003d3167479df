import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';

/** A kind with fewer lines than this in a system's sample is rare, and is not repeated. */
const LEAST_COMMON = 10;

export interface LabelledLine {
  line: string;
  /** The line without its header. */
  content: string;
  kind: string;
}

export function readSystem(loghub: string, system: string): LabelledLine[] {
  const read = (suffix: string) => readFileSync(join(loghub, system, `${system}_2k.log${suffix}`), 'utf8');
  const lines = read('').split(/\r?\n/);
  const { data } = Papa.parse<Record<string, string>>(read('_structured.csv'), {
    header: true,
    skipEmptyLines: true,
  });
  return data.map((row) => ({
    line: lines[Number(row.LineId) - 1],
    content: row.Content,
    kind: row.EventId,
  }));
}

export function seededRandom(seed: number): (below: number) => number {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

/** Repeats the common events with other numbers, and puts each rare line in once, anywhere. */
export function grow(sample: LabelledLine[], length: number, seed = 1): string {
  const random = seededRandom(seed);
  const sizes = new Map<string, number>();
  for (const { kind } of sample) sizes.set(kind, (sizes.get(kind) ?? 0) + 1);
  const common = sample.filter(({ kind }) => sizes.get(kind)! >= LEAST_COMMON);
  const rare = sample.filter(({ kind }) => sizes.get(kind)! < LEAST_COMMON);
  const lines = Array.from({ length: length - rare.length }, () =>
    common[random(common.length)].line.replace(/\d/g, () => String(random(10))),
  );
  for (const { line } of rare) lines.splice(random(lines.length), 0, line);
  return `${lines.join('\n')}\n`;
}

/** A kind counts only if a line of the request ends with the whole message of one of its lines, numbers aside. */
export function missingKinds(sample: LabelledLine[], request: string): { all: number; missing: string[] } {
  const plain = (text: string) =>
    text
      .replace(/\d/g, '0')
      .replace(/[ \t]+/g, ' ')
      .replace(/ $/gm, '');
  const shown = plain(`${request}\n`);
  const missing = new Set(sample.map(({ kind }) => kind));
  const all = missing.size;
  for (const { kind, content } of sample) {
    if (missing.has(kind) && shown.includes(`${plain(content.trim())}\n`)) missing.delete(kind);
  }
  return { all, missing: [...missing] };
}
