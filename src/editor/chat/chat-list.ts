import * as vscode from 'vscode';
import type { Leeway } from '../../core';
import type { ChatListing } from '../../core/common';
import { withoutIcons } from '../common/plain-text';
import type { CurrentChat } from './current-chat';
import { SerialTask } from '../common/serial-task';

const SEARCH_DELAY_MS = 120;

type Choice = { verb: 'open' | 'rename' | 'delete'; chat: ChatListing };

/** The store does the search, since it looks in the messages as well as the titles. */
function choose(leeway: Leeway, openId: string): Promise<Choice | undefined> {
  const rename = { iconPath: new vscode.ThemeIcon('edit'), tooltip: vscode.l10n.t('Rename') };
  const remove = { iconPath: new vscode.ThemeIcon('trash'), tooltip: vscode.l10n.t('Delete') };
  const dates = new Intl.DateTimeFormat(vscode.env.language, { dateStyle: 'medium', timeStyle: 'short' });
  const picker = vscode.window.createQuickPick<vscode.QuickPickItem & { chat?: ChatListing }>();
  picker.matchOnDetail = true;
  picker.title = vscode.l10n.t('Chats');
  picker.placeholder = vscode.l10n.t('Search titles and messages');

  return new Promise<Choice | undefined>((resolve, reject) => {
    const search = async () => {
      picker.busy = true;
      const chats = await leeway.chats.list(picker.value.trim() || undefined);
      const items = chats.map((chat) => ({
        chat,
        label: withoutIcons(chat.title),
        // Beside a long title it would be cut off.
        detail: [
          chat.id === openId ? vscode.l10n.t('current') : dates.format(chat.updatedAt),
          ...(chat.match ? [withoutIcons(chat.match.snippet)] : []),
        ].join(' · '),
        alwaysShow: true,
        buttons: [rename, remove],
      }));
      picker.items =
        items.length > 0 ? items : [{ label: vscode.l10n.t('No chats found'), alwaysShow: true }];
      picker.busy = false;
    };
    const searching = new SerialTask(() => search().catch(reject), SEARCH_DELAY_MS);
    const pick = (verb: Choice['verb'], chat?: ChatListing) => resolve(chat && { verb, chat });
    picker.onDidChangeValue(() => searching.schedule());
    picker.onDidAccept(() => pick('open', picker.selectedItems[0]?.chat));
    picker.onDidTriggerItemButton(({ item, button }) =>
      pick(button === rename ? 'rename' : 'delete', item.chat),
    );
    picker.onDidHide(() => {
      searching.dispose();
      resolve(undefined);
    });
    picker.show();
    void searching.run();
  }).finally(() => picker.dispose());
}

async function openChat({ id, match }: ChatListing, current: CurrentChat): Promise<void> {
  await current.open(id);
  const { session } = current;
  if (match && !session.lineage().some((entry) => entry.id === match.message))
    await session.switchTo(match.message);
  await current.reveal(match?.message);
}

async function renameChat(chat: ChatListing, current: CurrentChat): Promise<void> {
  const title = await vscode.window.showInputBox({
    title: vscode.l10n.t('Rename Chat'),
    value: chat.title,
    validateInput: (value) => (value.trim() ? undefined : vscode.l10n.t('A chat needs a title.')),
  });
  if (title !== undefined) await current.rename(chat.id, title.trim());
}

async function deleteChat(chat: ChatListing, current: CurrentChat): Promise<void> {
  const confirmed = await vscode.window.showWarningMessage(
    vscode.l10n.t('Delete the chat "{0}"?', chat.title),
    { modal: true, detail: vscode.l10n.t('Its messages are removed from disk. This cannot be undone.') },
    vscode.l10n.t('Delete'),
  );
  if (confirmed) await current.delete(chat.id);
}

/** The list of this workspace's chats. It comes back after a rename or a delete, until a chat is opened. */
export async function showChats(leeway: Leeway, current: CurrentChat): Promise<void> {
  for (;;) {
    const choice = await choose(leeway, current.session.id);
    if (!choice) return;
    if (choice.verb === 'open') return openChat(choice.chat, current);
    await (choice.verb === 'rename' ? renameChat(choice.chat, current) : deleteChat(choice.chat, current));
  }
}
