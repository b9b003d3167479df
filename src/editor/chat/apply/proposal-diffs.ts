import { posix } from 'node:path';
import * as vscode from 'vscode';
import { applyChange, changeBetween, restoreLineEnds } from '../../../core';
import { LeewayError, type EditedFile } from '../../../core/common';
import { withLineFeeds } from '../../../readers/decode';
import { PROPOSAL_SCHEME, ProposedFiles } from './proposed-files';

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

/** The API has no class for the input of a multi-file diff. */
function modifiedIn({ input }: vscode.Tab): string[] {
  const diffs = (input as { textDiffs?: unknown[] } | undefined)?.textDiffs ?? [input];
  return diffs.flatMap((diff) => (diff instanceof vscode.TabInputTextDiff ? diff.modified.toString() : []));
}

/** Shows proposals in the editor's diff views. What the user types on the right side stays until they decide. */
export class ProposalDiffs implements vscode.Disposable {
  private sides: Side[] = [];
  private readonly files = new ProposedFiles();
  private readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.registerFileSystemProvider(PROPOSAL_SCHEME, this.files, { isCaseSensitive: true }),
    vscode.window.tabGroups.onDidChangeTabs(() => this.updateContext()),
    vscode.window.tabGroups.onDidChangeTabGroups(() => this.updateContext()),
  );

  constructor() {
    // The editor restores tabs after a reload, but their right sides were in memory.
    const isStale = (tab: vscode.Tab) => modifiedIn(tab).some((uri) => uri.startsWith(`${PROPOSAL_SCHEME}:`));
    void vscode.window.tabGroups.close(allTabs().filter(isStale), true);
  }

  /** The proposal in the active tab, and those of its files that the tab shows. */
  get active(): { proposal: string; paths: string[] } | undefined {
    const { activeTab } = vscode.window.tabGroups.activeTabGroup;
    const sides = activeTab ? this.sidesIn(activeTab) : [];
    return sides[0] && { proposal: sides[0].proposal, paths: sides.map(({ path }) => path) };
  }

  async show(proposal: string, shown: Shown[]): Promise<void> {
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
    const side = this.find(proposal, path);
    const typed = side && withLineFeeds((await vscode.workspace.openTextDocument(side.uri)).getText());
    if (!side || typed === undefined || typed === withLineFeeds(side.file.after)) return file.after;
    const [then, now] = [side.file, file].map(({ before = '' }) => withLineFeeds(before));
    const result = applyChange(now ?? '', changeBetween(then ?? '', typed));
    if (result !== undefined) return restoreLineEnds(file.before ?? '', result);
    throw new LeewayError(vscode.l10n.t('{0} has changed where you edited its proposal.', path));
  }

  /** Closes the diffs of these files. Says whether one of them showed other files too. */
  async close(proposal: string, paths: string[]): Promise<boolean> {
    const isDecided = (side: Side) => side.proposal === proposal && paths.includes(side.path);
    const closed = await this.closeTabs(isDecided);
    for (const side of this.sides.filter(isDecided)) this.files.delete(side.uri);
    this.sides = this.sides.filter((side) => !isDecided(side));
    return !closed.every(isDecided);
  }

  dispose(): void {
    this.subscriptions.dispose();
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
