import path from 'node:path';
import * as vscode from 'vscode';
import type { Source } from '../../core/attachments/attachment';
import { LeewayError } from '../../core/errors';
import type { IntentOf } from '../../protocol/chat';
import { gitChanges } from './git-changes';

function nameOf(uri: vscode.Uri): string {
  return path.posix.basename(uri.path);
}

async function sourceOf(uri: vscode.Uri): Promise<Source> {
  // In a remote window, a drag names this machine's files as the workbench knows them.
  if (uri.scheme === 'file' || uri.scheme === 'vscode-remote')
    return { kind: 'path', path: (uri.scheme === 'file' ? uri : vscode.Uri.file(uri.path)).fsPath };
  const name = nameOf(uri);
  const open = vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
  if (open) return { kind: 'text', name, text: open.getText() };
  if ((await vscode.workspace.fs.stat(uri)).type & vscode.FileType.Directory)
    throw new LeewayError(vscode.l10n.t('The folder {0} is not on disk. Attach its files instead.', name));
  return {
    kind: 'bytes',
    name,
    data: Buffer.from(await vscode.workspace.fs.readFile(uri)).toString('base64'),
  };
}

/** What is on disk is read afresh at every send. Anything else is taken as it is now. */
export function sourcesOf(uris: readonly vscode.Uri[]): Promise<Source[]> {
  return Promise.all(uris.map(sourceOf));
}

export function selectionsOf(editor: vscode.TextEditor | undefined): Source[] {
  if (!editor) return [];
  const { document } = editor;
  return editor.selections
    .filter((selection) => !selection.isEmpty)
    .map((selection) => {
      const firstLine = selection.start.line + 1;
      const lastLine = selection.end.character === 0 ? selection.end.line : selection.end.line + 1;
      return {
        kind: 'text',
        name: `${nameOf(document.uri)}:${lastLine > firstLine ? `${firstLine}-${lastLine}` : firstLine}`,
        text: document.getText(selection),
        path: document.uri.scheme === 'file' ? document.uri.fsPath : undefined,
        firstLine,
      };
    });
}

/** What the Problems panel lists, which leaves out hints. */
function problems(): Source[] {
  const text = vscode.languages
    .getDiagnostics()
    .flatMap(([uri, diagnostics]) =>
      diagnostics
        .filter(({ severity }) => severity !== vscode.DiagnosticSeverity.Hint)
        .map(({ range: { start }, severity, message, source }) => {
          const place = `${vscode.workspace.asRelativePath(uri)}:${start.line + 1}:${start.character + 1}`;
          return `${place} ${vscode.DiagnosticSeverity[severity]}${source ? ` (${source})` : ''}: ${message}\n`;
        }),
    )
    .join('');
  return text ? [{ kind: 'text', name: 'problems', text }] : [];
}

function required(sources: Source[], otherwise: string): Source[] {
  if (sources.length === 0) throw new LeewayError(otherwise);
  return sources;
}

/** What an `@` word stands for. */
export async function mentioned(what: IntentOf<'mention'>['what']): Promise<Source[]> {
  switch (what) {
    case 'workspace': {
      const roots = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri);
      return required(await sourcesOf(roots), vscode.l10n.t('No folder is open.'));
    }
    case 'selection':
      return required(
        selectionsOf(vscode.window.activeTextEditor),
        vscode.l10n.t('Nothing is selected in the editor.'),
      );
    case 'problems':
      return required(problems(), vscode.l10n.t('The workspace has no problems.'));
    case 'changes':
      return [{ kind: 'text', name: 'changes.diff', text: await gitChanges() }];
    case 'browse': {
      const openLabel = vscode.l10n.t('Attach');
      return sourcesOf((await vscode.window.showOpenDialog({ canSelectMany: true, openLabel })) ?? []);
    }
  }
}
