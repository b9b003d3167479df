import assert from 'node:assert/strict';
import { cp, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { tokenizer } from '../../support/tokenizer';
import { eventually } from '../eventually';
import { root as project } from '../support/cache';
import { withChat } from './chat-driver';

const WINDOW = 1_048_576;

const logOf = (lines, from = 0) =>
  Array.from(
    { length: lines },
    (_, n) => `12:${n % 60} worker ${n % 7} served request ${from + n} in ${n % 997} ms\n`,
  ).join('');

const historyOf = (messages, textOf) =>
  Array.from({ length: messages }, (_, n) => ({
    role: n % 2 ? 'model' : 'user',
    parts: [{ text: textOf(n) }],
  }));

describe('large inputs in the chat panel', function () {
  this.timeout(240_000);
  let chat, server, page, user, workbench;

  /** Real source code: some of the libraries that this project is built with. */
  async function prepare(root) {
    for (const name of ['@google/genai', 'zod', 'highlight.js/lib', 'highlight.js/es', '@types/node'])
      await cp(path.join(project, 'node_modules', name), path.join(root, 'libraries', name), {
        recursive: true,
      });
    return root;
  }
  withChat(
    { prepare, settings: { 'leeway.dailyCapUsd': 1000 } },
    (opened) => ({ server, page, user, workbench } = chat = opened),
  );

  afterEach(() =>
    assert.deepEqual(
      server.requests.filter(({ error }) => error).map(({ error }) => error),
      [],
    ),
  );

  async function importChat(contents) {
    const file = path.join(chat.root, 'history.json');
    await writeFile(file, JSON.stringify(contents));
    await workbench.runCommand('Leeway: Import Chat');
    await user.chooseFile(file);
    await chat.questions().first().waitFor();
  }

  it('answers about a folder of more than 5.9M tokens, and says what it read', async () => {
    await chat.mention('libraries', 'libraries');
    const heading = await chat
      .attachments()
      .getByText(/files, [\d,]+ tokens/)
      .innerText();
    assert.ok(Number(heading.split('files')[1].replace(/\D/g, '')) > 5_900_000, heading);
    const offer = (name) => chat.frame.getByRole('radio', { name });
    assert.ok(await offer(/^Whole [\d.]+M tokens · does not fit/).isDisabled());
    assert.ok(await offer(/^Focus \d+k tokens · \$/).isChecked());
    await offer(/^Read everything [\d.]+M tokens · \d+ requests · \$/).waitFor();
    await chat.checkLooks('folder');

    const calls = [{ name: 'search', args: { query: 'retry delay' } }];
    server.set({ reply: () => (server.requests.length === 1 ? { calls, thoughts: 'Look.' } : undefined) });
    await chat.ask('How does generateContentStream split the response into chunks?');
    assert.match(server.requests[0].text, /generateContentStream/);
    const line = chat.frame.locator('.notice-line');
    assert.deepEqual([await line.count(), await chat.frame.locator('.notice').count()], [1, 0]);
    await line.locator('summary').first().click();
    await chat.see(/^Made to fit\. Tokens in full: [\d,]+ \/ 1,048,576 \(\d+%\)/);
    await chat.see('Searched for "retry delay"');
    assert.equal(await chat.frame.getByText('price unknown').count(), 0);
    await chat.frame.getByText(/^Read \d+ files? whole, \d+ in part and \d+ in outline, of [\d,]+$/).click();
    await chat
      .replies()
      .getByRole('listitem')
      .filter({ hasText: /lines \d/ })
      .getByRole('link')
      .first()
      .click();
    await page.locator('.tab.active').waitFor();
    await chat.checkLooks('answer');
    await workbench.runCommand('View: Close All Editors');
  });

  it('asks the price of reading everything, shows progress, and cancels', async () => {
    await chat.mention('libraries', 'libraries');
    await chat.frame.getByRole('radio', { name: /^Read everything/ }).check();
    const total = /^Read everything first sends [\d.]+M tokens in about \d+ requests/;
    await chat.see(total);
    server.set({
      reply: () => ({ text: ['Found ', 'nothing.'], chunkDelayMs: server.requests.length > 1 ? 60_000 : 0 }),
    });
    await chat.send('List every use of fetch');
    await chat.frame.getByRole('alertdialog').getByText(/\$\d/).waitFor();
    assert.equal(server.requests.length, 0);
    await chat.checkLooks('confirm');
    await chat.button("Proceed, and don't ask again in this chat").click();
    await chat.frame.locator('progress:not([value="0"])').waitFor();
    await chat.checkLooks('progress', ['dark']);
    await chat.see(total);
    await chat.user.meter.getByText(/\+ [\d.]+M/).waitFor();
    await chat.button('Cancel').click();
    await chat.button('Retry').waitFor();

    const [finished] = server.requests.splice(0);
    server.set({ reply: () => 'Found nothing.' });
    await chat.button('Retry').click();
    await chat.replies().waitFor({ timeout: 120_000 });
    assert.ok(!server.requests.some(({ text }) => text === finished.text));
  });

  it('goes on from a history of five windows', async () => {
    const block = logOf(700);
    const messages = 2 * Math.ceil((2.5 * WINDOW) / tokenizer.count(block));
    await importChat(historyOf(messages, (n) => `Message ${n}\n\n${block}`));
    await chat.frame.getByText(/\(50\d%\)/).waitFor();
    await chat.send('What happened?');
    await chat.requestOf(() => chat.button('Proceed').click());
    await chat.frame.locator('.notice-line summary').first().click();
    await chat.see(/^Made to fit/);
    await chat.see(/^[\d,]+ → \d+ messages, 5[.\d]*M → \d+k tokens$/);
    await workbench.screenshot('chat-history');
  });

  it('answers about a pasted log of two windows', async () => {
    const log = `${logOf(50_000)}FATAL the flux capacitor overheated\n${logOf(50_000, 50_000)}`;
    assert.ok(tokenizer.count(log) > 2 * WINDOW);
    await chat.paste(log);
    await chat
      .attachments()
      .getByRole('button', { name: /^Pasted text [\d.]+M · Log digest/ })
      .waitFor();
    await chat.holds('');
    assert.match((await chat.ask('Why did the capacitor fail?')).text, /flux capacitor overheated/);
  });

  it('previews a compression, applies it, edits its summary and undoes it', async () => {
    await importChat(historyOf(60, (n) => `Message ${n}.\n\n${logOf(40, n * 40)}`));
    await chat.send('/compress keep the migration details');
    const form = chat.frame.getByRole('form', { name: 'Compress Context' });
    await form.getByLabel('Strategy').selectOption('summary');
    await form.getByLabel('Target tokens').fill('9000');
    await page.keyboard.press('Enter');
    await form.getByText(/^Summarised: \d+ messages/).click();
    assert.match(server.requests[0].system + server.requests[0].text, /keep the migration details/);
    const checkpoint = chat.frame.getByRole('group', { name: 'Checkpoint' });
    assert.equal(await checkpoint.count(), 0);
    const figures = await form.getByText(/^60 → \d+ messages, \d+k → [\d.]+k tokens$/).innerText();
    await chat.checkLooks('preview');
    await chat.button('Apply').click();
    await checkpoint.getByText(figures).waitFor();

    await checkpoint.getByText('Summary', { exact: true }).click();
    await checkpoint.getByText('This simulated summary').waitFor();
    await chat.checkLooks('checkpoint');
    await chat.button('Edit Summary').click();
    await checkpoint.getByRole('textbox').fill('The migration ends on Friday.');
    await chat.button('Save').click();
    await chat.button('Edit Summary').waitFor();
    const compressed = await chat.ask('When does it end?');
    assert.match(compressed.text, /The migration ends on Friday/);
    assert.ok(compressed.tokens < 20_000);

    await chat.button('Undo').click();
    await checkpoint.getByText('Compression undone').waitFor();
    const restored = await chat.ask('And now?');
    assert.equal(restored.body.contents.length, 63);
  });

  it('pages through 5,000 messages without losing its place, and draws only the start of a 10 MB one', async () => {
    await importChat(historyOf(5000, (n) => (n === 100 ? logOf(240_000) : `Message ${n}`)));
    await chat.reload();
    await chat.see('Message 4999');
    const inView = (text) =>
      chat.frame.getByText(text, { exact: true }).evaluate((element) => {
        const { top } = element.getBoundingClientRect();
        return top >= 0 && top < innerHeight;
      });
    assert.ok(await inView('Message 4999'));
    await chat.frame.getByRole('log').press('Home');
    await chat.see('Message 4940');
    await chat.button('Go to Latest').click();
    await eventually(async () => assert.ok(await inView('Message 4999')));
    await chat.frame.getByRole('log').evaluate((log) => log.scrollTo(0, 0));
    await chat.see('Message 4910');
    assert.ok(await inView('Message 4940'));

    await chat.send('/usage');
    await chat
      .button('Go To', await workbench.webview('dashboard'))
      .first()
      .click();
    await chat.frame.getByRole('button', { name: /^Open in editor \(1\d,\d{3},\d{3} more/ }).waitFor();
    assert.ok(await inView('Message 101'));
    assert.ok((await chat.frame.content()).length < 200_000);
    await chat.button('Go to Latest').click();
    await eventually(async () => assert.ok(await inView('Message 4999')));
  });
});
