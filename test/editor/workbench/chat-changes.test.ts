import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { withChat } from './chat-driver';

describe('attached files that move', function () {
  this.timeout(180_000);
  let chat, page, user, workbench;
  withChat(
    { files: { 'plan.md': 'The persimmon plan.\n', 'notes.md': 'Buy lanterns.\n' } },
    (opened) => ({ page, user, workbench } = chat = opened),
  );

  it('follows a rename in the Explorer', async () => {
    await chat.mention('plan', /plan\.md/);
    await chat.ask('Explain');
    await workbench.runCommand('File: Focus on Files Explorer');
    await page.getByRole('treeitem', { name: 'plan.md' }).click({ button: 'right' });
    await page.getByRole('menuitem', { name: /^Rename/ }).hover();
    await page.keyboard.press('Enter');
    const name = page.locator('.explorer-item input');
    await name.fill('goals.md');
    await name.press('Enter');
    await page.getByRole('treeitem', { name: 'goals.md' }).waitFor();
    await writeFile(path.join(chat.root, 'goals.md'), 'The quince plan.\n');
    await chat.show();
    const { text } = await chat.ask('And now?');
    assert.match(text, /goals\.md\n```\nThe quince/);
    assert.doesNotMatch(text, /persimmon/);
    await chat
      .attachments()
      .getByText(/goals\.md/)
      .waitFor();
    await workbench.screenshot('chat-renamed');
  });

  it('attaches the file of an imported chat again with one click', async () => {
    await chat.mention('notes', /notes\.md/);
    await chat.ask('Explain');
    const exported = path.join(chat.root, 'chat.json');
    await workbench.runCommand('Leeway: Export Chat');
    await user.pick('JSON');
    await user.chooseFile(exported);
    await user.notification('Exported the chat to chat.json.');
    await workbench.runCommand('Leeway: Import Chat');
    await user.chooseFile(exported);
    await chat.frame.getByRole('button', { name: /^Attach \S*notes\.md$/ }).click();
    await chat
      .attachments()
      .getByText(/notes\.md/)
      .waitFor();
    await workbench.screenshot('chat-imported');
    await writeFile(path.join(chat.root, 'notes.md'), 'Buy candles.\n');
    assert.match((await chat.ask('And now?')).question, /changed[^]*Buy candles/);
  });
});
