import { applyPatch, formatPatch, OMIT_HEADERS, structuredPatch, type StructuredPatch } from 'diff';
import { sum } from '../util';
import { hashOf } from '../util/hash';
import { applyEdit } from './apply-edit';
import { restoreLineEnds } from './line-ends';
import { editOfHunk } from './parse-diff';

/** The difference between two texts, small enough to keep. `from` and `to` are their hashes. */
export interface Change {
  from: string;
  to: string;
  patch: StructuredPatch;
}

export function changeBetween(from: string, to: string): Change {
  return {
    from: hashOf(from),
    to: hashOf(to),
    patch: structuredPatch('', '', from, to, undefined, undefined, { context: 3 }),
  };
}

/** Makes a change in a text that may have moved on since. Undefined unless each part matches in one place. */
export function applyChange(text: string, { from, to, patch }: Change): string | undefined {
  if (hashOf(text) === to) return text;
  if (hashOf(text) === from) {
    const exact = applyPatch(text, patch, { autoConvertLineEndings: false });
    return exact === false ? undefined : exact;
  }
  let revised = text.replace(/\r\n?/g, '\n');
  for (const { lines } of patch.hunks) {
    const result = applyEdit(revised, editOfHunk(lines));
    if ('problem' in result) return undefined;
    revised = result.text;
  }
  return restoreLineEnds(text, revised);
}

export function diffOf({ patch }: Change): string {
  return formatPatch(patch, OMIT_HEADERS);
}

export function countLines(before: string, after: string): { added: number; removed: number } {
  return linesIn(structuredPatch('', '', before, after, undefined, undefined, { context: 0 }));
}

export function linesIn({ hunks }: StructuredPatch): { added: number; removed: number } {
  const count = (sign: string) =>
    sum(hunks, ({ lines }) => lines.filter((line) => line.startsWith(sign)).length);
  return { added: count('+'), removed: count('-') };
}
