import * as vscode from 'vscode';
import type { Leeway } from '../../core';
import {
  formatCount,
  translate,
  type Attachment,
  type Pack,
  type PackQuery,
  type Source,
} from '../../core/common';
import type { CurrentChat } from '../chat/current-chat';
import { chosenSources, mentioned } from '../chat/sources';
import { withoutLinks } from '../common/plain-text';
import { withCancellableProgress } from '../common/progress';
import type { WorkspaceHost } from '../workspace';

/** The smaller sizes that are offered, for chats that take less than Gemini does. */
const BUDGETS = [8_000, 32_000, 100_000, 250_000];

interface Services {
  leeway: Leeway;
  current: CurrentChat;
  workspace: WorkspaceHost;
}

/** Copies what was clicked, or else the chat's attachments, or else the workspace, with the draft's question. */
export async function copyContext(services: Services, clicked: unknown, selected: unknown): Promise<void> {
  const { leeway, current, workspace } = services;
  await current.opened;
  const isClicked = clicked instanceof vscode.Uri;
  const inChat = isClicked ? undefined : await attachedInChat(current);
  const attachments =
    inChat?.attachments ??
    asAttachments(
      current,
      await (isClicked ? chosenSources(clicked, selected) : mentioned('workspace', workspace.terminals)),
    );
  const { model } = leeway.settings();
  const focusTokens = inChat?.focusTokens || leeway.settings().focusTokens;
  const query = { question: current.draft.text, budget: (await leeway.budget(model)).tokens, focusTokens };
  let pack = await packWithProgress(services, attachments, query);
  if (pack && pack.mode !== 'whole' && query.question.trim() === '') {
    const question = await askQuestion();
    if (question === undefined) return;
    query.question = question;
    pack = await packWithProgress(services, attachments, query);
  }
  if (pack) await copy(services, attachments, query, pack);
}

/** What the next request would read, if anything, and the size of its Focus, if it has one. */
async function attachedInChat({ session, draft }: CurrentChat) {
  const estimates = (await session.measure(draft)).attachments.filter(({ mark }) => mark !== 'leftOut');
  const byId = new Map([...session.attachments(), ...draft.attachments].map((each) => [each.id, each]));
  const attachments = estimates.flatMap(({ id }) => byId.get(id) ?? []);
  const focuses = estimates.flatMap(({ mode, offers }) =>
    offers.filter((offer) => mode === 'focus' && offer.mode === mode),
  );
  return attachments.length > 0
    ? { attachments, focusTokens: Math.max(0, ...focuses.map(({ tokens }) => tokens)) }
    : undefined;
}

function asAttachments({ session }: CurrentChat, sources: Source[]): Attachment[] {
  const attachments: Attachment[] = [];
  for (const source of sources) attachments.push(session.attachment(source, attachments));
  return attachments;
}

/** Undefined if the user cancels. */
function packWithProgress(
  { leeway, workspace }: Services,
  attachments: Attachment[],
  query: PackQuery,
): Promise<Pack | undefined> {
  return withCancellableProgress(vscode.l10n.t('Reading the files to copy'), (signal) =>
    leeway.worker.pack(attachments, workspace.readOptions(), query, signal),
  );
}

async function askQuestion(): Promise<string | undefined> {
  return vscode.window.showInputBox({
    title: vscode.l10n.t('Copy Context'),
    prompt: vscode.l10n.t(
      'Not all of it fits, so your question chooses the parts. Leave it empty for an overview.',
    ),
    placeHolder: vscode.l10n.t('What will you ask?'),
    ignoreFocusOut: true,
  });
}

async function copy(
  services: Services,
  attachments: Attachment[],
  query: PackQuery,
  pack: Pack,
): Promise<void> {
  await vscode.env.clipboard.writeText(pack.text);
  const smaller = BUDGETS.filter((budget) => budget < pack.tokens * 0.9);
  const less = vscode.l10n.t('Copy Less…');
  // A notification stays open for as long as the user likes, and the command must not wait for it.
  void vscode.window
    .showInformationMessage(withoutLinks(describePack(pack)), ...(smaller.length > 0 ? [less] : []))
    .then((choice) => (choice ? copyLess(services, attachments, query, smaller) : undefined))
    .then(undefined, (error: unknown) => services.current.fail(error));
}

async function copyLess(
  services: Services,
  attachments: Attachment[],
  last: PackQuery,
  budgets: number[],
): Promise<void> {
  const choice = await vscode.window.showQuickPick(
    budgets.map((budget) => ({ label: vscode.l10n.t('{0} tokens', formatCount(budget)), budget })),
    { title: vscode.l10n.t('Copy Context'), placeHolder: vscode.l10n.t('Choose the most to copy') },
  );
  const question = choice && (last.question.trim() || (await askQuestion()));
  if (!choice || question === undefined) return;
  const query = { question, budget: choice.budget, focusTokens: choice.budget };
  const pack = await packWithProgress(services, attachments, query);
  if (pack) await copy(services, attachments, query, pack);
}

function describePack({ tokens, mode, files, leftOut, masked, isQuestionMasked }: Pack): string {
  const [count, quoted, total] = [tokens, files.quoted, files.total].map(formatCount) as [
    string,
    string,
    string,
  ];
  const sentences = [
    mode === 'whole'
      ? files.total === 1
        ? vscode.l10n.t('Copied {0} tokens: 1 file, whole.', count)
        : vscode.l10n.t('Copied {0} tokens: {1} files, whole.', count, total)
      : files.total === 1
        ? vscode.l10n.t('Copied {0} tokens: a Focus from 1 file.', count)
        : vscode.l10n.t('Copied {0} tokens: a Focus from {1} of {2} files.', count, quoted, total),
  ];
  if (mode === 'unmatched')
    sentences.push(vscode.l10n.t('No file has the words of the question, so this is only an overview.'));
  if (masked.length > 0 || isQuestionMasked)
    sentences.push(vscode.l10n.t('Credentials were masked. Others may have been missed.'));
  for (const { path, reason } of leftOut)
    sentences.push(vscode.l10n.t('{0} was left out: {1}.', path, translate(reason)));
  return sentences.join(' ');
}
