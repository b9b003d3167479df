import * as vscode from 'vscode';
import { LeewayError, type Action } from '../../core/common';
import type { Intent, IntentOf, Update } from '../../protocol/chat';
import { runAction } from './actions';
import { applyBlock } from './apply-block';
import { insertAtCursor, insertInTerminal } from './apply/insert';
import type { WorkspaceHost } from '../workspace';
import type { ProposalReview } from './apply/proposal-review';
import type { Compression } from './compression';
import type { FileFinder } from './file-finder';
import type { CurrentChat } from './current-chat';
import { findFiles, openFile } from './file-links';
import { previewOf } from './preview';
import { mentioned, sourcesOf } from './sources';
import { stepDetails } from './step-details';
import { suggestSymbols, symbolSource } from './symbol-finder';

/** What the page's intents act on. */
interface ChatPanel {
  current: CurrentChat;
  review: ProposalReview;
  workspace: WorkspaceHost;
  files: FileFinder;
  compression: Compression;
  post(update: Update): void;
  greet(): Promise<void>;
  turnPage(toward: IntentOf<'page'>['toward']): void;
}

type Handlers = { [Kind in Intent['kind']]: (intent: IntentOf<Kind>, view: ChatPanel) => unknown };

const COMMANDS = {
  undo: 'leeway.undoCompression',
  redo: 'leeway.redoCompression',
  thinking: 'leeway.selectThinkingLevel',
  chats: 'leeway.showChats',
  copyContext: 'leeway.copyContext',
  countTokens: 'leeway.countTokens',
};

/** The page may hold only the start of a long message. */
function textOfMessage(id: string, current: CurrentChat): string {
  const item = current.session.items().find((candidate) => candidate.id === id);
  if (item?.kind === 'question' || item?.kind === 'answer') return item.text;
  throw new LeewayError(vscode.l10n.t('That message is no longer in this chat.'));
}

/** VS Code does not hand the keyboard back to a webview when a picker closes. */
async function returningFocus(picking: PromiseLike<unknown>, current: CurrentChat): Promise<void> {
  // A search that opened at a message has put the keyboard there.
  let shownItem: string | undefined;
  const listener = current.onDidReveal((id) => (shownItem = id));
  await Promise.resolve(picking).finally(() => void listener.dispose());
  if (!shownItem) await current.reveal();
}

/** A question that failed for want of a sign-in is sent again as soon as there is one. */
async function signInAndGoOn(way: 'setApiKey' | 'signIn', current: CurrentChat): Promise<void> {
  const signedIn = await vscode.commands.executeCommand<boolean | undefined>(`leeway.${way}`);
  await current.reveal();
  const last = current.session.items().at(-1);
  const remedies = last?.kind === 'notice' ? last.notice.actions?.map(({ kind }) => kind) : undefined;
  if (signedIn && remedies?.includes(way) && remedies.includes('retry'))
    await runAction({ kind: 'retry' }, current);
}

async function act(action: Action, current: CurrentChat): Promise<void> {
  if (current.problem?.actions?.some(({ kind }) => kind === action.kind)) current.report(undefined);
  if (action.kind === 'setApiKey' || action.kind === 'signIn') return signInAndGoOn(action.kind, current);
  // The command would focus the panel again, and the editor drops the keys that are typed meanwhile.
  const running = action.kind === 'newChat' ? current.newChat() : runAction(action, current);
  return action.kind === 'selectModel' ? returningFocus(running, current) : running;
}

