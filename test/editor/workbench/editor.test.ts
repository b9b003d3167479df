import assert from 'node:assert/strict';
import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import manifest from '../../../package.json';
import { formatCount } from '../../../src/core/util/format';
import { startGeminiServer } from '../../gemini-server';
import { tokenizer } from '../../support/tokenizer';
import { eventually } from '../eventually';
import { openWorkbench } from '../support/workbench';
import { drive, filesContaining, makeFolder } from './editor-driver';

const files = {
  '.gitignore': 'build/\n',
  'build/out.js': 'generated();\n',
  'src/large.ts': 'export const total = price * quantity;\n'.repeat(400),
  'src/$(zap) small.ts': 'Hello world\nand more\n',
  'src/.env': 'TOKEN=secret\n',
  'old.json': JSON.stringify([
    { role: 'user', parts: [{ text: 'Where is the lighthouse?' }] },
    { role: 'model', parts: [{ text: 'On the northern cape.' }] },
  ]),
};

describe('Leeway in the workbench', function () {
  this.timeout(180_000);
  let server, folder, home, workbench, page, user;

  before(async () => {
    server = await startGeminiServer();
    folder = await makeFolder(files);
    home = await makeFolder({});
    workbench = await openWorkbench({ folder, builtInExtensions: 'all', env: await server.signIn(home) });
    ({ page } = workbench);
    user = drive(workbench);
  });

  afterEach(async function () {
    if (this.currentTest.state === 'failed')
      await workbench.screenshot(`editor-failed-${this.currentTest.title.split(' ')[0]}`);
    await page.keyboard.press('Escape');
  });

  after(async () => {
    await workbench?.close();
    await server.close();
    for (const made of [folder, home]) await rm(made, { recursive: true });
  });

  /** Asks a question, and gives the request that the server accepted for it. */
  async function requestFor(question) {
    const chat = await user.ask(question);
    const request = await eventually(() => {
      const last = server.requests.at(-1);
      assert.ok(last?.question.includes(question) && last.usage);
      return last;
    });
    await chat.getByRole('button', { name: 'Send' }).waitFor();
    return request;
  }

  describe('with no key', () => {
    it('shows the meter from start-up, and opens and sends nothing', async () => {
      await user.meter.getByText(/\d+ \/ 1\.05M \(0%\)/).waitFor();
      assert.equal(
        await page.locator('iframe.webview, .notification-toast, .tabs-container .tab').count(),
        0,
      );
      assert.deepEqual(server.log, []);
    });

    it('counts a folder from the Explorer, largest first, and lists what it skipped', async () => {
      await user.contextMenu(page.getByRole('treeitem', { name: 'src' }), 'Count Tokens');
      const [large, small] = ['src/large.ts', 'src/$(zap) small.ts'].map((name) =>
        tokenizer.count(files[name]),
      );
      await user.quickInput.getByText(`${formatCount(large + small)} tokens in 2 files`).waitFor();
      const labels = await user.rows.locator('.label-name').allInnerTexts();
      assert.deepEqual(labels.map((label) => label.trim()).filter(Boolean), [
        'Open as a Report',
        'Show as a Treemap',
        'large.ts',
        '$(zap) small.ts',
        'src/.env',
      ]);
      await workbench.screenshot('editor-count-folder');
      await user.pick('Open as a Report');
      await user.editor.getByText(/Skipped/).waitFor();
    });

    it('counts the workspace, a file and a selection', async () => {
      await workbench.runCommand('Leeway: Count Tokens');
      await user.pick('Workspace');
      await user.rows.filter({ hasText: 'build' }).getByText('.gitignore').waitFor();
      await user.pick('$(zap) small.ts');
      await user.contextMenu(user.editor.getByText(/Hello/), 'Count Tokens');
      await user.notification('src/$(zap) small.ts: 6 tokens');
      await page.keyboard.press('Control+Home');
      await page.keyboard.press('Shift+End');
      await workbench.runCommand('Leeway: Count Tokens');
      await user.notification('Selection: 2 tokens (<1% of the budget of 1,048,576)');
    });

    it('has keybindings that no built-in command shares', async () => {
      await workbench.runCommand('Preferences: Open Keyboard Shortcuts');
      for (const { key } of manifest.contributes.keybindings) {
        await page.locator('.keybindings-header input').fill(`"${key}"`);
        await eventually(async () => {
          const rows = await page.locator('.keybindings-table-container .monaco-list-row').allInnerTexts();
          assert.equal(rows.length, 1, rows.join());
          assert.match(
            rows[0].replace(/\s/g, '').toLowerCase(),
            RegExp(`^leeway.*${key.replace(/[+ ]/g, '\\+?')}`),
          );
        });
      }
    });

    it('leads from the walkthrough to a key, and ticks the step', async () => {
      await workbench.runCommand('Welcome: Open Walkthrough...');
      await user.pick('Get Started with Leeway');
      const step = page.locator('.getting-started-step', { hasText: 'Connect to Gemini' });
      await step.getByRole('button', { name: 'Set API Key' }).click();
      await user.answer('Google AI Studio', 'two words');
      await user.quickInput.getByText('with no spaces').waitFor();
      assert.equal(await user.quickInput.locator('.quick-input-box input').getAttribute('type'), 'password');
      await user.answer('with no spaces', ` ${server.key} `);
      await user.notification(`Leeway has saved the key. Requests go to ${new URL(server.url).host}.`);
      await step.locator('.codicon.complete').waitFor();
      await workbench.screenshot('editor-walkthrough');
      await workbench.runCommand('View: Close All Editors');
    });
  });

  describe('with a key', () => {
    it('keeps the key over a reload, and sends it', async () => {
      await workbench.reload();
      await user.meter.getByText('/ 1.05M').waitFor();
      const { auth, headers } = await requestFor('Hello there');
      assert.deepEqual([auth, headers['x-goog-api-key']], ['apiKey', server.key]);
    });

    it('explains the meter in its tooltip, and colours it by level', async () => {
      await user.changeSetting('leeway.maxContextTokens', '10000');
      await user.type('word '.repeat(7400));
      await user.meter
        .and(page.locator('.warning-kind'))
        .getByText(/ \/ 10k \(7\d%\)/)
        .waitFor();
      const text = await (await user.tooltip()).innerText();
      assert.match(
        text,
        /7,\d{3} \/ 10,000[^]*Draft\s+7,40\d[^]*your context cap[^]*measured by the server[^]*\$0\.0\d to send/,
      );
      await workbench.screenshot('editor-tooltip');
      await user.changeSetting('leeway.thresholds.critical', '72');
      await user.meter.and(page.locator('.error-kind')).waitFor();
      assert.match(await user.meter.getAttribute('aria-label'), /7,\d{3} \/ 10,000 tokens .* Critical/);
      await user.type('');
      await user.meter.getByText(/ \/ 10k \(\d%\)/).waitFor();
    });

    it('opens the next request from the tooltip, and the dashboard with a click', async () => {
      await user.type('What next?');
      await (await user.tooltip()).getByRole('link', { name: 'Next Request' }).click();
      await user.editor.getByText(/Nothing\shas\sbeen\ssent/).waitFor();
      await workbench.screenshot('editor-next-request');
      await user.meter.click();
      await (await workbench.webview('dashboard')).getByRole('region', { name: 'Alert history' }).waitFor();
    });

    it('picks a model by its window and price, and a thinking level', async () => {
      await workbench.runCommand('Leeway: Select Model');
      const row = user.rows.filter({ hasText: 'gemini-3.8-flash' });
      await row.getByText('1.05M window · $1.50 input, $0.15 cached, $7.50 output').waitFor();
      await workbench.screenshot('editor-models');
      await user.answer('Select Model', 'gemini-3.5-flash-lite');
      await workbench.runCommand('Leeway: Select Thinking Level');
      await user.pick('High');
      await eventually(async () => {
        assert.match(await readFile(path.join(workbench.storage, '../../settings.json'), 'utf8'), /"high"/);
      });
      const { model, body } = await requestFor('Think hard');
      assert.equal(model, 'gemini-3.5-flash-lite');
      assert.match(body.generationConfig.thinkingConfig.thinkingLevel, /^high$/i);
    });

    it('exports in both formats, and imports its own JSON and a list of contents', async () => {
      for (const [format, name] of [
        ['Markdown', 'chat.md'],
        ['JSON', 'chat.json'],
      ]) {
        await workbench.runCommand('Leeway: Export Chat');
        await user.pick(format);
        await user.chooseFile(path.join(folder, name));
        await user.notification(`Exported the chat to ${name}.`);
        assert.match(await readFile(path.join(folder, name), 'utf8'), /Hello there[^]*Think hard/);
      }
      for (const [name, text] of [
        ['old.json', 'On the northern cape.'],
        ['chat.json', 'Think hard'],
      ]) {
        await workbench.runCommand('View: Show Explorer');
        await workbench.runCommand('Leeway: Import Chat');
        await user.chooseFile(path.join(folder, name));
        const chat = await workbench.webview('chat');
        await chat.getByText(text).first().waitFor();
        await chat.waitForFunction(() => document.hasFocus() && document.activeElement.matches('textarea'));
      }
    });

    it('logs each attempt, and has the key in no log, export, setting or webview', async () => {
      server.fail({
        status: 400,
        body: { error: { code: 400, message: `API key not valid: ${server.key}` } },
      });
      const chat = await user.ask('Fail once');
      await chat.getByRole('button', { name: 'Set API Key' }).last().waitFor();
      await workbench.runCommand('Leeway: Show Log');
      await page
        .locator('.output-view .view-lines')
        .getByText(/gemini-3/)
        .first()
        .waitFor();
      await workbench.screenshot('editor-log');
      const data = path.join(workbench.storage, '../../..');
      assert.ok(
        (await filesContaining(data, 'gemini-3.8-flash')).some((file) => file.endsWith('Leeway.log')),
      );
      for (const place of [data, folder]) assert.deepEqual(await filesContaining(place, server.key), []);
      for (const frame of [chat, await workbench.webview('dashboard')]) {
        assert.ok(!(await frame.content()).includes(server.key));
      }
    });
  });

  describe('signing in', () => {
    async function signIn(way) {
      await workbench.runCommand('Notifications: Clear All Notifications');
      await workbench.runCommand('Leeway: Sign In');
      await user.quickInput.getByText('Vertex AI Express Key').waitFor();
      await workbench.screenshot('editor-sign-in');
      await user.pick(way);
    }

    it('uses a Google account', async () => {
      await signIn('Google Account');
      await user.answer('whose quota is used', 'my-project');
      await user.notification('Application Default Credentials');
      const { auth, headers } = await requestFor('As myself');
      assert.deepEqual([auth, headers['x-goog-api-key']], ['google', undefined]);
    });

    it('uses Vertex AI with a project and location', async () => {
      await signIn('Vertex AI');
      await user.answer('The Google Cloud project', 'work-project');
      await user.answer('The location', 'us-central1');
      await user.notification('Application Default Credentials');
      assert.match((await requestFor('At work')).path, /projects\/work-project\/locations\/us-central1\//);
    });

    it('keeps an express key apart from the API key', async () => {
      server.set({ key: 'express-key' });
      await signIn('Vertex AI Express Key');
      await user.answer('secret storage', 'express-key');
      await user.notification('saved the key');
      const { auth, headers } = await requestFor('By express');
      assert.deepEqual([auth, headers['x-goog-api-key']], ['vertexExpress', 'express-key']);

      server.set({ key: server.key });
      await user.changeSetting('leeway.auth', 'apiKey', { isDefault: true });
      assert.equal((await requestFor('By key again')).headers['x-goog-api-key'], server.key);
    });

    it('sends nothing after Sign Out', async () => {
      await workbench.runCommand('Leeway: Sign Out');
      await user.notification('Leeway is signed out');
      const sent = server.log.length;
      const chat = await user.ask('Anyone there?');
      await chat.getByRole('button', { name: 'Set API Key' }).first().waitFor();
      assert.equal(server.log.length, sent);
    });
  });
});
