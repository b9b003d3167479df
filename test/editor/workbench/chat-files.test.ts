import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdir, symlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { eventually } from '../eventually';
import { docx, linesOf, notebook, paragraph } from '../../unit/readers/support';
import { withChat } from './chat-driver';

const TOKEN = `ghp_${'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6'}`;
const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const files = {
  'shop/src/cart.js':
    'const TAX = 0.2;\n\nfunction total(items) {\n  return items.length;\n}\n\nfunction empty() {}\n',
  'shop/src/deploy.js': `const token = '${TOKEN}';\n`,
  'shop/src/.env': 'PASSWORD=swordfish\n',
  'shop/broken.json': '{ "a": }\n',
  'notes/할 일.md': 'Buy more lanterns.\n',
  'notes/twin.txt': 'In notes.\n',
  'shop/twin.txt': 'In the shop.\n',
  'notes/ideas.md': 'Paint the door.\n',
  'outside.txt': 'Not in the workspace.\n',
  'both.code-workspace': JSON.stringify({ folders: [{ path: 'shop' }, { path: 'notes' }] }),
};

const REPLY = `## The bug

\`total\` counts the items instead of adding their prices. Change \`src/cart.js:3-5\` to:

\`\`\`js
function total(items, tax = TAX) {
  // Prices are in cents.
  return items.reduce((sum, item) => sum + item.price, 0) * (1 + tax) ?? 'none';
}
\`\`\`

| Case | Before | After |
|---|--:|--:|
| Two items at 100 | 2 | 240 |

1. \`console.log\` the result
2. Read [the guide](https://example.com/guide)`;

async function writeDocuments(root) {
  const write = (name, content) => writeFile(path.join(root, 'notes', name), content);
  await mkdir(path.join(root, 'notes', 'papers'));
  await write('papers/policy.docx', await docx(paragraph('Backups are kept for 45 days.')));
  await write('papers/menu.txt', Buffer.from('café au lait', 'latin1'));
  await write('papers/cut.xlsx', 'PK');
  await write(
    'fit.ipynb',
    notebook({ cell_type: 'code', source: 'fit()', outputs: [{ data: { 'image/png': PIXEL } }] }),
  );
  await write(
    'server.log',
    linesOf(100_000, (n) => `2026-03-01 10:00:00 ${n === 5000 ? 'FATAL disk gone' : `INFO served ${n}`}`),
  );
}

async function prepare(root) {
  await writeDocuments(root);
  const git = (...words) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...words], {
      cwd: path.join(root, 'notes'),
    });
  git('init', '--quiet');
  git('add', '.');
  git('commit', '--quiet', '--no-gpg-sign', '--message', 'Start');
  await writeFile(path.join(root, 'notes/ideas.md'), 'Paint the door green.\n');
  await symlink(path.join(root, 'outside.txt'), path.join(root, 'shop/escape.txt'));
  return path.join(root, 'both.code-workspace');
}

