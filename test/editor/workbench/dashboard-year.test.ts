import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { formatUsd } from '../../../src/core/util/format';
import { fillLedger } from '../../support/fill-ledger';
import {
  header,
  loggedOverflow,
  loggedReply,
  writeSessionFile,
  writeYearOfSessions,
} from '../../support/gemini-cli-sessions';
import { rejected } from '../../unit/monitor/fixtures';
import { yearOfUse } from '../../unit/monitor/year';
import { eventually } from '../eventually';
import { withDashboard } from './dashboard-driver';

const lines = (count, lineOf) => Array.from({ length: count }, (_, index) => lineOf(index)).join('\n');

const files = {
  'handbook.md': lines(500, (index) => `Rule ${index}: travel expenses are approved by the team's manager.`),
  'web/app.js': lines(300, (index) => `export const route${index} = () => render('page-${index}');`),
  ...Object.fromEntries(
    [0, 1, 2, 3].map((part) => [
      `web/parts/part[${part}].js`,
      lines(30 + 25 * part, (index) => `const piece${part}_${index} = ${index};`),
    ]),
  ),
  'web/api.generated.js': `// @generated\n${lines(600, (index) => `export const call${index} = () => fetch('/api/part-${index}');`)}`,
};

describe('the dashboard, with a year of history', function () {
  this.timeout(300_000);
  let dashboard, chat, workbench, year;
  withDashboard({ files, settings: { 'leeway.dailyCapUsd': 25 } }, async (opened) => {
    ({ workbench } = chat = (dashboard = opened).chat);
    const now = Date.now();
    const quota = { metric: 'tokens', per: 'minute', limit: 250_000 };
    const hits = [3, 2, 1].map((hours) =>
      rejected('rateLimit', { at: now - hours * 3_600_000, tokens: 190_000, quota }),
    );
    year = [...yearOfUse(now), ...hits];
    await fillLedger(workbench.sharedHome, year);
    await dashboard.show();
  });

  const insight = (title) => dashboard.section('Insights').getByRole('listitem').filter({ hasText: title });

  it('sums the year, with the requests of other extensions and what they lost', async () => {
    await dashboard.choose('Period', 'Last 365 days');
    await dashboard.frame.getByRole('slider', { name: 'Cost by week' }).waitFor();
    const since = new Date(new Date().setDate(new Date().getDate() - 364)).setHours(0, 0, 0, 0);
    const requests = year.filter(({ kind, at }) => kind === 'request' && at >= since);
    const cost = requests.reduce((sum, { costUsd = 0 }) => sum + costUsd, 0);
    assert.equal(await dashboard.figure('Spend and quota', 'Estimated cost'), formatUsd(cost));
    const fitted = requests.filter(({ leftOutTokens }) => leftOutTokens).length;
    assert.equal(await dashboard.figure('Other extensions', 'Shortened to fit'), String(fitted));
  });

  it('adds Gemini CLI’s sessions, follows the one that is running here, and names a foreign file', async () => {
    const home = path.join(workbench.sharedHome, '../home');
    writeSessionFile(home, 'here/.project_root', chat.root);
    writeSessionFile(home, 'here/chats/session-other.jsonl', [{ event: 'start' }]);
    writeSessionFile(home, 'here/chats/session-live.jsonl', [
      header('live'),
      loggedReply('a', Date.now(), 799_900),
    ]);
    writeYearOfSessions(home, Date.now(), 300, 40, 66);
    await dashboard.section('Gemini CLI in this workspace').getByText('context is at 800,000').waitFor();
    const spend = dashboard.section('Spend and quota');
    await spend.getByRole('row', { name: /^Gemini CLI 12,001 .*\*$/ }).waitFor();
    await spend.getByText('Gemini CLI files that were skipped: 1').waitFor();
    await insight('A cap on Gemini CLI’s context').waitFor();

    await workbench.updateSettings({ 'leeway.notifications.critical': true });
    const toast = chat.page.locator('.notification-toast', { hasText: 'Gemini CLI’s context is at 960,000' });
    await eventually(async () => {
      writeSessionFile(home, 'here/chats/session-live.jsonl', [
        header('live'),
        loggedReply('a', Date.now(), 959_900),
      ]);
      await toast.waitFor({ timeout: 6000 });
    });
    await workbench.runCommand('Notifications: Clear All Notifications');
  });

  it('says that the running session hit a limit, and continues it in Leeway', async () => {
    const asked = { id: 'q', timestamp: new Date().toISOString(), type: 'user', content: 'Read the shop' };
    writeSessionFile(path.join(workbench.sharedHome, '../home'), 'here/chats/session-live.jsonl', [
      header('live'),
      asked,
      loggedReply('a', Date.now(), 600_000),
      loggedReply('b', Date.now(), 959_900),
      loggedOverflow(Date.now(), 5_911_388, 1_048_576),
    ]);
    await chat.user.notification('Gemini CLI stopped: its request is too long');
    await workbench.runCommand('Notifications: Clear All Notifications');
    const session = dashboard.section('Gemini CLI in this workspace');
    await session.getByText('5,911,388 / 1,048,576 tokens (564%)').waitFor();
    assert.deepEqual(await session.locator('li > :first-child').allInnerTexts(), [
      'Failed',
      'Critical',
      'Info',
    ]);
    await session.getByRole('button', { name: 'Open Protected Terminal' }).waitFor();
    await session.getByRole('button', { name: 'Continue in Leeway' }).click();
    await chat.questions().getByText('Read the shop').waitFor();
    await chat.reset();
  });

  it('finds an unused attachment and generated code in a real chat', async () => {
    await chat.mention('handbook', /handbook\.md/);
    await chat.mention('web', /^web/);
    chat.server.set({ reply: () => 'The routes in app.js each render one page.' });
    for (const question of [
      'What do the routes do?',
      'Why?',
      'Are they fast?',
      'And safe?',
      'Sure?',
      'Thanks',
    ])
      await chat.ask(question);
    await insight('handbook.md is sent but not used').waitFor();
    await insight('Generated files are filling the window').waitFor();
  });

  it('passes axe-core and fits, in every theme and width', async () => {
    await dashboard.checkLooks('year', [300, 640, 1280]);
  });

  it('reaches every control by Tab, with a visible focus', async () => {
    const controls = await dashboard.frame.locator('button:enabled, select, summary, [role=slider]').count();
    await dashboard.frame.getByRole('button').first().focus();
    for (let index = 1; index < controls; index++) {
      await chat.page.keyboard.press('Tab');
      const focused = await dashboard.frame.evaluate(() => [
        [...document.querySelectorAll('button:enabled, select, summary, [role=slider]')].indexOf(
          document.activeElement,
        ),
        getComputedStyle(document.activeElement).outlineStyle,
      ]);
      assert.deepEqual(focused, [index, 'solid']);
    }
  });

  it('remembers a dismissal and the period, and restores the insight', async () => {
    await insight('A lower cap')
      .getByRole('button', { name: /^Dismiss/ })
      .press('Enter');
    await dashboard.button('Restore 1 Dismissed').waitFor();
    await chat.reload();
    await dashboard.find();
    await dashboard.frame.getByRole('slider', { name: 'Cost by week' }).waitFor();
    assert.equal(await insight('A lower cap').count(), 0);
    await dashboard.button('Restore 1 Dismissed').click();
    await insight('A lower cap').waitFor();
  });

  it('leads with a daily quota that is spent, and takes one click for the free tier', async () => {
    chat.server.fail('dailyQuota', { times: 2 });
    await chat.send('Still there?');
    await dashboard.frame.getByText(/Nearest limit: the daily quota/).waitFor();
    assert.doesNotMatch(await dashboard.section('Usage').innerText(), /OK|plenty of room/);
    await dashboard.button('I am on the free tier').click();
    await dashboard
      .section('Spend and quota')
      .getByRole('listitem')
      .getByText('Requests today')
      .first()
      .waitFor();
    await eventually(async () =>
      assert.match(await dashboard.section('Usage').innerText(), /uncached\s+Free/),
    );
    await dashboard.choose('Chart of', 'Tokens');
    await dashboard.checkLooks('quota', [1050], ['highContrastLight']);
  });

  it('carries out each action', async () => {
    await dashboard.button('Set Cap to 110,000').click();
    await insight('A lower cap').waitFor({ state: 'detached' });
    const full = await dashboard.agreed('OK', 110_000);

    await insight('handbook.md').getByRole('button', { name: 'Leave Out' }).click();
    await insight('handbook.md').waitFor({ state: 'detached' });
    await dashboard.agreed('OK', 110_000, (tokens) => assert.ok(tokens < full - 5000));

    await dashboard.button('Edit .geminiignore').click();
    await eventually(async () =>
      assert.match(await chat.page.locator('.tab.active').last().innerText(), /\.geminiignore/),
    );
  });

  it('opens a folder into its parts, leaves one out at once, and makes that a rule', async () => {
    await workbench.runCommand('View: Revert and Close Editor');
    await dashboard.find();
    const full = await dashboard.tokens();
    await dashboard.section('What fills the window').getByRole('button', { name: /web$/ }).click();
    const inside = dashboard.section(/^Inside .*web$/);
    await inside.getByRole('listitem').filter({ hasText: 'app.js' }).getByText('sent whole').waitFor();
    await inside.getByRole('checkbox', { name: 'Send api.generated.js' }).press('Space');
    await eventually(async () => assert.ok((await dashboard.tokens()) < full - 5000));
    await dashboard.checkLooks('folder', [300, 1280]);

    await inside.getByRole('button', { name: 'parts', exact: true }).press('Enter');
    await inside.getByRole('checkbox', { name: 'Send part[0].js' }).click();
    await dashboard.button('Add to .geminiignore').click();
    await inside.getByRole('button', { name: 'part[0].js' }).waitFor({ state: 'detached' });
    assert.equal(
      await readFile(path.join(chat.root, 'web/.geminiignore'), 'utf8'),
      '/parts/part\\[0\\].js\n',
    );
    assert.equal(await chat.attachments().locator('.chip.drafted').count(), 0);
    const { text } = await chat.requestOf(() => chat.button('Regenerate').last().click());
    assert.deepEqual(
      [/route7/, /part-7/, /piece0_/, /piece1_/].map((words) => words.test(text)),
      [true, false, false, true],
    );
  });

  it('opens the same tree from a chip, and from Count Tokens', async () => {
    const inside = dashboard.section(/^Inside /);
    const close = async () => {
      await inside.getByRole('button', { name: 'Close' }).click();
      await inside.waitFor({ state: 'detached' });
    };
    await close();
    await chat.attachments().getByRole('button', { name: /^web/ }).click();
    await chat.button('See and trim what is inside').click();
    await inside.getByRole('checkbox', { name: 'Send app.js' }).waitFor();
    await close();

    await workbench.runCommand('Leeway: Count Tokens');
    await chat.user.pick('Workspace');
    await chat.user.pick('Show as a Treemap');
    await inside.getByRole('button', { name: 'handbook.md', exact: true }).waitFor();
    assert.equal(await inside.getByRole('checkbox').count(), 0);
  });
});
