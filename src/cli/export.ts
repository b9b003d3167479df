import { toMarkdown } from '../core';
import { DEFAULT_SETTINGS, LeewayError } from '../core/common';
import { hostFor, openLeeway, tellDamage } from './open';
import { print } from './terminal';

const SUGGESTED_CHATS = 10;

export async function exportChat(name: string): Promise<void> {
  const leeway = openLeeway(DEFAULT_SETTINGS, { savesChats: false });
  if (!(await leeway.chats.exists(name))) {
    const names = (await leeway.chats.list()).slice(0, SUGGESTED_CHATS).map(({ id }) => `"${id}"`);
    const hint =
      names.length > 0 ? `Saved last: ${names.join(', ')}.` : '"leeway ask --chat NAME" saves one.';
    throw new LeewayError(`There is no chat named "${name}". ${hint}`);
  }
  const session = await leeway.openChat(name, hostFor({}));
  tellDamage(session);
  print(toMarkdown(session));
}