const handlers: Handlers = {
  ready: (_, view) => view.greet(),
  page: ({ toward }, view) => view.turnPage(toward),

  draft: ({ text }, { current }) => current.composing.setText(text),
  send(_, view) {
    view.turnPage('latest');
    return view.current.send(({ text }) => view.post({ kind: 'accepted', text }));
  },
  holdDraft: (_, { current }) => current.holdDraft(),
  stop(_, { current, compression }) {
    compression.abandon();
    current.session.stop();
  },
  consent({ consent }, { current, compression }) {
    if (consent === 'no') compression.abandon();
    current.confirmation?.answer(consent);
  },
  action: ({ action }, { current }) => act(action, current),
  openChat: ({ id }, { current }) => current.open(id).then(() => current.reveal()),
  closeChat: ({ id }, { current }) => current.left.close(id),
  dismiss: (_, { current }) => current.report(undefined),
  command: ({ command }, { current }) =>
    returningFocus(vscode.commands.executeCommand(COMMANDS[command]), current),

  suggest: async ({ query }, view) =>
    view.post({ kind: 'suggestions', query, found: await view.files.suggest(query) }),
  async suggestSymbols({ query }, view) {
    view.post({ kind: 'symbols', query, found: await suggestSymbols(query, view.workspace.readOptions()) });
  },
  attachSymbol: ({ name, place }, { current, workspace }) =>
    current.attach(async () => [await symbolSource(name, place, workspace.readOptions())]),
  mention({ what }, { current, workspace }) {
    const attaching = current.attach(() => mentioned(what, workspace.terminals));
    return what === 'browse' || what === 'folder' ? returningFocus(attaching, current) : attaching;
  },
  attachNamed: ({ names }, { current, files }) =>
    current.attach(async () => sourcesOf(await files.named(names))),
  attachUris: ({ uris }, { current }) =>
    current.attach(() => sourcesOf(uris.map((uri) => vscode.Uri.parse(uri, true)))),
  attachText: ({ text }, { current }) => current.attach([{ kind: 'text', name: 'Pasted text', text }]),
  attachBytes: ({ name, data }, { current }) => current.attach([{ kind: 'bytes', name, data }]),
  seeWorkspace: ({ isOn }, { current }) => current.project.set(isOn),
  detach: ({ id }, { current }) => current.composing.detach(id),
  preview({ id }, view) {
    const { composing, session } = view.current;
    const source = composing.find(id, session)?.source;
    view.post({ kind: 'preview', id, preview: source && previewOf(source) });
  },
  readMode: ({ id, mode }, { current }) => current.composing.change(id, { mode }, current.session),
  showTree: ({ id }) => vscode.commands.executeCommand('leeway.openDashboard', { attachment: id }),

  mark: ({ id, mark }, { current }) => current.session.mark(id, mark),
  edit({ id }, view) {
    view.current.startEdit(id);
    view.post({ kind: 'editing', id, text: textOfMessage(id, view.current) });
  },
  resend: ({ id, text }, { current }) => current.resend(id, text),
  regenerate: ({ id }, { current }) => current.attempt((session) => session.regenerate(id)),
  switchVersion: ({ id }, { current }) => current.session.switchTo(id),
  async fork({ id }, { current }) {
    const { title } = current.session;
    await current.fork(id);
    const text = vscode.l10n.t('This is a new chat. "{0}" is as you left it, under /chats.', title);
    current.report({ level: 'info', text });
  },
  copyMessage: ({ id }, { current }) => vscode.env.clipboard.writeText(textOfMessage(id, current)),
  async openMessage({ id }, { current }) {
    const document = await vscode.workspace.openTextDocument({ content: textOfMessage(id, current) });
    await vscode.window.showTextDocument(document);
  },
  coverage: ({ id }, view) => view.post({ kind: 'coverage', id, files: view.current.session.coverage(id) }),
  openStep: ({ id, index }, view) =>
    view.post({ kind: 'step', id, index, details: stepDetails(view.current.session.lineage(), id, index) }),

  async findFiles({ paths }, view) {
    const found = [];
    // One at a time, since the first may have the attachments read again, which then serves the rest.
    for (const path of paths)
      if ((await findFiles(path, view.current.session, view.files)).length > 0) found.push(path);
    view.post({ kind: 'filesFound', paths: found });
  },
  openFile: (intent, { current, files }) => openFile(intent, current.session, files),
  copyCode: ({ code }) => vscode.env.clipboard.writeText(code),
  insertCode: ({ code }) => insertAtCursor(code),
  insertCommand: ({ command }) => insertInTerminal(command),
  applyCode(block, { current, review }) {
    current.report(undefined);
    return applyBlock(block, current, review);
  },
  proposal({ id, action, path }, { current, review }) {
    current.report(undefined);
    return review.run(action, current.session, id, path === undefined ? undefined : [path]);
  },

  previewCompression: ({ options }, { compression }) => compression.preview(options),
  applyCompression: (_, { compression }) => compression.apply(),
  openCompressor: ({ focus }, { compression }) => compression.open(focus),
  closeCompressor: (_, { compression }) => compression.close(),
  editSummary: ({ id, text }, { current }) => current.session.editSummary(id, text),
};

export async function handleIntent<Kind extends Intent['kind']>(
  intent: IntentOf<Kind> & { kind: Kind },
  view: ChatPanel,
): Promise<void> {
  await handlers[intent.kind](intent, view);
}
