import * as vscode from 'vscode';
import { LeewayError, type ReadOptions, type Source } from '../../core/common';
import { hiddenCheck } from '../../files/hidden';
import type { SymbolSuggestion } from '../../protocol/chat';
import { declarationsIn, workspaceDeclarations, type Declaration } from './language-services';
import { matchPaths } from './match-paths';
import { sourceOfRange } from './sources';

const MOST_SUGGESTIONS = 20;
/** Checking a file against the ignore rules reads the disk, so only the best matches are checked. */
const MOST_CHECKED = 200;

/** The symbols that `@symbol:` offers, from the workspace's language services and the active file's outline. */
export async function suggestSymbols(query: string, { exclude }: ReadOptions): Promise<SymbolSuggestion[]> {
  const active = vscode.window.activeTextEditor?.document.uri;
  const lists = await Promise.all([
    active ? declarationsIn(active) : [],
    query ? workspaceDeclarations(query.split('.').at(-1)!) : [],
  ]);
  // Written as paths, symbols are ranked as files are: by their own name first.
  const entries = lists.flat().map((declaration) => ({ path: declaration.names.join('/'), declaration }));
  const ranked = query ? matchPaths(entries, query.replaceAll('.', '/'), MOST_CHECKED) : entries;
  const isVisible = visibilityCheck(exclude);
  const suggestions = new Map<string, SymbolSuggestion>();
  for (const { declaration } of ranked.slice(0, MOST_CHECKED)) {
    const suggestion = suggestionOf(declaration);
    const key = `${suggestion.uri} ${suggestion.line} ${declaration.names.at(-1)}`;
    if (!suggestions.has(key) && isVisible(declaration.uri)) suggestions.set(key, suggestion);
  }
  return [...suggestions.values()].slice(0, MOST_SUGGESTIONS);
}

function visibilityCheck(exclude: ReadOptions['exclude']): (uri: vscode.Uri) => boolean {
  const roots = vscode.workspace.workspaceFolders ?? [];
  const checks = roots.map(({ uri }) => hiddenCheck(uri.fsPath, exclude));
  return (uri) => {
    const root = uri.scheme === 'file' ? vscode.workspace.getWorkspaceFolder(uri) : undefined;
    return root !== undefined && checks[root.index]?.(uri.fsPath) === undefined;
  };
}

function suggestionOf({ names, kind, uri, nameRange }: Declaration): SymbolSuggestion {
  return {
    name: names.slice(-2).join('.'),
    icon: `symbol-${vscode.SymbolKind[kind].replace(/\B[A-Z]/g, '-$&').toLowerCase()}`,
    uri: uri.toString(),
    path: vscode.workspace.asRelativePath(uri),
    line: nameRange.start.line + 1,
  };
}

/** The whole lines of a symbol's declaration. With no `place`, the name must be that of exactly one symbol. */
export async function symbolSource(
  name: string,
  place: { uri: string; line: number } | undefined,
  options: ReadOptions,
): Promise<Source> {
  const { uri, line } = place ?? (await onlySymbol(name, options));
  const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri, true));
  // A workspace symbol's range is often its name alone, so the file's outline gives the body.
  const declared = (await declarationsIn(document.uri, 'search')).findLast(
    ({ names, range }) =>
      names.at(-1) === name.split('.').at(-1) && range.start.line < line && line <= range.end.line + 1,
  );
  const [first, last] = declared
    ? [declared.range.start.line, declared.range.end.line]
    : [line - 1, line - 1];
  return sourceOfRange(document, document.validateRange(new vscode.Range(first, 0, last + 1, 0)));
}

async function onlySymbol(name: string, options: ReadOptions): Promise<SymbolSuggestion> {
  const found = await suggestSymbols(name, options);
  const [only, rival] = found.filter((symbol) => `.${symbol.name}`.endsWith(`.${name}`));
  if (only && !rival) return only;
  throw new LeewayError(
    only
      ? vscode.l10n.t('Several symbols are named {0}. Type @symbol: and choose one from the list.', name)
      : vscode.l10n.t(
          "No symbol named {0} was found. Symbols come from the extension for the file's language.",
          name,
        ),
  );
}
