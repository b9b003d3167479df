import { setTimeout } from 'node:timers/promises';
import * as vscode from 'vscode';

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

export async function declarationsIn(uri: vscode.Uri): Promise<Declaration[]> {
  const flatten = (symbols: vscode.DocumentSymbol[], outer: string[]): Declaration[] =>
    symbols.flatMap(({ name, kind, range, selectionRange, children }) => {
      const names = [...outer, ...namesOf(name)];
      return [{ names, kind, uri, range, nameRange: selectionRange }, ...flatten(children, names)];
    });
  return flatten(await ask(PATIENCE_MS.click, 'vscode.executeDocumentSymbolProvider', uri), []);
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
