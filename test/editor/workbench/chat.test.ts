import assert from 'node:assert/strict';
import { eventually } from '../eventually';
import { withChat } from './chat-driver';
import { filesContaining } from './editor-driver';

describe('talking in the chat panel', function () {
  this.timeout(180_000);
  let chat, server, page, user;
  withChat({ signedIn: false }, (opened) => ({ server, page, user } = chat = opened));

  it('leads a new user to a key, and keeps what they typed', async () => {
    await chat.button('Set API Key').waitFor();
    await chat.checkLooks('signed-out');
    await chat.box().fill('Is anyone there?');
    await chat.button('Set API Key').click();
    await user.answer('API', 'mistyped');
    await user.notification('but Gemini refuses it: API key not valid');
    await page.locator('.notification-toast').getByRole('button', { name: 'Set API Key' }).click();
    await user.answer('API', server.key);
    await user.notification('Leeway has saved the key.');
    await chat.workbench.runCommand('Notifications: Clear All Notifications');
    await chat.button('Attach Workspace').waitFor();
    await chat.holds('Is anyone there?');
    await chat.checkLooks('welcome', ['dark']);
    await chat.requestOf(() => chat.button('Send').click());
    await chat.holds('');
    assert.ok(!(await chat.frame.content()).includes(server.key));
  });

  it('goes on by itself once a wrong key is put right', async () => {
    server.fail('invalidKey');
    await chat.send('Is this key good?');
    await chat.button('Set API Key').press('Enter');
    await chat.requestOf(() => user.answer('API', server.key));
    assert.deepEqual([await chat.button('Set API Key').count(), await chat.questions().count()], [0, 1]);
    await page.keyboard.type('still typing');
    await chat.holds('still typing');
  });

  it('shows the model, tokens and cost of a reply, and the figure of the status bar', async () => {
    const { usage } = await chat.ask('Hello');
    const receipt = `gemini-3.8-flash\\s${usage.promptTokenCount} in, \\d+ out\\s<?\\$`;
    assert.match(await chat.replies().innerText(), RegExp(receipt));
    await eventually(async () =>
      assert.equal(
        (await user.meter.innerText()).trim(),
        await chat.frame.locator('.meter-line button').innerText(),
      ),
    );
  });

  it('streams, stops with the text kept and marked, and continues', async () => {
    server.set({
      reply: () => ({ text: Array.from({ length: 500 }, (_, n) => `word${n} `), chunkDelayMs: 50 }),
    });
    await chat.send('Count');
    await chat.frame.getByRole('article', { name: 'Answering' }).getByText('word3').waitFor();
    await chat.box().fill('typed meanwhile');
    await chat.button('Stop').click();
    await chat.replies().getByText('Unfinished: it was stopped').waitFor();
    assert.equal(await chat.frame.getByText('word0 word1 word2').count(), 1);
    await chat.holds('typed meanwhile');
    server.set({ reply: () => 'and the rest.' });
    await chat.requestOf(() => chat.button('Continue').click());
    await chat.see('and the rest.');
    assert.equal(await chat.button('Continue').count(), 0);
  });

  it('leaves Enter to an input method, and Shift+Enter to a new line', async () => {
    await chat.box().focus();
    const input = await page.context().newCDPSession(page);
    await input.send('Input.imeSetComposition', { text: '한', selectionStart: 1, selectionEnd: 1 });
    await input.send('Input.dispatchKeyEvent', {
      type: 'rawKeyDown',
      key: 'Enter',
      windowsVirtualKeyCode: 229,
    });
    await input.send('Input.insertText', { text: '한' });
    await page.keyboard.press('Shift+Enter');
    await page.keyboard.insertText('글');
    const { question } = await chat.requestOf(() => page.keyboard.press('Enter'));
    assert.deepEqual([question, server.requests.length], ['한\n글', 1]);
  });

  it('types nothing of a chord', async () => {
    await chat.box().pressSequentially('a');
    await page.keyboard.press('Control+k');
    // This chord is bound to nothing, so no command moves the focus while the next key is typed.
    await page.keyboard.press('j');
    await page.keyboard.type('b');
    await chat.holds('ab');
  });

  it('offers Retry for a failure only until it is answered', async () => {
    server.fail('permission');
    await chat.send('Will this work?');
    await chat.button('Retry').waitFor();
    await chat.checkLooks('failure');
    await chat.requestOf(() => chat.button('Retry').click());
    assert.deepEqual([await chat.button('Retry').count(), await chat.questions().count()], [0, 1]);
  });

  it('edits and regenerates without losing a version, and forks', async () => {
    server.set({ reply: ({ question }) => `Reply ${server.requests.length} to ${question}` });
    await chat.ask('first wording');
    await chat.button('Edit').click();
    await chat.frame.getByRole('textbox', { name: 'Edit question' }).fill('second wording');
    const edited = await chat.requestOf(() => page.keyboard.press('Enter'));
    assert.doesNotMatch(edited.text, /first wording/);
    await chat.requestOf(() => chat.button('Regenerate').click());
    await chat.see('Reply 3 to second wording');
    await chat.see('3/3');
    await chat.button('Previous Version').click();
    await chat.see('Reply 2 to second wording');
    await chat.button('Previous Version').click();
    await chat.see('Reply 1 to first wording');

    await chat.ask('only in the original');
    await chat.button('Fork from Here', chat.replies().first()).click();
    await chat.frame.getByText('only in the original').first().waitFor({ state: 'detached' });
    const { text } = await chat.ask('in the fork');
    assert.match(text, /Reply 1 to first wording/);
    assert.doesNotMatch(text, /only in the original/);
  });

  it('pins and leaves out by keyboard', async () => {
    await chat.ask('forget the aardvark');
    await chat.button('Edit').focus();
    for (const key of ['ArrowRight', 'ArrowRight', 'Enter']) await page.keyboard.press(key);
    await chat.questions().getByText('Pinned').waitFor();
    for (const key of ['ArrowRight', 'Enter']) await page.keyboard.press(key);
    await chat.questions().getByText('Left out').waitFor();
    assert.doesNotMatch((await chat.ask('next')).text, /aardvark/);
  });

  it('keeps what is typed straight after /new', async () => {
    const typed = 'the next question, begun with no pause';
    await chat.ask('one');
    await chat.send('/new');
    await page.keyboard.type(typed, { delay: 5 });
    await chat.see('Ask about code of any size');
    await chat.holds(typed);
  });

  it('recalls prompts with the arrows, and has chat and draft after a reload', async () => {
    await chat.ask('one');
    await chat.ask('two');
    for (const [key, text] of [
      ['ArrowUp', 'two'],
      ['ArrowUp', 'one'],
      ['ArrowDown', 'two'],
      ['ArrowDown', ''],
    ]) {
      await chat.box().press(key);
      await chat.holds(text);
    }
    await chat.box().fill('half a thought');
    await chat.reload();
    await chat.holds('half a thought');
    await eventually(async () => assert.equal(await chat.replies().count(), 2));
  });

  it('searches, renames, opens and deletes chats', async () => {
    await chat.ask('Plan the trip');
    await chat.ask('by zeppelin');
    await chat.reset();
    const find = async () => {
      await user.quickInput.getByPlaceholder('Search titles and messages').fill('ZEPPELIN');
      await eventually(async () => assert.equal(await user.rows.count(), 1));
      await user.rows.hover();
    };
    await chat.send('/chats');
    await find();
    await user.rows.getByLabel('Rename').click();
    await user.answer('Rename Chat', 'Holiday');
    await find();
    await user.pick('Holiday');
    await chat.see('by zeppelin');

    await chat.send('/chats');
    await find();
    await user.rows.getByLabel('Delete').click();
    await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
    await chat.see('Ask about code of any size');
    await eventually(async () =>
      assert.deepEqual(await filesContaining(chat.workbench.storage, 'zeppelin'), []),
    );
  });

  it('opens a search at the message that it found, on another branch', async () => {
    server.set({ reply: () => 'Take the night ferry to Busan.' });
    await chat.ask('How do we travel?');
    server.set({ reply: () => 'Fly.' });
    await chat.requestOf(() => chat.button('Regenerate').click());
    await chat.reset();
    await chat.send('/chats');
    await user.quickInput.getByPlaceholder('Search titles and messages').fill('busan ferry');
    const row = user.rows.filter({ hasText: 'Take the night ferry to Busan.' });
    await row.waitFor();
    await chat.workbench.screenshot('chat-search');
    await row.click();
    await chat.frame.locator('[data-item]:focus', { hasText: 'night ferry' }).waitFor();
  });

  it('names the model that stands in, and tells of it once', async () => {
    server.fail('dailyQuota');
    await chat.ask('One');
    const { model } = await chat.ask('Two');
    await chat.frame.getByRole('button', { name: `Model: ${model}, while` }).waitFor();
    await chat.frame.locator('.notice-line summary').click();
    await chat.button('Select Model').waitFor();
    assert.equal(await chat.frame.locator('.notice-line').count(), 1);
    await chat.workbench.screenshot('chat-stand-in');
    await chat.workbench.runCommand('Leeway: Forget Learned Limits');
    await chat.frame.getByRole('button', { name: /^Model: [^,]+$/ }).waitFor();
  });

  /** Holds back every reply until the function that it gives is called. */
  function holdReplies() {
    let release;
    const held = new Promise((resolve) => (release = resolve));
    server.set({ reply: ({ question }) => held.then(() => `Heard: ${question}`) });
    return release;
  }

  it('finishes a reply in a chat that was left, and says so', async () => {
    const release = holdReplies();
    const others = chat.frame.getByRole('list', { name: 'Other chats' });
    for (const question of ['Name a river', 'Name a mountain, the taller the better']) {
      const before = server.requests.length;
      await chat.send(question);
      await eventually(() => assert.ok(server.requests.length > before));
      await chat.send('/new');
      await others.getByRole('listitem').filter({ hasText: question }).getByText('Answering').waitFor();
    }
    await chat.checkLooks('left-chats');
    await chat.button('Stop "Name a mountain, the taller the better"').click();
    await eventually(async () => assert.equal(await others.getByRole('listitem').count(), 1));
    release();
    await others.getByText('Answered').waitFor();
    await chat.button('Name a river').click();
    await chat.replies().getByText('Heard: Name a river').waitFor();
    assert.deepEqual([await others.count(), server.requests.length], [0, 2]);
  });

  it('sends a message after the reply under way, unless it is held, and keeps what is typed after it', async () => {
    const waiting = chat.frame.getByText('Your message goes after this reply');
    const release = holdReplies();
    await chat.send('First');
    await chat.holds('');
    await chat.send('Second');
    await chat.button('Hold').click();
    await waiting.waitFor({ state: 'hidden' });
    await chat.box().press('Enter');
    await waiting.waitFor();
    await chat.box().pressSequentially('Third');
    release();
    await chat.replies().getByText('Heard: Second', { exact: true }).waitFor();
    await chat.holds('Third');
    await chat.idle();
    assert.equal(server.requests.length, 2);
  });

  it('comes back to a reply that is still arriving, and deletes its chat while it streams', async () => {
    server.set({ reply: () => ({ text: Array.from({ length: 900 }, () => 'quokka '), chunkDelayMs: 50 }) });
    const streaming = () => chat.frame.getByRole('article', { name: 'Answering' }).waitFor();
    await chat.send('Name an animal');
    await streaming();
    await chat.send('/new');
    await chat.see('Ask about code of any size');
    await chat.send('/chats');
    await user.pick('Name an animal');
    await streaming();
    assert.equal(server.requests.length, 1);
    await chat.send('/chats');
    await user.rows.first().hover();
    await user.rows.first().getByLabel('Delete').click();
    await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
    await chat.see('Ask about code of any size');
    await eventually(async () =>
      assert.deepEqual(await filesContaining(chat.workbench.storage, 'quokka'), []),
    );
    assert.equal(await chat.frame.locator('[role=alert], .left-chats').count(), 0);
  });

  it('keeps the text of a reply that a reload cuts short, and then still follows the settings', async () => {
    server.set({
      reply: () => ({ text: Array.from({ length: 900 }, (_, n) => `step${n} `), chunkDelayMs: 100 }),
    });
    await chat.send('Take your time');
    await chat.see('step3');
    await chat.reload();
    await chat.replies().getByText('step0 step1 step2 step3').waitFor();
    await chat.button('Continue').waitFor();
    await chat.workbench.updateSettings({ 'leeway.maxContextTokens': 50_000 });
    await user.meter.getByText('/ 50k').waitFor();
    await chat.workbench.updateSettings({ 'leeway.maxContextTokens': undefined });
    await user.meter.getByText('/ 1.05M').waitFor();
  });

  it('counts down a wait, which Cancel ends', async () => {
    const details = [{ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '4s' }];
    server.fail({
      status: 429,
      body: { error: { code: 429, status: 'RESOURCE_EXHAUSTED', message: 'Slow down.', details } },
    });
    await chat.send('Too soon');
    await chat.frame
      .getByRole('timer')
      .getByText(/^\d s$/)
      .waitFor();
    await chat.workbench.screenshot('chat-countdown');
    await chat.button('Cancel').click();
    await chat.button('Retry').waitFor();
    assert.equal(server.requests.length, 1);
  });

  it('says when there is nothing to compress or undo, all by keyboard', async () => {
    await chat.ask('Hello');
    await chat.workbench.runCommand('Leeway: Compress Context');
    await chat.frame.locator('select:focus').waitFor();
    for (const key of ['Tab', 'Enter']) await page.keyboard.press(key);
    await chat.see('There is nothing to gain');
    await page.keyboard.press('Escape');
    await chat.frame.getByRole('form').waitFor({ state: 'detached' });
    await page.keyboard.type('/undo\n');
    await chat.see('There is no compression to undo.');
  });

  it('picks the model and the thinking level', async () => {
    await chat.box().pressSequentially('/');
    await chat.frame.getByRole('option', { name: '/model' }).waitFor();
    await chat.checkLooks('commands');
    await chat.box().fill('/mo');
    await chat.box().press('Enter');
    await user.rows.filter({ hasText: 'gemini-3.5-flash-lite' }).first().click();
    await chat.button('Model: gemini-3.5-flash-lite').waitFor();
    await chat.button('Thinking level: Default').click();
    await user.pick('High');
    await chat.button('Thinking level: High').waitFor();
    const { model, body } = await chat.ask('Think');
    assert.equal(model, 'gemini-3.5-flash-lite');
    assert.match(body.generationConfig.thinkingConfig.thinkingLevel, /high/i);
  });
});
