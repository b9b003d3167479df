import * as vscode from 'vscode';
import { LeewayError, type Source } from '../../core/common';
import { hiddenReason } from '../../files/hidden';
import { partMaskedInContext } from '../../files/mask';
import type { Range } from '../../files/range';
import { createPause } from '../../files/pause';
import { isSecretPath } from '../../files/secret-names';
import type { IntentOf } from '../../protocol/chat';
import type { TerminalCommands } from '../workspace/terminal-commands';
import { nameOf } from '../workspace/names';
import { gitChanges } from './git-changes';
import { linesOf } from './project-switch';

const LONGEST_LINE = 200;

function sourceOnDisk(uri: vscode.Uri): Source {
  return { kind: 'path', path: uri.fsPath, name: nameOf(uri) };
}

async function sourceOf(uri: vscode.Uri): Promise<Source> {
  if (uri.scheme === 'file') return sourceOnDisk(uri);
  // In a remote window, a drag names this machine's files as the workbench knows them.
  if (uri.scheme === 'vscode-remote') return sourceOnDisk(vscode.Uri.file(uri.path));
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

function nameOfSelection({ uri }: vscode.TextDocument, range: vscode.Range): string {
  const [first, last] = linesOf(range);
  return `${nameOf(uri)}:${last > first ? `${first}-${last}` : first}`;
}

export async function sourceOfRange(document: vscode.TextDocument, range: vscode.Range): Promise<Source> {
  const { fsPath } = document.uri;
  const offsets: Range = [document.offsetAt(range.start), document.offsetAt(range.end)];
  return {
    kind: 'text',
    name: nameOfSelection(document, range),
    // A file of secrets is sent only after a confirmation, and then as it is.
    text: isSecretPath(fsPath)
      ? document.getText(range)
      : await partMaskedInContext(document.getText(), fsPath, offsets, createPause()),
    path: document.uri.scheme === 'file' ? fsPath : undefined,
    firstLine: range.start.line + 1,
  };
}

async function selectionsOf(editor: vscode.TextEditor | undefined): Promise<Source[]> {
  if (!editor) return [];
  const selections = editor.selections.filter(({ isEmpty }) => !isEmpty);
  return Promise.all(selections.map((selection) => sourceOfRange(editor.document, selection)));
}

/** The Explorer passes the clicked item and all selected ones, an editor its file, and the palette nothing. */
export async function chosenSources(clicked?: unknown, selected?: unknown): Promise<Source[]> {
  const uris = Array.isArray(selected) ? selected.filter((item) => item instanceof vscode.Uri) : [];
  if (uris.length > 0) return sourcesOf(uris);
  const editor = vscode.window.activeTextEditor;
  const uri = clicked instanceof vscode.Uri ? clicked : editor?.document.uri;
  if (!uri) throw new LeewayError(vscode.l10n.t('Open a file to add, or type @ in the message box.'));
  const selections = uri.toString() === editor?.document.uri.toString() ? await selectionsOf(editor) : [];
  return selections.length > 0 ? selections : sourcesOf([uri]);
}

/** The name of what `chosenSources` would take from the active editor. Leeway's own reports are not offered. */
export function activeName(): string | undefined {
  const editor = vscode.window.activeTextEditor;
  if (!editor || editor.document.uri.scheme.startsWith('leeway')) return undefined;
  const selection = editor.selections.find(({ isEmpty }) => !isEmpty);
  return selection ? nameOfSelection(editor.document, selection) : nameOf(editor.document.uri);
}

/** Problems are found in open files, whose text is at hand. */
function lineAt(uri: vscode.Uri, line: number): string {
  const document = vscode.workspace.textDocuments.find((open) => open.uri.toString() === uri.toString());
  if (!document || line >= document.lineCount) return '';
  return `    ${document.lineAt(line).text.trim().slice(0, LONGEST_LINE)}\n`;
}

/** What the Problems panel lists, which leaves out hints. */
function problems(): Source[] {
  // A message can quote its file, so a hidden file's problems are left out whole.
  const files = vscode.languages
    .getDiagnostics()
    .filter(
      ([uri, found]) =>
        found.length > 0 &&
        !hiddenReason(uri.fsPath, [], vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath),
    );
  const text = files
    .flatMap(([uri, diagnostics]) =>
      diagnostics
        .filter(({ severity }) => severity !== vscode.DiagnosticSeverity.Hint)
        .map(({ range: { start }, severity, message, source }) => {
          const place = `${vscode.workspace.asRelativePath(uri)}:${start.line + 1}:${start.character + 1}`;
          return `${place} ${vscode.DiagnosticSeverity[severity]}${source ? ` (${source})` : ''}: ${message}\n${lineAt(uri, start.line)}`;
        }),
    )
    .join('');
  return text ? [{ kind: 'text', name: 'problems', text, quotes: files.map(([uri]) => uri.fsPath) }] : [];
}

function required(sources: Source[], otherwise: string): Source[] {
  if (sources.length === 0) throw new LeewayError(otherwise);
  return sources;
}

/** What an `@` word stands for. */
export async function mentioned(
  what: IntentOf<'mention'>['what'],
  terminals: TerminalCommands,
): Promise<Source[]> {
  switch (what) {
    case 'workspace': {
      const roots = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri);
      return required(await sourcesOf(roots), vscode.l10n.t('No folder is open.'));
    }
    case 'selection':
      return required(
        await selectionsOf(vscode.window.activeTextEditor),
        vscode.l10n.t('Nothing is selected in the editor.'),
      );
    case 'problems':
      return required(problems(), vscode.l10n.t('The workspace has no problems.'));
    case 'changes':
      return [{ kind: 'text', name: 'changes.diff', ...(await gitChanges()) }];
    case 'terminal': {
      const text = await terminals.describeLast();
      return required(
        text ? [{ kind: 'text', name: 'terminal', text }] : [],
        vscode.l10n.t(
          'No terminal has run a command since this window opened. Leeway sees commands through shell integration; without it, paste the output.',
        ),
      );
    }
    case 'editor':
      return chosenSources();
    // On Windows and Linux, one dialog cannot offer both.
    case 'browse':
    case 'folder': {
      const uris = await vscode.window.showOpenDialog({
        canSelectFiles: what === 'browse',
        canSelectFolders: what === 'folder',
        canSelectMany: true,
        openLabel: vscode.l10n.t('Attach'),
      });
      return sourcesOf(uris ?? []);
    }
  }
}
