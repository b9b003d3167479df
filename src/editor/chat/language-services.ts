import { setTimeout } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { FileLine, NamePlace, SymbolSearch } from '../../core/common';

/** A language server that is starting, or stuck, must not hold up the chat. */
const PATIENCE_MS = { click: 1500, search: 10_000 };

/** A declaration, with the names of those that it lies in before its own. */
export interface Declaration {
  names: string[];
  kind: vscode.SymbolKind;
  uri: vscode.Uri;
  /** All of it, and its name alone. */
  range: vscode.Range;
  nameRange: vscode.Range;
}

/** Empty where no service answers in time. */
async function ask<Item>(ms: number, command: string, ...args: unknown[]): Promise<Item[]> {
  const asking = Promise.resolve(vscode.commands.executeCommand<Item[] | undefined>(command, ...args));
  return (await Promise.race([asking.catch(() => []), setTimeout(ms, [], { ref: false })])) ?? [];
}

/** Services write `(*Context).ClientIP`, `send()` and `impl Parser`. */
function namesOf(name: string): string[] {
  return name.replace(/(?<=.)[(<].*/, '').match(/[\p{L}\p{N}_$]+/gu) ?? [name];
}

export async function declarationsIn(
  uri: vscode.Uri,
  patience: keyof typeof PATIENCE_MS = 'click',
): Promise<Declaration[]> {
  const flatten = (symbols: vscode.DocumentSymbol[], outer: string[]): Declaration[] =>
    symbols.flatMap(({ name, kind, range, selectionRange, children }) => {
      const names = [...outer, ...namesOf(name)];
      return [{ names, kind, uri, range, nameRange: selectionRange }, ...flatten(children, names)];
    });
  return flatten(await ask(PATIENCE_MS[patience], 'vscode.executeDocumentSymbolProvider', uri), []);
}

export async function workspaceDeclarations(query: string): Promise<Declaration[]> {
  const symbols = await ask<vscode.SymbolInformation>(
    PATIENCE_MS.search,
    'vscode.executeWorkspaceSymbolProvider',
    query,
  );
  return symbols.map(({ name, kind, containerName, location: { uri, range } }) => ({
    names: [...(containerName ? namesOf(containerName).slice(-1) : []), ...namesOf(name)],
    kind,
    uri,
    range,
    nameRange: range,
  }));
}

/** The lines that define the name at a place, or that refer to it. */
export async function findSymbol(find: SymbolSearch, name: string, place: NamePlace): Promise<FileLine[]> {
  const document = await vscode.workspace.openTextDocument(place.location).then(undefined, () => undefined);
  if (!document || place.line > document.lineCount) return [];
  // The column is that of the masked line, which a mask before the name makes shorter.
  const { text } = document.lineAt(place.line - 1);
  const column = text.startsWith(name, place.column) ? place.column : text.lastIndexOf(name);
  if (column < 0) return [];
  const command =
    find === 'definition' ? 'vscode.executeDefinitionProvider' : 'vscode.executeReferenceProvider';
  const position = new vscode.Position(place.line - 1, column);
  const found = await ask<vscode.Location | vscode.LocationLink>(
    PATIENCE_MS.search,
    command,
    document.uri,
    position,
  );
  return found.map((item) => {
    const [uri, range] =
      'uri' in item
        ? [item.uri, item.range]
        : [item.targetUri, item.targetSelectionRange ?? item.targetRange];
    return { location: uri.fsPath, line: range.start.line + 1 };
  });
}
