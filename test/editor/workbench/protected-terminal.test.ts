import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { formatShort } from '../../../src/core/util/format';
import { startGeminiServer } from '../../gemini-server';
import { CLI } from '../../integration/cli/support';
import { steps, user } from '../../support/agent-history';
import { eventually } from '../eventually';
import { withoutGoogle } from '../support/environment';
import { openWorkbench } from '../support/workbench';
import { drive, makeFolder } from './editor-driver';

/** Sends a history that grows by a step at a time, under the name in its argument, and then waits for its input to end. */
const AGENT = `
  const contents = require('./history.json');
  (async () => {
    for (let length = 1; length <= contents.length; length += 2) {
      const reply = await fetch(process.env.GOOGLE_GEMINI_BASE_URL + '/v1beta/models/gemini-3.8-flash:generateContent', {
        method: 'POST',
        headers: { 'x-goog-api-key': process.env.GEMINI_API_KEY, 'user-agent': process.argv[2] },
        body: JSON.stringify({ contents: contents.slice(0, length) }),
      });
      await reply.text();
    }
    process.stdin.resume();
  })();`;

describe('a protected terminal', function () {
  this.timeout(180_000);
  let server, folder, workbench;

  before(async () => {
    server = await startGeminiServer({ enforcedWindow: 20_000, reply: () => 'Done.' });
    folder = await makeFolder({
      'agent.js': AGENT,
      'history.json': JSON.stringify([user('Read.'), ...steps(10, 4000)]),
    });
    workbench = await openWorkbench({ folder, env: server.env });
  });
  after(async () => {
    await workbench?.close();
    await server.close();
    await rm(folder, { recursive: true });
  });

  it('shows its agent in the status bar while it is active, and every running agent on the dashboard', async () => {
    const { page } = workbench;
    const { meter } = drive(workbench);
    await workbench.runCommand('Leeway: Open Dashboard');
    const dashboard = await workbench.webview('dashboard');
    const section = (client) => dashboard.getByRole('region', { name: `${client}, protected` });
    await workbench.runCommand('Leeway: Open Protected Terminal');
    await meter.getByText('No agent yet').waitFor();
    await page.locator('.terminal-command-decoration').first().waitFor();
    await (await drive(workbench).ask('Hello')).getByText('Done.').waitFor();
    await meter.getByText(/^\s*\d+ \/ 1\.05M/).waitFor();
    server.requests.length = 0;
    await page.locator('.terminal-wrapper.active .xterm-screen').click();
    await page.keyboard.type(`"${process.execPath}" agent.js inside\n`);

    await eventually(() => assert.equal(server.requests.filter(({ status }) => status === 200).length, 11));
    assert.equal(server.requests.length, 12);
    const tokens = server.requests.at(-1).usage.totalTokenCount;
    await meter.getByText(`inside ${formatShort(tokens)} / 20k`).waitFor();
    await section('inside').locator(`[role=meter][aria-valuenow="${tokens}"]`).waitFor();
    for (const event of ['Compressed', 'Recovered'])
      await section('inside').getByText(event).first().waitFor();
    await dashboard.getByRole('region', { name: 'Alert history' }).getByText('inside').first().waitFor();

    const env = { ...withoutGoogle(process.env), ...server.env, LEEWAY_HOME: workbench.sharedHome };
    const elsewhere = spawn(process.execPath, [CLI, 'run', '--', process.execPath, 'agent.js', 'outside'], {
      cwd: folder,
      env,
    });
    try {
      await section('outside').getByText('Compressed').first().waitFor();
      assert.deepEqual(await workbench.axe(dashboard), []);
      await workbench.screenshot('protected-terminal');
    } finally {
      elsewhere.stdin.end();
      await once(elsewhere, 'exit');
    }
    await section('outside').waitFor({ state: 'detached' });

    await workbench.runCommand('Terminal: Create New Terminal');
    await eventually(async () => assert.match(await meter.innerText(), /^\s*[\d.k]+ \/ /));
    await workbench.runCommand('Terminal: Kill All Terminals');
    await section('inside').waitFor({ state: 'detached' });
  });
});
