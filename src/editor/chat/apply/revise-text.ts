import * as l10n from '@vscode/l10n';
import { LeewayError } from '../../../core/errors';
import { applyPatch, findLines } from './patch';
import { placeCode } from './place-code';
import { indentOf, isGap, reindent } from './statements';

export interface CodeBlock {
  code: string;
  isDiff: boolean;
  /** The block before it in the reply, and whether the words between them say that this one replaces it. */
  quoted?: { code: string; isReplaced: boolean };
}

/** Offsets in the text, which are equal for a cursor. */
export interface Selected {
  start: number;
  end: number;
}

/** A file's text with a block from a reply applied. Lines end in `\n` throughout. */
export function reviseText(text: string, { code, isDiff, quoted }: CodeBlock, selected?: Selected): string {
  const { start, end } = selected ?? { start: text.length, end: text.length };
  const lines = text.split('\n');
  const block = code.split(/\r?\n/);
  const cursor = selected ? text.slice(0, start).split('\n').length - 1 : 0;
  if (isDiff) return applyPatch(lines, block, cursor).join('\n');

  const abbreviates = block.some(isGap);
  const old = quoted?.code.trim() ? quoted.code.split(/\r?\n/) : undefined;
  const oldAt = old && findLines(lines, old, cursor);
  if (old && oldAt !== undefined && quoted?.isReplaced && !abbreviates) {
    const indent = (run: string[]) => indentOf(run.find((line) => line.trim()) ?? '');
    const fitted = reindent(block, indent(block), indent(lines.slice(oldAt, oldAt + old.length)));
    return lines.toSpliced(oldAt, old.length, ...fitted).join('\n');
  }

  const placed = placeCode(lines, block, start === end ? (oldAt ?? cursor) : cursor);
  // A link in a reply selects lines too, so a selection gives way to code that plainly belongs elsewhere.
  if (placed && (start === end || abbreviates || placed.anchor !== cursor)) return placed.lines.join('\n');
  const written = block.join('\n');
  if (start < end) {
    if (abbreviates)
      throw new LeewayError(
        l10n.t('This block leaves out code that Leeway cannot find in the file. Ask for it in full.'),
      );
    const lead = text.slice(0, start);
    // A selection often starts after the indentation that the block has too.
    const head = /^[ \t]/.test(written) && !lead.slice(lead.lastIndexOf('\n') + 1).trim();
    const before = head ? lead.slice(0, lead.lastIndexOf('\n') + 1) : lead;
    return before + written + (text[end - 1] === '\n' ? '\n' : '') + text.slice(end);
  }
  const line = selected ? cursor : lines.length - 1;
  return lines.toSpliced(lines[line] ? line + 1 : line, 0, written).join('\n');
}
