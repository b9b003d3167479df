import assert from 'node:assert/strict';
import path from 'node:path';
import { MAIN_JOB } from '../../support/main-job';
import { eventually } from '../eventually';
import { withChat } from './chat-driver';

async function prepare(root) {
  MAIN_JOB.writeFolder(path.join(root, 'shop'));
  return root;
}

describe('behind a gateway that has only /v1beta', function () {
  this.timeout(180_000);
  let chat, server, workbench;
  withChat({ prepare, serverOptions: MAIN_JOB.server }, (opened) => ({ server, workbench } = chat = opened));
  const report = async () => (await chat.user.editor.last().innerText()).replaceAll('\u00a0', ' ');

  it('does the main job', async () => {
    server.set(MAIN_JOB.server);
    await chat.mention('shop', /^shop/);
    await chat.box().pressSequentially(MAIN_JOB.question);
    await chat.box().press('Enter');
    await chat.see(MAIN_JOB.answer);
    await chat.idle();
    await workbench.screenshot('gateway-main-job');
    assert.deepEqual(
      server.requests.map(({ status }) => status),
      [200, 200],
    );
    assert.match(server.requests[0].text, /GRACE_DAYS in policy/);
    assert.ok(server.requests.every(({ tokens }) => tokens <= MAIN_JOB.server.window));
  });

  it('shows how long a silent server has kept the user waiting', async () => {
    server.fail('hang');
    await chat.send('Hello');
    await chat.frame
      .getByRole('timer')
      .getByText(/^[3-9] s$/)
      .waitFor();
    await workbench.screenshot('gateway-silent');
    await chat.button('Stop').click();
    await chat.idle();
  });

  it('checks the connection, and blames a wrong URL on the URL', async () => {
    await workbench.runCommand('Leeway: Check Connection');
    await eventually(async () => assert.match(await report(), /The connection works/));
    await workbench.screenshot('gateway-check');
    server.set({ versions: [] });
    await workbench.runCommand('Leeway: Check Connection');
    await eventually(async () => assert.match(await report(), /FAILED +Endpoint/));
    await workbench.screenshot('gateway-check-failed');
  });
});
