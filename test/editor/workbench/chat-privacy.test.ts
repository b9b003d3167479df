import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { withChat } from './chat-driver';

const TOKEN = `ghp_${'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6'}`;
const files = {
  '.gitignore': 'local.json\n',
  'api/local.json': '{ "word": "quince" }\n',
  'api/customers.csv': 'name\nMarguerite Okonkwo\n',
  'api/deploy.yaml': '- name: DB_PASSWORD\n  value: swordfish\n',
};

describe('privacy in the chat panel', function () {
  this.timeout(180_000);
  let chat;
  withChat({ files }, (opened) => (chat = opened));

  it('keeps to the rules above a folder, and stops sending what is ignored later', async () => {
    await chat.mention('api', /^api/);
    const { text } = await chat.ask('Who are our customers?');
    assert.match(text, /Okonkwo[^]*value: \[masked\]/);
    assert.doesNotMatch(text, /quince/);
    const line = chat.frame.locator('.notice-line');
    assert.match(await line.innerText(), /^\s*Credentials masked in api before sending: 1\s+\+1 more$/);
    await chat.checkLooks('notice-line', ['dark']);
    await line.locator('summary').click();
    await chat.see(/Skipped in api/);
    await writeFile(path.join(chat.root, '.geminiignore'), '*.csv\n');
    assert.doesNotMatch((await chat.ask('And now?')).text, /Okonkwo/);
    await chat.see('ignored now');
    await chat.workbench.screenshot('chat-ignored-later');
  });

  it('masks a selected value whose name is not selected', async () => {
    await chat.workbench.runCommand('Go to File...');
    await chat.page.keyboard.type('deploy.yaml');
    await chat.user.pick('deploy.yaml');
    await chat.page.locator('.tab.active', { hasText: 'deploy.yaml' }).waitFor();
    await chat.user.editor.getByText('swordfish').click();
    await chat.workbench.runCommand('Expand Line Selection');
    await chat.mention('selection', /selection/);
    assert.match((await chat.ask('What is this?')).text, /value: \[masked\]/);
  });

  it('masks a typed key, and sends it as typed at one click', async () => {
    assert.match((await chat.ask(`Why is ${TOKEN} refused?`)).text, /Why is \[masked\] refused/);
    await chat.checkLooks('masked-message', ['light', 'dark']);
    const { text } = await chat.requestOf(() => chat.button('Send as Typed').click());
    assert.ok(text.includes(TOKEN));
    assert.equal(await chat.button('Send as Typed').count(), 0);
    await chat.workbench.screenshot('chat-sent-as-typed');
  });
});