describe('files in the chat panel', function () {
  this.timeout(180_000);
  let chat, server, page, user, workbench;
  withChat(
    {
      files,
      prepare,
      builtInExtensions: ['git', 'git-base', 'json-language-features'],
      settings: { 'git.enabled': true, 'files.autoSave': 'off' },
    },
    (opened) => ({ server, page, user, workbench } = chat = opened),
  );

  const chip = (name) => chat.attachments().getByRole('button', { name: RegExp(`^${name}\\S* \\d`) });
  const editorText = async () => (await user.editor.last().innerText()).replaceAll('\u00a0', ' ');
  async function openFile(name) {
    await workbench.runCommand('Go to File...');
    await page.keyboard.type(name);
    await user.pick(name);
    await page.locator('.tab.active', { hasText: name }).waitFor();
    await page.locator('.editor-instance .monaco-editor.focused').waitFor();
  }

  it('attaches a folder by @, and says what it skipped and masked', async () => {
    await chat.box().pressSequentially('@sr');
    await chat.frame.getByRole('option', { name: 'src shop/', selected: true }).waitFor();
    await workbench.screenshot('chat-mention');
    await chat.box().press('Enter');
    await chat.holds('@src ');
    await chat.frame.getByText('Credentials masked in 1 file').click();
    await chat.frame.getByText('1 skipped').click();
    await chat.see('.env');
    await chat.checkLooks('attachment');
    const { text } = await chat.ask('What is here?');
    assert.match(text, /function total/);
    assert.ok(!text.includes(TOKEN) && !text.includes('swordfish'));
    await chat.frame.getByText('Read 2 files whole').click();
    await chat.replies().getByRole('link', { name: 'src/cart.js' }).waitFor();

    await chip('src').click();
    await chat.button('Leave Out', chat.attachments()).click();
    await chat.attachments().locator('.chip.leftOut').waitFor();
    assert.doesNotMatch((await chat.ask('And now?')).text, /function total/);
  });

  it('says on each chip what was made of a log, a notebook and a folder of documents', async () => {
    await chat.mention('fit.ipy', 'fit.ipynb');
    await chat.see(/· 1 cell/);
    await chat.mention('papers', /^papers/);
    await chat.see(/1 character of .*menu\.txt could not be read as utf-?8/);
    await chat.frame.getByText('1 converted or shortened').click();
    await workbench.screenshot('chat-documents');
    await chat.mention('server.l', 'server.log');
    await chat.see(/· Log digest/);
    await chat.see('Sends every kind of event with its exact count');
    await chat.checkLooks('digest', ['light', 'dark']);

    const { text } = await chat.ask('What went wrong?');
    for (const sent of [
      /1× line 5001: .*FATAL disk gone/,
      /45 days/,
      /Skipped \(a damaged Office file.*cut\.xlsx/,
      /fit\(\)/,
    ])
      assert.match(text, sent);
    await chat.frame.getByText(/^Read \d+ files/).click();
    await chat.see(/^digest, and lines 1–5/);
    await workbench.screenshot('chat-digest-sent');
  });

  it('draws Markdown, opens its links, and copies, applies and inserts its code', async () => {
    server.set({ reply: () => ({ text: REPLY, thoughts: 'The length is not the sum.' }) });
    await chat.ask('Why is the total wrong?');
    assert.equal(await chat.frame.getByText('The length is not the sum.').count(), 0);
    await chat.replies().getByText('Thinking').click();
    await chat.see('The length is not the sum.');
    await chat.frame.locator('.hljs-keyword', { hasText: 'return' }).waitFor();
    await chat.frame.getByRole('link', { name: 'src/cart.js:3-5' }).press('Enter');
    await page.getByText(/^Ln 6, Col 1 \(\d+ selected\)/).waitFor();
    assert.deepEqual(await chat.replies().getByRole('link').allInnerTexts(), [
      'src/cart.js:3-5',
      'the guide',
    ]);
    await chat.checkLooks('reply');

    await chat.button('Copy').click();
    await eventually(async () =>
      assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^function total.*\}$/s),
    );

    await chat.user.editor.click();
    await page.keyboard.insertText('// not saved yet');
    await page.locator('.tab.dirty.active', { hasText: 'cart.js' }).waitFor();
    await chat.mention('cart', 'cart.js');
    const { question } = await chat.ask('Is it saved?');
    assert.match(question, /items\.length/);
    assert.match(question, /not saved yet/);
    await workbench.runCommand('View: Revert and Close Editor');
    await openFile('ideas.md');
    await chat.button('Insert at Cursor').first().click();
    await eventually(async () => assert.match(await editorText(), /Prices are in cents/));
    await page.locator('.editor-instance .monaco-editor.focused').waitFor();
    await workbench.runCommand('View: Revert and Close Editor');
  });

  it('lets no script, image, command or outside file through from a reply', async () => {
    const text = [
      '<script>document.title = "ran"</script> <img src=x onerror="document.title = 1">',
      `![picture](${server.url}/picture.png) [run](command:leeway.signOut) [go](javascript:void) <vscode://a.b/c>`,
      `../outside.txt:1 ${chat.root}/outside.txt escape.txt [file](file://${chat.root}/outside.txt) notes/ideas.md:1`,
      '```html\n<script>document.title = "ran"</script>\n```',
    ].join('\n\n');
    server.set({ reply: () => text });
    await chat.ask('Anything');
    await chat.frame.getByRole('link', { name: 'notes/ideas.md:1' }).waitFor();
    assert.deepEqual(await chat.replies().getByRole('link').allInnerTexts(), ['picture', 'notes/ideas.md:1']);
    assert.equal(await chat.replies().locator('script, img').count(), 0);
    await chat.see('<img src=x');
  });

  it('asks which file is meant when two roots have it', async () => {
    server.set({ reply: () => 'See twin.txt' });
    await chat.ask('Where?');
    await chat.frame.getByRole('link', { name: 'twin.txt' }).click();
    await user.pick('notes/twin.txt');
    await user.editor.getByText('In notes.').waitFor();
    await workbench.runCommand('View: Close All Editors');
  });

  it('attaches the selection, problems, changes and every root', async () => {
    await chat.mention('sel', '@selection');
    await chat.frame.getByRole('alert').getByText('Nothing is selected').waitFor();
    await chat.button('Dismiss').click();
    await openFile('broken.json');
    await page.locator('.squiggly-error').waitFor();
    await page.keyboard.press('Shift+End');
    await chat.box().pressSequentially('@selection @problems @changes Explain');
    const { text } = await chat.requestOf(() => chat.box().press('Enter'));
    for (const part of [/\{ "a": \}/, /shop\/broken\.json:1:\d+ Error/, /\+Paint the door green/])
      assert.match(text, part);
    await workbench.runCommand('View: Close All Editors');

    await chat.button('Attach').click();
    await chat.frame.getByRole('option', { name: '@workspace' }).click();
    assert.match((await chat.ask('All of it')).text, /function total.*lanterns|lanterns.*function total/s);
  });

  it('adds several files from the Explorer, and keeps them over a reload', async () => {
    await workbench.runCommand('View: Show Explorer');
    const entry = (name) => page.getByRole('treeitem', { name });
    await entry('ideas.md').click();
    await entry('할 일.md').click({ modifiers: ['Control'] });
    await user.contextMenu(entry('할 일.md'), 'Add to Chat');
    await chip('ideas.md').waitFor();
    await chat.reload();
    await chip('할 일.md').waitFor();
    assert.match((await chat.ask('Both')).text, /door.*lanterns|lanterns.*door/s);
  });

  it('takes a tab that is dropped on it with Shift held', async () => {
    await openFile('cart.js');
    await page.locator('.tab.active').hover();
    await page.mouse.down();
    await page.keyboard.down('Shift');
    await page.mouse.move(200, 400, { steps: 8 });
    await page.mouse.move(200, 420, { steps: 4 });
    await page.mouse.up();
    await page.keyboard.up('Shift');
    await chip('cart.js').waitFor();
  });

  it('takes a pasted image, and leaves a short paste in the box', async () => {
    await chat.paste('What is this?');
    await chat.holds('What is this?');
    await page.evaluate(async (data) => {
      const image = new Blob([Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))], {
        type: 'image/png',
      });
      await navigator.clipboard.write([new ClipboardItem({ 'image/png': image })]);
    }, PIXEL);
    await chat.box().press('Control+v');
    await chip('image.png').click();
    await chat.frame.waitForFunction(() => document.querySelector('img.preview')?.naturalWidth === 1);
    const { body } = await chat.requestOf(() => chat.box().press('Enter'));
    assert.ok(body.contents[0].parts.some((part) => part.inlineData?.mimeType === 'image/png'));
  });

  it('asks before sending a secret, and keeps the draft on a no', async () => {
    await chat.mention('.env', '.env');
    await chat.see('This looks like a secret.');
    await chat.send('Read it');
    await chat.frame.getByRole('alertdialog').waitFor();
    await page.keyboard.press('Escape');
    await chat.idle();
    await chat.holds('Read it');
    assert.equal(server.requests.length, 0);
    await chat.box().press('Enter');
    assert.match((await chat.requestOf(() => chat.button('Proceed').click())).text, /swordfish/);
  });
});
