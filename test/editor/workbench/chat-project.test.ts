import assert from 'node:assert/strict';
import { eventually } from '../eventually';
import { withChat } from './chat-driver';

const FILES = {
  'package.json': '{}\n',
  'jsconfig.json': '{}\n',
  '.gitignore': 'generated/\n',
  'src/cart.js': `export class Cart {\n  items = [];\n\n  total() {\n    return this.items.length;\n  }\n}\n`,
  'src/order.js': `import { Cart } from './cart.js';\n\nconst total = 'a word';\nconsole.log(new Cart().total());\n`,
  'generated/copy.js': `import { Cart } from '../src/cart.js';\nexport const totalCopy = new Cart().total();\n`,
  'tax.py': `class Rate:\n    def apply(self):\n        pass\n\nclass Tax:\n    def apply(self):\n        pass\n`,
};

describe('a chat that knows the project', () => {
  let chat;
  withChat(
    { files: FILES, builtInExtensions: ['typescript-language-features', 'node_modules'] },
    (opened) => (chat = opened),
  );

  const isAtLine = (line) =>
    chat.page.locator('[id="status.editor.selection"]', { hasText: `Ln ${line},` }).waitFor();

  it('opens a citation by name, with or without a language service', async () => {
    chat.server.set({ reply: () => 'See `tax.py#Tax.apply` and `cart.js#Cart.total`.' });
    await chat.ask('Where?');
    await chat.frame.getByRole('link', { name: 'tax.py#Tax.apply' }).click();
    await isAtLine(6);
    await chat.frame.getByRole('link', { name: 'cart.js#Cart.total' }).click();
    await isAtLine(4);
  });

  it('attaches a symbol, and the last command with its output', async () => {
    await chat.mention('symb', '@symbol');
    await eventually(async () => {
      await chat.box().fill('@symbol:');
      await chat.box().pressSequentially('tot');
      await chat.frame.getByRole('option', { name: /order\.js:3/ }).waitFor({ timeout: 3000 });
    });
    await chat.workbench.screenshot('chat-symbols');
    assert.equal(await chat.frame.getByRole('option', { name: /totalCopy/ }).count(), 0);
    await chat.frame.getByRole('option', { name: /Cart\.total/ }).click();

    await chat.workbench.runCommand('Terminal: Create New Terminal');
    await chat.page.locator('.terminal-command-decoration').first().waitFor();
    await chat.page.keyboard.type(String.raw`printf '\033[31m%s\033[0m\n' $((6 * 7)); false`);
    await chat.page.keyboard.press('Enter');
    await chat.page.locator('.terminal-command-decoration.error').waitFor();
    await chat.mention('term', '@terminal');
    const { text } = await chat.requestOf(() => chat.box().press('Enter'));
    assert.match(text, /src\/cart\.js:4-6\n```\n {2}total\(\) \{\n.*\n {2}\}\n```/);
    assert.match(text, /\$ printf .*\n42\n\[Exit code: 1\]/);
  });

  it('asks once, then shows the model the open file and lets it look up the rest, until it is switched off', async () => {
    const toggle = () => chat.frame.getByRole('switch', { name: 'Workspace' });
    assert.doesNotMatch((await chat.ask('What is this?')).text, /cart/);
    await chat.button('Allow').click();
    const replies = [
      {
        text: '',
        calls: [{ name: 'symbol', args: { name: 'total', find: 'references', path: 'src/cart.js' } }],
      },
    ];
    chat.server.set({ reply: () => replies.shift() ?? 'Done.' });
    assert.match((await chat.ask('Who calls this?')).text, /Map of[^]*4\| {2}total\(\) \{/);

    await chat.frame.getByText('Looked up the references to total').click();
    const result = chat.frame.getByRole('group', { name: 'What the model got' });
    assert.match(
      await result.innerText(),
      /found 2 lines .*, and 1 in files that you may not see.*\n.*cart\.js:4: .*\n.*order\.js:4: /,
    );
    await chat.checkLooks('project', ['light', 'dark']);
    await result.getByRole('link', { name: /order\.js:4/ }).click();
    await chat.page.locator('.tab.active', { hasText: 'order.js' }).waitFor();

    await chat.reload();
    await toggle().click();
    await toggle().and(chat.frame.locator('[aria-checked="false"]')).waitFor();
    const { text, body } = await chat.ask('And now?');
    assert.doesNotMatch(text, /Map of|items = /);
    assert.equal(body.tools, undefined);
  });
});
