import assert from 'node:assert/strict';
import { openChat } from './chat-driver';

describe('starting up', function () {
  this.timeout(180_000);
  let chat, workbench, server, user;
  before(async () => ({ workbench, server, user } = chat = await openChat({})));
  after(() => chat?.close());

  async function reloadWithChatHidden() {
    await workbench.runCommand('View: Show Explorer');
    await workbench.reload();
  }

  it('shows the last figure, and asks nothing of the server, until the chat is used', async () => {
    await chat.ask('word '.repeat(3000));
    await user.meter.getByText(/^\s*3(\.\d)?k \/ 1\.05M/).waitFor();
    const figure = await user.meter.innerText();
    server.log.length = 0;
    await reloadWithChatHidden();
    await user.meter.getByText(figure.trim()).waitFor();
    assert.match(await (await user.tooltip()).innerText(), /As last measured here/);
    await workbench.screenshot('editor-meter-at-rest');
    assert.deepEqual(server.log, []);

    await chat.show();
    await chat.questions().waitFor();
    await chat.box().fill('more '.repeat(2000));
    await user.meter.getByText(/^\s*5(\.\d)?k \/ 1\.05M/).waitFor();
    assert.doesNotMatch(await (await user.tooltip()).innerText(), /As last measured/);
  });

  it('measures again, without the panel, when a setting outdates that figure', async () => {
    await reloadWithChatHidden();
    await user.meter.getByText('/ 1.05M').waitFor();
    await workbench.updateSettings({ 'leeway.maxContextTokens': 50_000 });
    await user.meter.getByText(/5(\.\d)?k \/ 50k/).waitFor();
  });
});
