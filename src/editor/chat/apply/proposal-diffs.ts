import { posix } from 'node:path';
import * as vscode from 'vscode';
import { diffOf } from '../../../core';
import { LeewayError, type EditedFile } from '../../../core/common';
import { SerialTask } from '../../common/serial-task';
import type { HandEdits } from './hand-edits';
import { PROPOSAL_SCHEME, ProposedFiles } from './proposed-files';

const KEEP_DELAY_MS = 200;

export interface Shown {
  path: string;
  location: string;
  file: EditedFile;
}

/** The right side of one file's diff, and the texts that it was made from. */
interface Side {
  proposal: string;
  path: string;
  uri: vscode.Uri;
  file: EditedFile;
}

function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs);
}

/**
 * The API has no class for the input of a multi-file diff. After a reload, each unsaved side of one is in a plain
 * tab.
 */
function modifiedIn({ input }: vscode.Tab): string[] {
  if (input instanceof vscode.TabInputText) return [input.uri.toString()];
  const diffs = (input as { textDiffs?: unknown[] } | undefined)?.textDiffs ?? [input];
  return diffs.flatMap((diff) => (diff instanceof vscode.TabInputTextDiff ? diff.modified.toString() : []));
}

/** Shows proposals in the editor's diff views. What the user types on the right side becomes part of the proposal. */
export class ProposalDiffs implements vscode.Disposable {
  private sides: Side[] = [];
  private readonly files = new ProposedFiles();
  /** The right sides that were typed in since their edits were last kept. */
  private readonly typedIn = new Map<Side, vscode.TextDocument>();
  private readonly keeping = new SerialTask(() => this.keepHandEdits(), KEEP_DELAY_MS);
  private readonly restoredClosed: Promise<void>;
  private readonly subscriptions = vscode.Disposable.from(
    this.keeping,
    vscode.workspace.onDidChangeTextDocument((event) => this.noteTyping(event)),
    vscode.workspace.registerFileSystemProvider(PROPOSAL_SCHEME, this.files, { isCaseSensitive: true }),
    vscode.window.tabGroups.onDidChangeTabs(() => this.updateContext()),
    vscode.window.tabGroups.onDidChangeTabGroups(() => this.updateContext()),
  );

  constructor(private readonly handEdits: HandEdits) {
    this.restoredClosed = this.closeRestoredTabs().catch(() => undefined);
  }

  /** The proposal in the active tab, and those of its files that the tab shows. */
  get active(): { proposal: string; paths: string[] } | undefined {
    const { activeTab } = vscode.window.tabGroups.activeTabGroup;
    const sides = activeTab ? this.sidesIn(activeTab) : [];
    return sides[0] && { proposal: sides[0].proposal, paths: sides.map(({ path }) => path) };
  }

  async show(proposal: string, shown: Shown[]): Promise<void> {
    await this.restoredClosed;
    const diffs = [];
    for (const each of shown) {
      const uri = vscode.Uri.file(each.location);
      // A tab does not report a diff that has no left side, so a new file gets an empty one.
      const left = each.file.before === undefined ? this.files.create(uri.path, '') : uri;
      diffs.push([uri, left, await this.rightSideOf(proposal, each)] as const);
    }
    await this.closeTabs(({ proposal: other }) => other === proposal);
    const [only, another] = diffs;
    if (another)
      await vscode.commands.executeCommand('vscode.changes', vscode.l10n.t('Proposed Changes'), diffs);
    else if (only) {
      const [uri, left, right] = only;
      const title = vscode.l10n.t('{0} (Proposed Change)', posix.basename(uri.path));
      await vscode.commands.executeCommand('vscode.diff', left, right, title, {
        preview: false,
        preserveFocus: true,
      });
    }
  }

  /** What a file becomes if it is accepted: the proposal, with anything that the user typed in its diff. */
  async resultOf(proposal: string, { path, file }: Shown): Promise<string> {
    await this.keeping.flush();
    const result = this.handEdits.resultOf(proposal, path, file);
    if (result === undefined) throw new LeewayError(await this.handBack(proposal, path));
    return result;
  }

