import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Leeway } from '../../core';
import { formatCount, LeewayError, percentOf, translate } from '../../core/common';
import { withoutIcons, withoutLinks } from '../common/plain-text';
import { withCancellableProgress } from '../common/progress';
import type { WorkspaceHost } from '../workspace';
import type { ReadOnlyDocuments } from './read-only-documents';
import { describeTally, largestFirst, tallyDocument, type Tally } from './reports';

/** A quick pick grows slow beyond a few thousand items. The report has them all. */
const LISTED = 1000;

interface Services {
  leeway: Leeway;
  workspace: WorkspaceHost;
  documents: ReadOnlyDocuments;
}

type Target = { kind: 'text'; name: string; text: string } | { kind: 'paths'; paths: string[] };

/** The Explorer's menu passes what was clicked and all that is selected; the editor's, only its document. */
export async function countTokens(services: Services, clicked: unknown, selected: unknown): Promise<void> {
  const target = await targetOf(clicked, selected);
  if (!target) return;
  const { leeway, workspace } = services;
  if (target.kind === 'text') {
    const [tokens = 0] = await leeway.worker.count([target.text]);
    return showCount(leeway, target.name, tokens);
  }

  const tally = await withCancellableProgress(vscode.l10n.t('Counting tokens'), (signal) =>
    leeway.worker.countFiles(target.paths, workspace.readOptions(), signal),
  );
  if (!tally) return;
  const [only, ...others] = tally.files;
  if (only && others.length + tally.skipped.length === 0)
    return showCount(leeway, nameOf(only.path), only.tokens);
  await showTally(services, largestFirst(tally));
}

async function targetOf(clicked: unknown, selected: unknown): Promise<Target | undefined> {
  const editor = vscode.window.activeTextEditor;
  if (!(clicked instanceof vscode.Uri)) return pickTarget(editor);
  if (!Array.isArray(selected) && editor?.document.uri.toString() === clicked.toString()) {
    return selectionOf(editor) ?? documentOf(editor.document);
  }
  const uris = Array.isArray(selected) ? selected.filter((uri) => uri instanceof vscode.Uri) : [];
  return resourcesOf(uris.length > 0 ? uris : [clicked]);
}

function selectionOf({ document, selections }: vscode.TextEditor): Target | undefined {
  const texts = selections.filter((range) => !range.isEmpty).map((range) => document.getText(range));
  if (texts.length === 0) return undefined;
  return { kind: 'text', name: vscode.l10n.t('Selection'), text: texts.join('\n') };
}

function documentOf(document: vscode.TextDocument): Target {
  return { kind: 'text', name: nameOf(document.uri), text: document.getText() };
}

/** The worker reads only from disk, so a virtual workspace's file is counted as the editor reads it. */
async function resourcesOf(uris: vscode.Uri[]): Promise<Target> {
  const virtual = uris.find((uri) => uri.scheme !== 'file');
  if (!virtual) return { kind: 'paths', paths: uris.map((uri) => uri.fsPath) };
  const { type } = await vscode.workspace.fs.stat(virtual);
  if (uris.length > 1 || type & vscode.FileType.Directory) {
    throw new LeewayError(vscode.l10n.t('In a virtual workspace, Leeway counts one file at a time.'));
  }
  return documentOf(await vscode.workspace.openTextDocument(virtual));
}

async function pickTarget(editor: vscode.TextEditor | undefined): Promise<Target | undefined> {
  const selection = editor && selectionOf(editor);
  if (selection) return selection;
  const browse = (folders: boolean) => async () => {
    const uris = await vscode.window.showOpenDialog({
      canSelectFiles: !folders,
      canSelectFolders: folders,
      canSelectMany: true,
      openLabel: vscode.l10n.t('Count Tokens'),
    });
    return uris && resourcesOf(uris);
  };
  const choices: (vscode.QuickPickItem & { target(): Target | Promise<Target | undefined> })[] = [];
  if (editor) {
    const label = `$(file) ${vscode.l10n.t('This File')}`;
    const description = withoutIcons(nameOf(editor.document.uri));
    choices.push({ label, description, target: () => documentOf(editor.document) });
  }
  const roots = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri);
  if (roots.length > 0) {
    choices.push({ label: `$(root-folder) ${vscode.l10n.t('Workspace')}`, target: () => resourcesOf(roots) });
  }
  choices.push(
    { label: `$(files) ${vscode.l10n.t('Files…')}`, target: browse(false) },
    { label: `$(folder) ${vscode.l10n.t('Folder…')}`, target: browse(true) },
  );
  const choice = await vscode.window.showQuickPick(choices, {
    title: vscode.l10n.t('Count Tokens'),
    placeHolder: vscode.l10n.t('Choose what to count'),
  });
  return choice?.target();
}

function describeCount(tokens: number): string {
  return tokens === 1 ? vscode.l10n.t('1 token') : vscode.l10n.t('{0} tokens', formatCount(tokens));
}

async function shareOfBudget(leeway: Leeway, tokens: number): Promise<string> {
  const budget = (await leeway.budget(leeway.settings().model)).tokens;
  const percent = percentOf(tokens, budget);
  return vscode.l10n.t(
    '{0}% of the budget of {1}',
    percent === 0 && tokens > 0 ? '<1' : percent,
    formatCount(budget),
  );
}

async function showCount(leeway: Leeway, name: string, tokens: number): Promise<void> {
  void vscode.window.showInformationMessage(
    withoutLinks(`${name}: ${describeCount(tokens)} (${await shareOfBudget(leeway, tokens)})`),
  );
}

async function showTally({ leeway, documents }: Services, tally: Tally): Promise<void> {
  const { files, skipped } = tally;
  const section = (label: string, total: number) => ({
    label:
      total > LISTED
        ? vscode.l10n.t('{0}: {1} of {2}', label, formatCount(LISTED), formatCount(total))
        : label,
    kind: vscode.QuickPickItemKind.Separator,
  });
  const report = { label: `$(list-flat) ${vscode.l10n.t('Open as a Report')}`, alwaysShow: true };
  const treemap = { label: `$(graph) ${vscode.l10n.t('Show as a Treemap')}`, alwaysShow: true };
  const items: (vscode.QuickPickItem & { path?: string })[] = [
    report,
    treemap,
    section(vscode.l10n.t('Largest first'), files.length),
    // The count comes before the folder, since a long path is cut off.
    ...files.slice(0, LISTED).map(({ path, tokens }) => ({
      label: withoutIcons(basename(path)),
      description: withoutIcons(`${describeCount(tokens)} · ${nameOf(path)}`),
      path,
    })),
    section(vscode.l10n.t('Skipped'), skipped.length),
    ...skipped.slice(0, LISTED).map(({ path, reason }) => ({
      label: `$(circle-slash) ${withoutIcons(nameOf(path))}`,
      description: withoutIcons(translate(reason)),
    })),
  ];
  const choice = await vscode.window.showQuickPick(items, {
    title: `${describeTally(tally)} (${await shareOfBudget(leeway, tally.tokens)})`,
    placeHolder: vscode.l10n.t('Choose a file to open it'),
    matchOnDescription: true,
  });
  if (choice === report) {
    await documents.show(`${vscode.l10n.t('Token Count')}.txt`, tallyDocument(tally, nameOf));
  } else if (choice === treemap) await vscode.commands.executeCommand('leeway.openDashboard', { files });
  else if (choice?.path) await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(choice.path));
}

function nameOf(resource: string | vscode.Uri): string {
  return vscode.workspace.asRelativePath(resource);
}
