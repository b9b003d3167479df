import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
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
  const read = (name) => readFile(inShop(name), 'latin1');
  const holds = (name, expected) => eventually(async () => assert.equal(await read(name), expected));
  const edit = (file, oldText, newText) => ({ name: 'edit', args: { path: file, oldText, newText } });
  const card = () => chat.frame.getByRole('group', { name: 'Proposed changes' }).last();
  const press = (name) => chat.button(name, card()).click();
  async function typeInDiff(text) {
    await page.locator('.monaco-diff-editor .line-insert').first().waitFor();
    await page.locator('.editor.modified .lines-content > .view-lines').click();
    await page.keyboard.insertText(text);
  }
  async function clickApply(reply) {
    server.set({ reply: () => reply });
    await chat.ask('Change it');
    await chat.button('Apply in Editor').last().click();
  }

  it('changes four files in two clicks, keeps what is in them, and takes it all back with one Undo', async () => {
    const before = {
      'four/basket.py': CART,
      'four/db.js': 'function open() {\n\tconst password = "Zq8#vLm2$Xw9pT4r";\n\tconnect(1);\n}\n',
      'four/mixed.txt': '\xef\xbb\xbfone\r\ntwo\nthree\r\n',
    };
    await mkdir(inShop('four'));
    for (const [name, text] of Object.entries(before)) await writeFile(inShop(name), text, 'latin1');
    const shown = '    const password = "[masked]";\n    connect(1);';
    const calls = [
      edit('four/basket.py', 'return 1', 'return 2'),
      edit('four/db.js', shown, shown.replace('(1', '(2')),
      edit('four/mixed.txt', 'two', '2'),
      edit('four/tax/rates.py', '', 'RATE = 2\n'),
    ];
    server.set({ reply: () => ({ text: 'This doubles everything.', calls }) });
    await chat.mention('four', 'four');
    await chat.ask('Double it');
    assert.equal(server.requests.length, 1);
    await press('Review');
    await page.locator('.multiDiffEntry .line-insert').first().waitFor();
    await chat.checkLooks('proposal');
    assert.ok(!existsSync(inShop('four/tax')));
    await chat.decide(page.getByRole('button', { name: 'Accept All Changes' }));
    await holds('four/basket.py', CART.replace('1', '2'));
    await holds('four/db.js', before['four/db.js'].replace('(1', '(2'));
    await holds('four/mixed.txt', before['four/mixed.txt'].replace('two', '2'));
    await holds('four/tax/rates.py', 'RATE = 2\n');
    await workbench.screenshot('chat-proposal-accepted');

    await chat.reload();
    await writeFile(inShop('four/basket.py'), `# Mine\r\n${await read('four/basket.py')}`);
    await press('Undo');
    before['four/basket.py'] = `# Mine\r\n${CART}`;
    for (const [name, text] of Object.entries(before)) await holds(name, text);
    assert.ok(!existsSync(inShop('four/tax/rates.py')));

    await writeFile(inShop('four/mixed.txt'), 'gone\n');
    await press('Accept All');
    await chat.see('Nothing was changed. The text to replace is not in four/mixed.txt.');
    await press('Review');
    await page.locator('.tab', { hasText: 'Proposed Changes' }).waitFor();
    await press('Discard four/mixed.txt');
    await press('Accept four/basket.py');
    await holds('four/basket.py', `# Mine\r\n${CART.replace('1', '2')}`);
    await card().getByText('Accepted').waitFor();
    await workbench.screenshot('chat-proposal-by-file');
    await chat.decide(page.getByRole('button', { name: 'Discard Proposed Change' }));
    server.set({ reply: () => 'Noted.' });
    assert.match((await chat.ask('Well?')).question, /accepted your edits to four\/basket\.py\.\]/);
    assert.equal(await read('four/db.js'), before['four/db.js']);
  });

  it('applies a diff with no request, and loses no hand edit to another proposal or a double click', async () => {
    await writeFile(inShop('src/mend.py'), 'size = 1\n');
    await clickApply(`In src/mend.py:\n${fenced('diff', '-size = 1\n+size = 2')}`);
    await typeInDiff('mended = True');
    await page.locator('.tab.dirty', { hasText: 'Proposed' }).waitFor();
    await clickApply(fenced('diff', '--- /dev/null\n+++ b/src/tax.py\n@@\n+RATE = 2'));
    await page.locator('.tab.active', { hasText: 'tax.py' }).waitFor();
    await workbench.screenshot('chat-apply');
    await page.getByRole('button', { name: 'Accept Proposed Change' }).click();
    await holds('src/tax.py', 'RATE = 2\n');
    await card().getByText('Accepted').waitFor();
    await chat.button('Accept').dblclick();
    await holds('src/mend.py', 'size = 2\nmended = True');
    await page.locator('.tab', { hasText: 'Proposed' }).waitFor({ state: 'detached' });
    assert.equal(await chat.frame.getByRole('alert').count(), 0);
    assert.equal(server.requests.length, 2);
  });

  it('keeps an unsaved hand edit over a reload, Discard and Undo, and hands it back at a conflict', async () => {
    for (const name of ['kept', 'other']) await writeFile(inShop(`src/${name}.py`), 'size = 1\n\nend = 1\n');
    await clickApply(
      fenced(
        'diff',
        ['kept', 'other']
          .map((name) => `--- a/src/${name}.py\n+++ b/src/${name}.py\n@@\n-size = 1\n+size = 2`)
          .join('\n'),
      ),
    );
    await page.locator('.multiDiffEntry .line-insert').first().waitFor();
    const entry = page.locator('.multiDiffEntry:visible', { hasText: 'kept.py' });
    await entry.locator('.editor.modified .lines-content > .view-lines').click();
    await page.keyboard.press('Control+End');
    await page.keyboard.insertText('mine = True');
    const isMarked = async () => {
      const row = card().getByRole('listitem').filter({ hasText: 'kept.py' });
      await row.getByRole('img', { name: 'Edited by you' }).waitFor();
      await row.getByRole('img', { name: 'Lines added: 2. Lines removed: 1.' }).waitFor();
    };
    await isMarked();
    await workbench.screenshot('chat-proposal-edited');
    await chat.ask('Wait a moment');
    await chat.reload();
    await page
      .locator('.tab', { hasText: /Proposed|kept\.py/ })
      .first()
      .waitFor({ state: 'detached' });
    for (const [button, text] of [
      ['Discard All', 'size = 1\n\nend = 1\n'],
      ['Undo', 'size = 1\n\nend = 1\n'],
      ['Accept All', 'size = 2\n\nend = 1\nmine = True'],
      ['Undo', 'size = 1\n\nend = 1\n'],
    ]) {
      await press(button);
      await holds('src/kept.py', text);
      await isMarked();
    }

    await writeFile(inShop('src/kept.py'), 'size = 1\n\nend = 9\n');
    await press('Accept All');
    await chat.see('Your version is in a new tab');
    await user.editor.getByText('+mine').waitFor();
    await card().getByRole('img', { name: 'Edited by you' }).waitFor({ state: 'detached' });
    await workbench.screenshot('chat-proposal-conflict');
    await workbench.runCommand('View: Revert and Close Editor');
    await press('Accept All');
    await holds('src/kept.py', 'size = 2\n\nend = 9\n');
  });

  it('hands a hand edit back when the file no longer has what the model replaced', async () => {
    await writeFile(inShop('src/moved.py'), 'size = 1\n');
    await clickApply(`In src/moved.py:\n${fenced('diff', '-size = 1\n+size = 2')}`);
    await typeInDiff('typed = True');
    await card().getByRole('img', { name: 'Edited by you' }).waitFor();
    await writeFile(inShop('src/moved.py'), 'size = 77\n');
    await press('Accept');
    await chat.see(/The text to replace is not in src\/moved\.py\. .* Your version is in a new tab/);
    await user.editor.getByText('+typed').waitFor();
    await workbench.runCommand('View: Revert and Close Editor');
  });

  it("has the model place any other block, and does not save the user's own edits with it", async () => {
    await workbench.runCommand('View: Close All Editors');
    await writeFile(inShop('src/mine.py'), 'a = 1\n');
    await clickApply(`In src/mine.py:\n${fenced('py', '# ... existing code\na = 2')}`);
    await chat.see('The model cannot see src/mine.py.');
    await chat.frame.getByRole('link', { name: 'src/mine.py' }).click();
    await user.editor.getByText('1', { exact: true }).waitFor();
    await user.editor.click();
    await page.keyboard.insertText('b = 3');
    server.set({ reply: () => ({ text: '', calls: [edit('src/mine.py', 'a = 1', 'a = 2')] }) });
    const { question } = await chat.requestOf(() => chat.button('Apply in Editor').click());
    assert.match(question, /b = 3[^]*with the edit tool[^]*a = 2/);
    await page.locator('.tab', { hasText: 'Proposed' }).waitFor();
    await workbench.screenshot('chat-apply-by-model');
    await chat.decide(chat.button('Accept'));
    await page.locator('.tab.dirty.active', { hasText: 'mine.py' }).waitFor();
    assert.equal(await read('src/mine.py'), 'a = 1\n');
    await workbench.runCommand('File: Save');
    await holds('src/mine.py', 'a = 2\nb = 3');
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

Long: $\text{probability}(\text{a rather long event name}\mid\text{another long event name})$.

> [!NOTE]
> **퀵 정렬(Quick Sort)**은 빠릅니다.

| 알고리즘 | 평균 시간 | 안정성 | 조건 |
|--|--|--|--|
| 병합 정렬 | 빠릅니다 | 안정적입니다 | $P(A|B)$ |

- [x] Sort
- [ ] Sum`;
    server.set({ reply: () => text });
    await chat.ask('How long?');
    await chat.replies().locator('math[display=block] mfrac').waitFor();
    await chat.see('costs $5, not $10.');
    await chat.replies().locator('blockquote strong', { hasText: '퀵 정렬' }).waitFor();
    await chat.see('$\\nonsense$');
    assert.equal(await chat.replies().locator('[href], img, mglyph').count(), 0);
    assert.equal(await chat.replies().getByRole('img', { name: 'Done' }).count(), 1);
    await chat.checkLooks('formulas');
  });

  it('keeps an open Edit box across chats, attaches in it, and regenerates once on a double click', async () => {
    await chat.ask('Original words');
    await chat.button('Edit').click();
    const editor = () => chat.frame.getByRole('textbox', { name: 'Edit question' });
    await editor().fill('New words ');
    await chat.send('/new');
    await chat.see('Ask about code of any size');
    await chat.send('/chats');
    await user.pick('Original words');
    assert.equal(await editor().inputValue(), 'New words ');
    await editor().press('End');
    await editor().pressSequentially('@cart');
    await chat.frame.getByRole('option', { name: /cart\.py src/ }).waitFor();
    await workbench.screenshot('chat-edit-mention');
    await chat.frame.getByRole('option', { name: /cart\.py src/ }).click();
    assert.match((await chat.requestOf(() => editor().press('Enter'))).text, /class Cart[^]*New words/);
    await chat.requestOf(() => chat.button('Regenerate').dblclick());
    assert.equal(await chat.frame.getByText('The chat is busy').count(), 0);
    assert.equal(server.requests.length, 3);
  });

  it('sends two waiting messages one by one, and stops a reply on Escape', async () => {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    const endless = { text: Array.from({ length: 900 }, () => 'word '), chunkDelayMs: 50 };
    server.set({
      reply: async ({ question }) => (await released, /Third/.test(question) ? endless : 'Yes.'),
    });
    await chat.send('First');
    await chat.holds('');
    await chat.box().pressSequentially('Second\nThird\n');
    release();
    await chat.frame.getByRole('article', { name: 'Answering' }).getByText('word word').waitFor();
    await chat.box().press('Escape');
    await chat.see('Unfinished: it was stopped');
    assert.deepEqual(
      server.requests.map(({ question }) => question.trim()),
      ['First', 'Second', 'Third'],
    );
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
      assert.equal(await chat.box().evaluate((box) => box.selectionStart), 'Half a thought'.length);
    }
  });
});
