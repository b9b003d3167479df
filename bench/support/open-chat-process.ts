// Opens a stored chat as the editor does, up to its first page and its meter: open-chat-process DIST HOME CHAT.
import { DEFAULT_SETTINGS } from '../../src/core/types/settings';
import { ItemWindow } from '../../src/editor/chat/item-window';
import { createLeeway } from '../../src/runtime';

async function open(distDir: string, home: string, id: string): Promise<void> {
  const { leeway, dispose } = createLeeway({
    distDir,
    home,
    workspace: 'bench',
    settings: () => DEFAULT_SETTINGS,
    connect: async () => undefined,
    log: { info() {}, warn: console.error },
  });
  const chat = await leeway.openChat(
    id,
    {
      confirm: async () => 'no',
      readOptions: () => ({}),
      instructions: async () => undefined,
      background: false,
    },
    { readsAhead: true },
  );
  const page = new ItemWindow().next(chat.items());
  const { attachments } = await chat.measure({ text: '', attachments: [] });
  console.log(
    JSON.stringify({ items: page.earlier + page.ids.length, attachedTokens: attachments[0]?.scan?.tokens }),
  );
  await dispose();
}

const [distDir, home, id] = process.argv.slice(2);
void open(distDir, home, id);
