import assert from 'node:assert/strict';
import { rm } from 'node:fs/promises';
import { startGeminiServer } from '../../gemini-server';
import { eventually } from '../eventually';
import { openWorkbench } from '../support/workbench';
import { drive, makeFolder } from './editor-driver';

const NARROWEST = 250;

/** A workbench on these files with the chat open, a test server behind it, and the panel's controls. */
export async function openChat({
  files = {},
  signedIn = true,
  settings = {},
  serverOptions = {},
  builtInExtensions = [] as string[],
  prepare = async (root) => root,
}) {
  const server = await startGeminiServer(serverOptions);
  const root = await makeFolder(files);
  const workbench = await openWorkbench({
    folder: await prepare(root),
    builtInExtensions,
    env: { ...server.env, ...(!signedIn && { GEMINI_API_KEY: '' }) },
    settings: { 'leeway.notifications.critical': false, 'window.dialogStyle': 'custom', ...settings },
  });
  const { page } = workbench;

  const chat = {
    server,
    root,
    workbench,
    page,
    user: drive(workbench),
    frame: page.mainFrame(),
    box: () => chat.frame.getByRole('textbox', { name: 'Message', exact: true }),
    button: (name, within = chat.frame.locator('body')) => within.getByRole('button', { name, exact: true }),
    questions: () => chat.frame.getByRole('article', { name: 'You' }),
    replies: () => chat.frame.getByRole('article', { name: 'Reply' }),
    attachments: () => chat.frame.getByRole('group', { name: 'Attachments' }),
    see: (text) => chat.frame.getByText(text).first().waitFor(),
    idle: () => chat.button('Send').waitFor(),
    holds: (text) => eventually(async () => assert.equal(await chat.box().inputValue(), text)),

    async show() {
      await workbench.runCommand('Leeway: Open Chat');
      chat.frame = await workbench.webview('chat');
      await chat.box().waitFor();
    },
    async reload() {
      await workbench.reload();
      await chat.show();
    },
    async send(text) {
      await chat.box().fill(text);
      await chat.box().press('Enter');
    },
    /** Does something that makes a request, and gives the last one once its turn is over. */
    async requestOf(action) {
      const before = server.requests.length;
      const replies = () =>
        chat.frame.locator('[data-item]:has(> .answer)').evaluateAll((all) => all.at(-1)?.dataset.item);
      const last = await replies();
      await action();
      await eventually(async () => assert.ok(server.requests.length > before && (await replies()) !== last));
      await chat.idle();
      return server.requests.at(-1);
    },
    ask: (text) => chat.requestOf(() => chat.send(text)),
    /** Accepts or discards a proposal. Until its tab has closed, an editor may still take the keyboard. */
    async decide(button) {
      await button.click();
      await page.locator('.tab', { hasText: 'Proposed' }).waitFor({ state: 'detached' });
    },
    async mention(query, option) {
      await chat.box().pressSequentially(`@${query}`);
      await chat.frame.getByRole('option', { name: option }).first().click();
    },
    async paste(text) {
      await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
      await chat.box().press('Control+v');
    },
    /** An empty chat, with an empty draft and a server that behaves. */
    async reset() {
      server.clearFaults();
      server.set({ reply: () => undefined, chunkDelayMs: 0 });
      await page.keyboard.press('Escape');
      await chat.show();
      await chat.frame.locator('.welcome, .transcript').waitFor();
      if (await chat.frame.getByRole('log').count()) await chat.send('/new');
      await chat.see('Ask about code of any size');
      await chat.box().fill('');
      const remove = chat.attachments().getByRole('button', { name: /^Remove / });
      await eventually(async () => {
        if (await remove.count()) await remove.first().click({ timeout: 1000 });
        assert.equal(await remove.count(), 0);
      });
      server.requests.length = 0;
    },

    async setWidth(width) {
      const bar = await page.locator('.part.sidebar').boundingBox();
      // Later versions of VS Code put a margin between the panel and the sash that sizes it.
      const sashes = await page.locator('.monaco-sash.vertical:not(.disabled):visible').all();
      const boxes = await Promise.all(sashes.map((sash) => sash.boundingBox()));
      const edge = Math.min(...boxes.map((box) => box.x + box.width / 2).filter((x) => x > bar.x + 100));
      await page.mouse.move(edge, 400);
      await page.mouse.down();
      await page.mouse.move(edge + width - (await chat.frame.evaluate(() => innerWidth)), 400, { steps: 2 });
      await page.mouse.up();
      await chat.frame.waitForFunction((wanted) => Math.abs(innerWidth - wanted) <= 2, width);
    },
    /** In each theme at the narrowest width, axe finds nothing and nothing sticks out. Saves screenshots. */
    async checkLooks(name, themes = ['light', 'highContrast', 'dark']) {
      await chat.setWidth(NARROWEST);
      const faults = [];
      for (const theme of themes) {
        await workbench.setTheme(theme);
        await workbench.screenshot(`chat-${name}-${theme}-narrow`);
        faults.push(...(await workbench.axe(chat.frame)).map((fault) => `${theme}: ${fault}`));
      }
      const overflowing = await chat.frame
        .locator('.scroller, .dock, .cards, .card, .welcome-area')
        .evaluateAll((all) =>
          all.filter((part) => part.scrollWidth > part.clientWidth + 1).map((part) => part.className),
        );
      await chat.setWidth(440);
      await workbench.screenshot(`chat-${name}`);
      assert.deepEqual([...faults, ...overflowing], []);
    },
    async close() {
      await workbench.close();
      await server.close();
      await rm(root, { recursive: true });
    },
  };
  await chat.show().catch(async (error) => {
    await chat.close();
    throw error;
  });
  return chat;
}

/** Shares one workbench among the tests of the enclosing suite, and gives each of them an empty chat. */
export function withChat(options, opened) {
  let chat;
  before(async () => opened((chat = await openChat(options))));
  beforeEach(() => chat.reset());
  afterEach(async function () {
    const { state, title } = this.currentTest;
    if (state === 'failed')
      await chat.workbench.screenshot(`chat-failed-${title.replace(/\W+/g, '-').slice(0, 30)}`);
  });
  after(() => chat?.close());
}
