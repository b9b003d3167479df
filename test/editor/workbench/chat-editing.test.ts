import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { eventually } from '../eventually';
import { withChat } from './chat-driver';
import { filesContaining } from './editor-driver';

const CART =
  'class Cart:\r\n    def add(self):\r\n        pass\r\n\r\n    def total(self):\r\n        return 1\r\n';
const files = { 'shop/src/cart.py': CART, 'shop/lexicon.txt': '' };
const fenced = (language, code) => `\`\`\`${language}\n${code}\n\`\`\``;

describe('working on code from the chat panel', function () {
  this.timeout(180_000);
  let chat, server, page, user, workbench;
  withChat(
    { files, prepare: async (root) => path.join(root, 'shop'), settings: { 'files.autoSave': 'off' } },
    (opened) => ({ server, page, user, workbench } = chat = opened),
  );

  const inShop = (name) => path.join(chat.root, 'shop', name);
  async function propose(reply) {
    server.set({ reply: () => reply });
    await chat.ask('Change it');
    await chat.button('Apply in Editor').last().click();
    await chat.button('Accept').waitFor();
  }
  async function saved(expected) {
    await eventually(async () => assert.equal(await readFile(inShop('src/cart.py'), 'utf8'), expected));
  }

  it('applies an abbreviated block and a diff, and keeps the line endings', async () => {
    await propose(
      fenced('python', '# src/cart.py\nclass Cart:\n    # ...\n\n    def total(self):\n        return 2'),
    );
    await chat.decide(page.getByRole('button', { name: 'Accept Proposed Change' }));
    await saved(CART.replace('1', '2'));
    await propose(
      fenced('diff', '--- a/src/cart.py\n+++ b/src/cart.py\n@@\n-        return 2\n+        return 3'),
    );
    await chat.decide(chat.button('Accept'));
    await saved(CART.replace('1', '3'));
  });

  it('creates a new file only when it is accepted, and never outside the workspace', async () => {
    await propose(`Add \`src/../../out.py\`:\n\n${fenced('python', 'RATE = 2')}`);
    await chat.see('Make this change to src/cart.py?');
    await chat.decide(chat.button('Discard'));
    await propose(`Add \`src/tax.py\`:\n\n${fenced('python', 'RATE = 2')}`);
    await chat.see('Create src/tax.py?');
    assert.ok(!existsSync(inShop('src/tax.py')));
    await chat.decide(chat.button('Accept'));
    await eventually(async () => assert.equal(await readFile(inShop('src/tax.py'), 'utf8'), 'RATE = 2\n'));
    await page.locator('.tab.active', { hasText: /tax\.py$/ }).waitFor();

    await symlink(chat.root, inShop('up'));
    await propose(`Create \`up/far/out.py\`:\n\n${fenced('python', 'RATE = 3')}`);
    await chat.see('Make this change to src/tax.py?');
    await chat.decide(chat.button('Discard'));
    await rm(inShop('up'));
    await propose(`Create \`shop/tests/unit/test_tax.py\`:\n\n${fenced('python', 'check()')}`);
    await chat.decide(chat.button('Accept'));
    await eventually(async () =>
      assert.equal(await readFile(inShop('tests/unit/test_tax.py'), 'utf8'), 'check()\n'),
    );
  });

  it('applies a block that was cut only once the next reply has finished it', async () => {
    server.set({
      reply: () => ({ text: 'Add `src/cut.py`:\n\n```py\ndef cut():\n', finishReason: 'MAX_TOKENS' }),
    });
    await chat.ask('Write\n```py\ndef  cut\n```\nplease');
    assert.ok(await chat.button('Apply in Editor').isDisabled());
    server.set({ reply: () => '    return 1\n```\n\nIt is **done**.' });
    await chat.requestOf(() => chat.button('Continue').click());
    assert.equal(await chat.replies().last().locator('pre').innerText(), 'def cut():\n    return 1');
    assert.ok(await chat.button('Apply in Editor').last().isEnabled());
    await workbench.screenshot('chat-continued');
  });

  it('attaches a path that is typed out or pasted, and reads it in files.encoding', async () => {
    await chat.box().pressSequentially('Explain @src/cart.py, please');
    assert.match((await chat.requestOf(() => chat.box().press('Enter'))).text, /class Cart/);

    await writeFile(inShop('lexicon.txt'), Buffer.from('à côté', 'latin1'));
    await chat.paste('Translate @lexicon.txt for me');
    await chat.see(/Cannot read .*lexicon\.txt/);
    await workbench.updateSettings({ 'files.encoding': 'windows1252' });
    await chat
      .attachments()
      .getByRole('button', { name: /^lexicon\.txt \d/ })
      .waitFor();
    assert.match((await chat.requestOf(() => chat.box().press('Enter'))).text, /à côté/);
  });

  it("offers the active editor's file or selection, and sends neither unasked", async () => {
    await workbench.runCommand('View: Close All Editors');
    server.set({ reply: () => 'See src/cart.py:1-2' });
    await chat.ask('Where?');
    await chat.frame.getByRole('link', { name: 'src/cart.py:1-2' }).click();
    await chat.button('Attach cart.py:1-2').waitFor();
    await user.editor.click();
    await chat.button('Attach cart.py').waitFor();
    await chat.checkLooks('offered');
    assert.doesNotMatch((await chat.ask('Not yet')).text, /class Cart/);
    await chat.button('Attach cart.py').click();
    await chat.button('Attach cart.py').waitFor({ state: 'detached' });
    const fewestChips = await chat.frame.evaluateHandle(() => {
      const seen = { count: 1 };
      new MutationObserver(() => {
        seen.count = Math.min(seen.count, document.querySelectorAll('.chip.drafted, .chip.sent').length);
      }).observe(document.body, { childList: true, subtree: true });
      return seen;
    });
    assert.match((await chat.ask('Now')).text, /File shop\/src\/cart\.py\n```\nclass Cart/);
    assert.equal(await chat.button('Attach cart.py').count(), 0);
    assert.deepEqual(await fewestChips.jsonValue(), { count: 1 });
  });

  it('draws formulas and tasks, and lets no link or image through them', async () => {
    const text = String.raw`Sorting takes $O(n \log n)$ and costs $5, not $10.

$$\sum_{i=1}^{n} i = \frac{n(n+1)}{2}$$

$\href{command:leeway.signOut}{x} \includegraphics{${server.url}/a.png}$ and $\nonsense$

- [x] Sort
- [ ] Sum`;
    server.set({ reply: () => text });
    await chat.ask('How long?');
    await chat.replies().locator('math[display=block] mfrac').waitFor();
    await chat.see('costs $5, not $10.');
    await chat.see('$\\nonsense$');
    assert.equal(await chat.replies().locator('[href], img, mglyph').count(), 0);
    assert.equal(await chat.replies().getByRole('img', { name: 'Done' }).count(), 1);
    await chat.checkLooks('formulas');
  });

  it('applies a replacement where the reply quotes the old line, and counts the lines', async () => {
    await writeFile(inShop('src/sum.py'), 'def f():\n    total = 1\n    total = 2\n    total += 3\n');
    await propose(
      `In \`src/sum.py\`, change:\n${fenced('py', 'total = 2\ntotal += 3')}\nto:\n${fenced('py', 'total = 5')}`,
    );
    await chat.see('+1 −2');
    await workbench.screenshot('chat-replacement');
    await chat.decide(chat.button('Accept'));
    await eventually(async () =>
      assert.equal(await readFile(inShop('src/sum.py'), 'utf8'), 'def f():\n    total = 1\n    total = 5\n'),
    );
  });

  it('accepts a proposal as the user has mended it, and discards one without a question', async () => {
    await writeFile(inShop('src/mend.py'), 'name = "é"\nsize = 1\n');
    for (const answer of ['Discard', 'Accept']) {
      await propose(`In src/mend.py:\n${fenced('py', 'size = 2')}`);
      await page.locator('.editor.modified .lines-content > .view-lines').click();
      await page.keyboard.insertText('mended = True');
      await page.locator('.tab.dirty', { hasText: 'Proposed' }).waitFor();
      await chat.decide(chat.button(answer));
    }
    assert.equal(await readFile(inShop('src/mend.py'), 'utf8'), 'name = "é"\nsize = 2\nmended = True');
  });

  it('puts no command in the terminal that could run by itself', async () => {
    server.set({ reply: () => fenced('bash', 'echo one\u000fecho two') });
    await chat.ask('How?');
    await chat.button('Insert in Terminal').click();
    await chat.see('This command has hidden characters');
  });

  it('sends a question that ends in a decorator, although some path has its letters', async () => {
    await chat.box().pressSequentially('What is @crt');
    await chat.frame.getByRole('option', { name: /cart\.py/ }).waitFor();
    const { text } = await chat.requestOf(() => chat.box().press('Enter'));
    assert.equal(text.trim(), 'What is @crt');
  });

  it('browses for a file, and gives the keyboard back', async () => {
    await writeFile(path.join(chat.root, 'far.txt'), 'From afar');
    await chat.mention('browse', '@browse');
    await user.chooseFile(path.join(chat.root, 'far.txt'));
    await chat.frame.waitForFunction(() => document.hasFocus() && document.activeElement.matches('textarea'));
    await page.keyboard.type('Read it');
    assert.match((await chat.requestOf(() => page.keyboard.press('Enter'))).text, /From afar/);
  });

  it("does not save the user's own edits with a change that is accepted", async () => {
    await writeFile(inShop('src/mine.py'), 'a = 1\n');
    await propose(`In src/mine.py:\n${fenced('py', 'a = 2')}`);
    await chat.decide(chat.button('Discard'));
    await chat.frame.getByRole('link', { name: 'src/mine.py' }).click();
    await user.editor.getByText('1', { exact: true }).waitFor();
    await user.editor.click();
    await page.keyboard.insertText('b = 3');
    await chat.button('Apply in Editor').last().click();
    await chat.decide(chat.button('Accept'));
    await chat.button('Accept').waitFor({ state: 'hidden' });
    await page.locator('.tab.dirty.active', { hasText: 'mine.py' }).waitFor();
    assert.equal(await readFile(inShop('src/mine.py'), 'utf8'), 'a = 1\n');
    await workbench.runCommand('File: Save');
    await eventually(async () => assert.equal(await readFile(inShop('src/mine.py'), 'utf8'), 'a = 2\nb = 3'));
  });

  it('keeps the chat and the draft when a folder is added, and when the workspace is saved', async () => {
    await chat.ask('Asked with one folder');
    await chat.box().fill('Half a thought');
    await eventually(async () => assert.ok((await filesContaining(workbench.storage, 'Half a thought'))[0]));
    await mkdir(path.join(chat.root, 'second'));
    for (const [command, file] of [
      ['Workspaces: Add Folder to Workspace...', 'second/'],
      ['Workspaces: Save Workspace As...', 'both.code-workspace'],
    ]) {
      await workbench.runCommand(command);
      await Promise.all([page.waitForEvent('load'), user.chooseFile(path.join(chat.root, file))]);
      await user.meter.getByText('1.05M').waitFor();
      // code-server sometimes opens a workspace that it has just saved without its folders.
      await chat.reload();
      await chat.questions().getByText('Asked with one folder').waitFor();
      await chat.holds('Half a thought');
    }
  });
});
