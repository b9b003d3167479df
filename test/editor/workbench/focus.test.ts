import assert from 'node:assert/strict';
import { tokenizer } from '../../support/tokenizer';
import { GOOGLE_KEY } from '../../unit/files/fixtures';
import { eventually } from '../eventually';
import { withChat } from './chat-driver';

const code = (name) =>
  Array.from({ length: 100 }, (_, at) => `def ${name}_step${at}(value):\n    return value + ${at}\n\n`).join(
    '',
  );
const files = {
  ...Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`src/area${at}.py`, code(`area${at}`)])),
  'src/billing.py': `KEY = '${GOOGLE_KEY}'\n\ndef compute_refund(order):\n    return order.total\n`,
};

describe('Focus and Copy Context, with no key', function () {
  this.timeout(180_000);
  let chat, page, user, workbench;
  withChat(
    { files, signedIn: false, settings: { 'leeway.focusTokens': 10_000 } },
    (opened) => ({ page, user, workbench } = chat = opened),
  );
  const clipboard = (): Promise<string> => page.evaluate(() => navigator.clipboard.readText());
  const copied = (text, rest) => `Copied ${tokenizer.count(text).toLocaleString('en-US')} tokens: ${rest}`;

  it('copies the workspace from the welcome page, whole and then less of it', async () => {
    await chat.checkLooks('keyless', ['light', 'dark']);
    await chat.button('Copy Context').click();
    await user.notification(/31 files, whole\. Credentials were masked\./);
    const whole = await clipboard();
    assert.ok(whole.includes("KEY = '[masked]'") && whole.includes('def area29_step99('));
    await user.notification(copied(whole, '31 files'));
    await workbench.screenshot('copy-context');

    await page.getByRole('button', { name: 'Copy Less…' }).click();
    await user.pick('8,000 tokens');
    await user.answer('your question chooses the parts', 'How is a refund computed?');
    await user.notification(/a Focus from \d+ of 31 files/);
    const less = await clipboard();
    assert.match(less, /def compute_refund[^]*How is a refund computed\?\n$/);
    assert.ok(tokenizer.count(less) <= 8000);
  });

  it('offers Focus with its saving, and takes it in one click', async () => {
    await chat.mention('workspace', 'workspace');
    await chat.box().fill('How is a refund computed?');
    await chat.see(/Sends 10k tokens, not \d+(\.\d)?k, and saves \$0\.\d+/);
    await chat.checkLooks('focus-offer', ['light', 'dark']);
    await chat.button('Use Focus').click();
    await chat.button('Use Focus').waitFor({ state: 'detached' });
    await workbench.runCommand('Leeway: Copy Context');
    await eventually(async () => {
      const tokens = tokenizer.count(await clipboard());
      assert.ok(tokens > 8000 && tokens < 10_100, String(tokens));
    });
    await workbench.screenshot('focus-taken');
  });
});
