import assert from 'node:assert/strict';
import { mkdir, mkdtemp, readdir, readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { eventually } from '../eventually';
import type { Workbench } from '../support/workbench';

/** A temporary folder with these files in it. The caller removes it. */
export async function makeFolder(files: Record<string, string>): Promise<string> {
  const folder = await mkdtemp(path.join(tmpdir(), 'leeway-folder-'));
  for (const [name, text] of Object.entries(files)) {
    await mkdir(path.dirname(path.join(folder, name)), { recursive: true });
    await writeFile(path.join(folder, name), text);
  }
  return folder;
}

/** The files under a folder that hold a text. */
export async function filesContaining(folder: string, text: string): Promise<string[]> {
  const found = [];
  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    const file = path.join(entry.parentPath, entry.name);
    if (entry.isFile() && (await readFile(file)).includes(text)) found.push(file);
  }
  return found;
}

/** The editor's own controls, as a user works them. */
export function drive(workbench: Workbench) {
  const { page } = workbench;
  const quickInput = page.locator('.quick-input-widget');
  const meter = page.locator('[id="leeway.leeway.meter"]');
  const rows = quickInput.locator('.monaco-list-row');
  return {
    quickInput,
    meter,
    rows,
    editor: page.locator('.editor-instance .view-lines'),
    pick: (label: string) => quickInput.locator('.label-name').getByText(label, { exact: true }).click(),
    /** Answers the input box that shows `prompt`. */
    async answer(prompt: string, text: string) {
      await quickInput.getByText(prompt).first().waitFor();
      await quickInput.locator('.quick-input-box input').fill(text);
      await page.keyboard.press('Enter');
    },
    async chooseFile(file: string) {
      const input = quickInput.locator('.quick-input-box input');
      // The dialog ignores what is typed while it is still listing a folder.
      await eventually(async () => assert.match(await input.inputValue(), /^\//));
      await rows.first().waitFor();
      await eventually(async () => {
        if (await quickInput.isHidden()) return;
        await input.fill(file, { timeout: 5000 });
        await quickInput.locator('.quick-input-action .monaco-button').first().click({ timeout: 5000 });
        await quickInput.waitFor({ state: 'hidden', timeout: 5000 });
      });
    },
    /** Sets a number or a choice in the Settings editor, which stores nothing for a default. */
    async changeSetting(name: string, value: string, { isDefault = false } = {}) {
      await workbench.runCommand('Preferences: Open User Settings');
      await page.locator('.settings-editor .suggest-input-container').click();
      await page.keyboard.press('Control+A');
      await page.keyboard.insertText(`@id:${name}`);
      const row = page.locator(`.setting-item-contents[data-key="${name}"]`);
      await row.locator('.setting-item-control input, .setting-item-control select').first().waitFor();
      if (await row.locator('select').count()) await row.locator('select').selectOption(value);
      else await row.locator('.setting-item-control input').fill(value);
      const file = path.join(workbench.storage, '../../settings.json');
      await eventually(async () =>
        assert.equal(
          JSON.parse(await readFile(file, 'utf8'))[name]?.toString(),
          isDefault ? undefined : value,
        ),
      );
      await workbench.screenshot('editor-settings');
      await page.getByRole('button', { name: /^Close Modal Editor/ }).click();
    },
    async notification(text: string | RegExp) {
      await page.locator('.notification-toast').getByText(text).first().waitFor();
    },
    async tooltip() {
      await page.mouse.move(700, 400);
      await meter.hover();
      const hover = page.locator('.monaco-hover', { hasText: 'Next request' });
      await hover.waitFor();
      return hover;
    },
    async contextMenu(target, item: string) {
      await target.click({ button: 'right' });
      await page.getByRole('menuitem', { name: 'Leeway' }).hover();
      // A menu ignores the mouse for a moment after it opens.
      await page.getByRole('menuitem', { name: item }).click({ delay: 300 });
    },
    async type(text: string) {
      await workbench.runCommand('Leeway: Open Chat');
      const chat = await workbench.webview('chat');
      await chat.locator('textarea').last().fill(text);
      return chat;
    },
    async ask(question: string) {
      const chat = await this.type(question);
      await chat.locator('textarea').last().press('Enter');
      return chat;
    },
  };
}
