import { extname } from 'node:path';
import * as vscode from 'vscode';
import { fenced, type ChatSession } from '../../core';
import { LeewayError, type Attachment } from '../../core/common';
import type { IntentOf } from '../../protocol/chat';
import type { CurrentChat } from './current-chat';
import { sourcesOf } from './sources';
import type { ProposalReview } from './apply/proposal-review';

/** Apply in Editor. A diff whose place is certain becomes a proposal at once; the model places any other block. */
export async function applyBlock(
  { code, language, paths }: IntentOf<'applyCode'>,
  current: CurrentChat,
  review: ProposalReview,
): Promise<void> {
  const { session } = current;
  const { proposals } = session;
  const uri = vscode.window.activeTextEditor?.document.uri;
  const [active] = await proposals.findEditable(uri?.scheme === 'file' ? [uri.fsPath] : []);
  const named = await proposals.findEditable(paths);
  const isDiff = language === 'diff' || language === 'patch';
  let id = isDiff
    ? await proposals.proposeDiff(code, paths.length === 0 ? active : onlyPath(paths, named))
    : undefined;

  if (id === undefined) {
    if (session.activity.kind !== 'idle')
      throw new LeewayError(
        vscode.l10n.t('The model has to place this block, so apply it once the reply has ended.'),
      );
    const earlier = proposals.latestPending();
    const open = active && named.length === 0 ? vscode.workspace.asRelativePath(active) : undefined;
    const request = open
      ? vscode.l10n.t('Make this change with the edit tool. The open file is `{0}`.', open)
      : vscode.l10n.t('Make this change with the edit tool.');
    const attachments = await attachmentsFor(named, active, session);
    await current.attempt(() =>
      session.send({ text: `${request}\n\n${fenced(code, language)}`, attachments }),
    );
    id = proposals.latestPending();
    if (id === undefined || id === earlier || session !== current.session) return;
  }
  await current.reveal(id);
  await review.run('show', session, id);
}

/** The path of the one file that a reply names. Another name of its kind may be a file that does not exist yet. */
function onlyPath(paths: string[], [file, other]: string[]): string | undefined {
  const [path, rival] = paths.filter((each) => file && extname(each) === extname(file));
  return other || rival ? undefined : path;
}

/** Applying a block is leave to send the open file. A file that only the reply names is not sent unasked. */
async function attachmentsFor(
  named: string[],
  active: string | undefined,
  session: ChatSession,
): Promise<Attachment[]> {
  const wanted = named.length > 0 || !active ? named : [active];
  const unseen: string[] = [];
  for (const location of wanted)
    if (!(await session.locate(location, { inWorkspace: true }))) unseen.push(location);
  if (active && unseen.includes(active))
    return (await sourcesOf([vscode.Uri.file(active)])).map((source) => session.attachment(source, []));
  if (unseen.length === 0 || unseen.length < wanted.length) return [];
  const names = unseen.map((location) => vscode.workspace.asRelativePath(location)).join(', ');
  throw new LeewayError(
    vscode.l10n.t(
      'The model cannot see {0}. Open the file that this code is for, and apply it again.',
      names,
    ),
  );
}
