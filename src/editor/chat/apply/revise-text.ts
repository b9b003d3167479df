import * as l10n from '@vscode/l10n';
import { LeewayError } from '../../../core/common';
import { withWiderImports } from './imports';
import { findNamed, findOwner, withDefinitionAt } from './landmarks';
import { applyPatch, findLines } from './patch';
import { isAllIn, place } from './place';
import { indentOf, isDefinition, isGap, isImport, nameOf, reindent } from './statements';

export interface CodeBlock {
  code: string;
  isDiff: boolean;
  /** The block before it in the reply, and whether the words between them say that this one replaces it. */
  quoted?: { code: string; isReplaced: boolean };
  /** The names that the words before it give as code, such as a class and its method. */
  names?: string[];
}

/** Offsets in the text, which are equal for a cursor. */
export interface Selected {
  start: number;
  end: number;
}

export interface Revision {
  text: string;
  /** Nothing in the file or the selection showed where the code goes, so it was only added. */
  isAdded?: boolean;
}

/** A file's text with a block from a reply applied. Lines end in `\n` throughout. */
export function reviseText(
  text: string,
  { code, isDiff, quoted, names = [] }: CodeBlock,
  selected?: Selected,
): Revision {
  const { start, end } = selected ?? { start: text.length, end: text.length };
  const original = text.split('\n');
  const given = code.split(/\r?\n/);
  const cursor = selected ? text.slice(0, start).split('\n').length - 1 : 0;
  const named = findNamed(original, names);
  if (isDiff) return { text: applyPatch(original, given, named ?? cursor).join('\n') };

  const block = withTabsOf(text, given).flatMap(unfolded);
  const abbreviates = block.some(isGap);
  const old = quoted?.code.trim() ? quoted.code.split(/\r?\n/) : undefined;
  const oldAt = old && findLines(original, old, named ?? cursor);
  if (old && oldAt !== undefined && quoted?.isReplaced && !abbreviates) {
    const fitted = reindent(block, indentAtStart(block), indentAtStart(original.slice(oldAt)));
    return { text: original.toSpliced(oldAt, old.length, ...fitted).join('\n') };
  }

  const lines = withWiderImports(original, block);
  const isWidened = lines.some((line, at) => line !== original[at]);
  if (isWidened && isAllIn(lines, block)) return { text: lines.join('\n') };

  const placed = place(lines, block, start === end ? (oldAt ?? named ?? cursor) : cursor);
  // A new function that is built like an old one is no new name for it, if the reply points elsewhere.
  const opening = block.map((line) => line.trim()).find(Boolean) ?? '';
  const isNew = isDefinition(opening) && !lines.some((line) => nameOf(line.trim()) === nameOf(opening));
  const renamesAnother = isNew && named !== undefined && placed?.anchor !== named && start === end;
  // A link in a reply selects lines too, so a selection gives way to code that plainly belongs elsewhere.
  if (placed && !renamesAnother && (start === end || abbreviates || placed.anchor !== cursor))
    return { text: placed.lines.join('\n') };
  if (start === end) {
    const home = named ?? findOwner(lines, block, selected && cursor);
    if (home !== undefined && !abbreviates && block.slice(0, 3).some((line) => isDefinition(line.trim())))
      return { text: withDefinitionAt(lines, block, home).join('\n'), isAdded: true };
    // At the end of the file, indented code would join whatever stands last.
    if (!selected && text && indentAtStart(block))
      throw new LeewayError(
        l10n.t('Leeway cannot tell where this code goes. Put the cursor there, and apply it again.'),
      );
    return { text: withAdded(lines, block, selected ? cursor : lines.length - 1).join('\n'), isAdded: true };
  }
  if (abbreviates) throw notFound();
  const written = block.join('\n');
  const lead = text.slice(0, start);
  // A selection often starts after the indentation that the block has too.
  const head = /^[ \t]/.test(written) && !lead.slice(lead.lastIndexOf('\n') + 1).trim();
  const before = head ? lead.slice(0, lead.lastIndexOf('\n') + 1) : lead;
  return { text: before + written + (text[end - 1] === '\n' ? '\n' : '') + text.slice(end) };
}

/** Replies often indent with spaces where the file has tabs. */
function withTabsOf(text: string, block: string[]): string[] {
  if (!/^\t/m.test(text) || /^ {2}/m.test(text)) return block;
  const width = block.reduce((least, line) => Math.min(least, /^ {2,}/.exec(line)?.[0].length ?? least), 4);
  return block.map((line) => line.replace(/^ +/, (lead) => lead.replaceAll(' '.repeat(width), '\t')));
}

/** A body that is left out within its line, as in `f() { ... }`, becomes a gap on a line of its own. */
function unfolded(line: string): string[] {
  const [, head, inner, tail] = /^([^{]*\{) *([^{}]+?) *(\}[);,]*)$/.exec(line) ?? [];
  if (!head || !inner || !isGap(inner) || !isDefinition(head.trim())) return [line];
  return [head, `${indentOf(line)}  // ...`, indentOf(line) + tail];
}

function indentAtStart(lines: string[]): string {
  return indentOf(lines.find((line) => line.trim()) ?? '');
}

function notFound(): LeewayError {
  return new LeewayError(
    l10n.t('This block leaves out code that Leeway cannot find in the file. Ask for it in full.'),
  );
}

/** New code goes after a line. Imports that come before a gap go with the file's own, and the gaps go. */
function withAdded(lines: string[], block: string[], after: number): string[] {
  if (lines.length === 1 && !lines[0]) return [...block, ''];
  // A bare ellipsis may be code, as it is in Python.
  const isPlaceholder = (line: string) => isGap(line) && line.trim() !== '...';
  if (block.some((line) => isPlaceholder(line) && indentOf(line) > indentAtStart(block))) throw notFound();
  const head = block.slice(0, Math.max(0, block.findIndex(isPlaceholder)));
  const imports = head.every((line) => isImport(line) || !line.trim()) ? head : [];
  const code = block.slice(imports.length).filter((line) => !isPlaceholder(line));
  while (code[0]?.trim() === '') code.shift();
  const at = lines[after] ? after + 1 : after;
  const space = code.slice(0, 3).some(isDefinition) && lines[at - 1]?.trim() ? [''] : [];
  const result = [...lines.slice(0, at), ...space, ...code, ...lines.slice(at)];
  const missing = imports.filter((line) => line.trim() && !lines.includes(line));
  return result.toSpliced(lines.slice(0, at).findLastIndex(isImport) + 1, 0, ...missing);
}
