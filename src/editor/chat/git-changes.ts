import * as vscode from 'vscode';
import { LeewayError } from '../../core/common';
import { withoutHiddenFiles } from '../../files/diffs';
import { hiddenCheck } from '../../files/hidden';
import { withoutLinks } from '../common/plain-text';

/** The part that is used of the built-in Git extension's API, which is declared in its `git.d.ts`. */
interface Repository {
  rootUri: vscode.Uri;
  state: Record<'workingTreeChanges' | 'untrackedChanges', { uri: vscode.Uri; status: number }[]>;
  status(): Promise<void>;
  diff(cached: boolean): Promise<string>;
}

interface GitExtension {
  enabled: boolean;
  getAPI(version: 1): {
    state: 'uninitialized' | 'initialized';
    onDidChangeState: vscode.Event<unknown>;
    repositories: Repository[];
  };
}

type Changes = ReturnType<typeof withoutHiddenFiles>;

const UNTRACKED = 7;

async function repositories(): Promise<Repository[]> {
  const extension = await vscode.extensions.getExtension<GitExtension>('vscode.git')?.activate();
  if (!extension?.enabled)
    throw new LeewayError(
      vscode.l10n.t('Changes cannot be read, because Git is not available in this window.'),
    );
  const git = extension.getAPI(1);
  if (git.state === 'uninitialized') await new Promise((resolve) => git.onDidChangeState(resolve));
  return git.repositories;
}

async function changesOf(repository: Repository): Promise<Changes> {
  const [staged, unstaged] = await Promise.all([
    repository.diff(true),
    repository.diff(false),
    repository.status(),
  ]);
  const { workingTreeChanges, untrackedChanges } = repository.state;
  const reasonToHide = hiddenCheck(repository.rootUri.fsPath);
  const untracked = [...workingTreeChanges, ...untrackedChanges]
    .filter(({ status, uri }) => status === UNTRACKED && !reasonToHide(uri.fsPath))
    .map(({ uri }) => `${vscode.workspace.asRelativePath(uri)}\n`)
    .join('');
  const name = repository.rootUri.path.split('/').at(-1);
  const text = [
    staged && `# Staged changes in ${name}\n${staged}`,
    unstaged && `# Unstaged changes in ${name}\n${unstaged}`,
    untracked && `# Untracked files in ${name}, by name only\n${untracked}`,
  ].join('');
  return withoutHiddenFiles(text, repository.rootUri.fsPath);
}

/** The uncommitted changes of every open repository, as a diff. */
export async function gitChanges(): Promise<Changes> {
  const open = await repositories();
  if (open.length === 0) throw new LeewayError(vscode.l10n.t('This workspace has no Git repository.'));
  const all = await Promise.all(open.map(changesOf));
  const changes = all.map(({ text }) => text).join('');
  const quotes = all.flatMap((each) => each.quotes);
  const unsaved = vscode.workspace.textDocuments
    .filter(({ isDirty, uri }) => isDirty && uri.scheme === 'file')
    .map(({ uri }) => vscode.workspace.asRelativePath(uri))
    .join(', ');
  const missing = unsaved && vscode.l10n.t('Git does not see the unsaved edits in {0}.', unsaved);
  if (!changes)
    throw new LeewayError(`${vscode.l10n.t('There are no uncommitted changes.')} ${missing}`.trim());
  const current = `# This replaces any earlier list of uncommitted changes.\n${changes}`;
  if (!missing) return { text: current, quotes };
  void vscode.window.showWarningMessage(withoutLinks(missing));
  return { text: `${current}# Not in this diff: the unsaved edits in ${unsaved}\n`, quotes };
}