  /** Opens a file's hand edits, which no longer fit it, in a tab of their own. Gives what to tell the user. */
  async handBack(proposal: string, path: string): Promise<string> {
    await this.keeping.flush();
    const change = this.handEdits.changeOf(proposal, path);
    if (!change) return '';
    const document = await vscode.workspace.openTextDocument({ language: 'diff', content: diffOf(change) });
    await vscode.window.showTextDocument(document, { preview: false });
    await this.close(proposal, [path]);
    await this.handEdits.drop(proposal, path);
    return vscode.l10n.t(
      '{0} has changed under your edits to its proposal. Your version is in a new tab, and the proposal is the model’s again.',
      path,
    );
  }

  /** Closes the diffs of these files. Says whether one of them showed other files too. */
  async close(proposal: string, paths: string[]): Promise<boolean> {
    const isDecided = (side: Side) => side.proposal === proposal && paths.includes(side.path);
    await this.keeping.flush();
    const closed = await this.closeTabs(isDecided);
    for (const side of this.sides.filter(isDecided)) this.files.delete(side.uri);
    this.sides = this.sides.filter((side) => !isDecided(side));
    return !closed.every(isDecided);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private noteTyping({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const side = this.sides.find(({ uri }) => uri.toString() === document.uri.toString());
    if (!side || contentChanges.length === 0) return;
    this.typedIn.set(side, document);
    this.keeping.schedule();
  }

  private async keepHandEdits(): Promise<void> {
    for (const [side, document] of this.typedIn) {
      this.typedIn.delete(side);
      await this.handEdits.keep(side.proposal, side.path, side.file, document.getText());
    }
  }

  /** The editor restores tabs after a reload, but their right sides were in memory. */
  private async closeRestoredTabs(): Promise<void> {
    const proposedIn = (tab: vscode.Tab) =>
      modifiedIn(tab).filter((uri) => uri.startsWith(`${PROPOSAL_SCHEME}:`));
    // An unsaved side must be saved to close without a question. Its edits have been kept already.
    for (const uri of allTabs().flatMap((tab) => (tab.isDirty ? proposedIn(tab) : []))) {
      this.files.writeFile(vscode.Uri.parse(uri), new Uint8Array());
      await (await vscode.workspace.openTextDocument(vscode.Uri.parse(uri))).save();
    }
    const restored = allTabs().filter((tab) => proposedIn(tab).length > 0);
    await vscode.window.tabGroups.close(restored, true);
  }

  private async rightSideOf(proposal: string, shown: Shown): Promise<vscode.Uri> {
    const { path, location, file } = shown;
    const side = this.find(proposal, path);
    if (side && side.file.before === file.before) return side.uri;
    const result = await this.resultOf(proposal, shown);
    await this.close(proposal, [path]);
    const uri = this.files.create(vscode.Uri.file(location).path, result);
    this.sides.push({ proposal, path, uri, file });
    return uri;
  }

  /** Gives the sides that the closed tabs showed. */
  private async closeTabs(isWanted: (side: Side) => boolean): Promise<Side[]> {
    const findTabs = () => allTabs().filter((tab) => this.sidesIn(tab).some(isWanted));
    const sides = findTabs().flatMap((tab) => this.sidesIn(tab));
    // Closing an edited side would ask whether to save it. It is saved in memory only.
    for (const document of vscode.workspace.textDocuments)
      if (document.isDirty && document.uri.scheme === PROPOSAL_SCHEME) await document.save();
    await vscode.window.tabGroups.close(findTabs(), true);
    return sides;
  }

  private sidesIn(tab: vscode.Tab): Side[] {
    const modified = modifiedIn(tab);
    return this.sides.filter(({ uri }) => modified.includes(uri.toString()));
  }

  private find(proposal: string, path: string): Side | undefined {
    return this.sides.find((side) => side.proposal === proposal && side.path === path);
  }

  private updateContext(): void {
    void vscode.commands.executeCommand('setContext', 'leeway.filesInReview', this.active?.paths.length ?? 0);
  }
}
