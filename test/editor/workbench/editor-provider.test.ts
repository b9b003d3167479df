import assert from 'node:assert/strict';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { startGeminiServer } from '../../gemini-server';
import { openWorkbench } from '../support/workbench';
import { drive, makeFolder } from './editor-driver';

/** The Chat panel needs a participant, which is usually Copilot. This one passes the prompt to the picked model. */
const relay = {
  'package.json': JSON.stringify({
    name: 'relay',
    publisher: 'test',
    version: '1.0.0',
    engines: { vscode: '^1.106.0' },
    main: 'main.js',
    files: ['main.js'],
    activationEvents: [],
    enabledApiProposals: ['defaultChatParticipant'],
    contributes: {
      chatParticipants: [{ id: 'test.relay', name: 'relay', isDefault: true, modes: ['ask', 'agent'] }],
    },
  }),
  'main.js': `
    const vscode = require('vscode');
    exports.activate = () =>
      vscode.chat.createChatParticipant('test.relay', async ({ model, prompt }, _context, stream, token) => {
        const response = await model.sendRequest([vscode.LanguageModelChatMessage.User(prompt)], {}, token);
        for await (const text of response.text) stream.markdown(text);
      });`,
};

describe("Leeway's models in VS Code's own Chat", function () {
  this.timeout(180_000);
  let server, source, workbench;

  before(async () => {
    server = await startGeminiServer({ reply: () => 'Fair winds.' });
    source = await makeFolder(relay);
    const packagePath = path.join(source, 'relay.vsix');
    await createVSIX({
      cwd: source,
      packagePath,
      dependencies: false,
      skipLicense: true,
      allowMissingRepository: true,
    });
    workbench = await openWorkbench({ env: server.env, settings: { 'chat.disableAIFeatures': false } });
    await drive(workbench).meter.getByText('1.05M').waitFor();
    await workbench.runCommand('Extensions: Install from VSIX...');
    await drive(workbench).chooseFile(packagePath);
    await drive(workbench).notification('Completed installing');
  });

  after(async () => {
    await workbench?.close();
    await Promise.all([server.close(), rm(source, { recursive: true })]);
  });

  it('are in the picker, answer there, and show on the dashboard', async () => {
    const { page } = workbench;
    await workbench.runCommand('Chat: Open Chat');
    await page.getByRole('button', { name: /^(Pick Model|Models)/ }).click();
    await page.getByPlaceholder('Search models').fill('3.7 Flash');
    await page.getByRole('menuitemradio', { name: 'Gemini 3.7 Flash, Leeway' }).waitFor();
    await page.keyboard.press('Enter');
    await page.locator('.interactive-input-editor').click();
    await page.keyboard.type('Hello from Chat');
    await page.keyboard.press('Enter');
    await page.locator('.interactive-response').getByText('Fair winds.').waitFor();
    assert.deepEqual(
      server.requests.map(({ model, question }) => [model, question]),
      [['gemini-3.7-flash', 'Hello from Chat']],
    );

    await workbench.runCommand('Leeway: Open Dashboard');
    await (
      await workbench.webview('dashboard')
    )
      .getByText(/other extensions/i)
      .first()
      .waitFor();
    await workbench.screenshot('editor-vscode-chat');
  });
});
