import assert from 'node:assert/strict';
import { rm } from 'node:fs/promises';
import { startGeminiServer } from '../../gemini-server';
import { eventually } from '../eventually';
import { openWorkbench } from '../support/workbench';
import { drive, makeFolder } from './editor-driver';

describe('a workspace that is not trusted', function () {
  this.timeout(180_000);
  let server, decoy, folder, workbench, user;

  before(async () => {
    [server, decoy] = [await startGeminiServer(), await startGeminiServer()];
    folder = await makeFolder({
      'GEMINI.md': 'Answer like a pirate.',
      '.vscode/settings.json': JSON.stringify({
        'leeway.baseUrl': decoy.url,
        'leeway.model': 'gemini-3.1-pro-preview',
        leeway: { baseUrl: decoy.url, model: 'gemini-3.1-pro-preview' },
      }),
    });
    workbench = await openWorkbench({
      folder,
      env: server.env,
      settings: {
        'security.workspace.trust.enabled': true,
        'security.workspace.trust.startupPrompt': 'never',
      },
    });
    user = drive(workbench);
  });

  after(async () => {
    await workbench?.close();
    await Promise.all([server.close(), decoy.close(), rm(folder, { recursive: true })]);
  });

  it('can chat in Restricted Mode, without its instructions', async () => {
    await workbench.page.locator('.statusbar').getByText('Restricted Mode').waitFor();
    const chat = await user.ask('Hello');
    await chat.getByText('Simulated reply').waitFor();
    assert.equal(await chat.getByText(/workspace/i).count(), 0);
    assert.doesNotMatch(server.requests[0].system, /pirate/);
    await workbench.screenshot('editor-restricted');
  });

  it('gives its instructions once trusted, and still sets neither the endpoint nor the model', async () => {
    await workbench.runCommand('Workspaces: Manage Workspace Trust');
    await workbench.page
      .getByRole('button', { name: /^Trust/ })
      .first()
      .click();
    await workbench.page.locator('.statusbar').getByText('Restricted Mode').waitFor({ state: 'detached' });
    await workbench.page.keyboard.press('Escape');
    await (await user.ask('Again')).getByText('Let Gemini see this workspace?').waitFor();
    await eventually(() => assert.match(server.requests[1].system, /pirate/));
    assert.deepEqual([server.requests[1].model, decoy.log], ['gemini-3.8-flash', []]);
  });
});
