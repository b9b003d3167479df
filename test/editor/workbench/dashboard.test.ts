import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { formatShort, formatUsd } from '../../../src/core/util/format';
import { openStorage } from '../../../src/storage';
import { CLI } from '../../integration/cli/support';
import { prose } from '../../integration/core/rig';
import { request } from '../../unit/monitor/fixtures';
import { eventually } from '../eventually';
import { withDashboard } from './dashboard-driver';

const BUDGET = 40_000;
/** The server counts this for each turn that it is sent, which the reply will be in the next request. */
const TURN_TOKEN = 1;

/** A question of about this many tokens. */
const questionOf = (title, tokens) => `${title}${' word'.repeat(tokens)}`;

describe('the dashboard, following one chat', function () {
  this.timeout(240_000);
  let dashboard, chat, server, page, workbench;
  const settings = {
    'leeway.maxContextTokens': BUDGET,
    'leeway.notifications.critical': true,
    'leeway.compression.preserveRecent': 2,
  };
  withDashboard({ settings }, async (opened) => {
    ({ server, page, workbench } = chat = (dashboard = opened).chat);
    await chat.user.meter.click();
    await dashboard.find();
    await page.mouse.move(700, 10);
  });

  const notices = () => chat.frame.getByText(/^The context is at /).count();
  const toasts = () => page.locator('.notification-toast', { hasText: 'The context is at' });
  const recorded = async () => {
    const records = await openStorage(workbench.sharedHome, '').ledger.read(0);
    return records.filter(({ kind }) => kind === 'alert').map(({ level }) => level);
  };
  const answers = () => server.requests.filter(({ system }) => !system?.startsWith('You summarise'));

  /** Asks, and checks that every display then shows what the server counted. */
  async function ask(question, level) {
    await chat.ask(question);
    const { totalTokenCount } = answers().at(-1).usage;
    return dashboard.agreed(level, BUDGET, (tokens) => assert.equal(tokens, totalTokenCount + TURN_TOKEN));
  }

  it('says what to do when it is empty, in every theme and width', async () => {
    await dashboard.frame.getByText('This chat is empty').waitFor();
    await dashboard.frame.getByText('Limit: your context cap.').waitFor();
    await dashboard.checkLooks('empty', [300, 1050]);
  });

  it('follows typing with the meter alone, and leaves no trace of a draft', async () => {
    await dashboard.frame.evaluate(() => {
      globalThis.received = new Set();
      addEventListener('message', ({ data }) => globalThis.received.add(data.kind));
    });
    for (let round = 0; round < 2; round++) {
      await chat.box().fill(questionOf('Draft', 29_000));
      await dashboard.agreed('Warning', BUDGET);
      await chat.box().fill('');
      await dashboard.agreed('OK', BUDGET);
    }
    const received = await dashboard.frame.evaluate(() => [...globalThis.received]);
    assert.ok(received.includes('live') && !received.includes('report'));
    assert.deepEqual([await recorded(), await notices()], [[], 0]);
  });

  it('shows beforehand the size that the server then counts, and follows the reply', async () => {
    await chat.box().fill(questionOf('=Why does the migration lock the table?', 5000));
    const before = await dashboard.agreed('OK', BUDGET, (tokens) => assert.ok(tokens > 5000));
    server.set({
      reply: () => ({
        text: Array.from({ length: 60 }, (_, piece) => `${prose(30, piece)} `),
        chunkDelayMs: 40,
      }),
    });
    const answered = chat.requestOf(() => chat.box().press('Enter'));
    await eventually(async () => assert.ok((await dashboard.tokens()) > before));
    const midway = await dashboard.tokens();
    const { usage } = await answered;
    server.set({ reply: () => undefined });
    assert.equal(before, usage.promptTokenCount);
    await dashboard.agreed('OK', BUDGET, (tokens) =>
      assert.equal(tokens, usage.totalTokenCount + TURN_TOKEN),
    );
    assert.ok(midway < usage.totalTokenCount);
  });

  it('is quiet at info, speaks in the chat at warning, and notifies only at critical', async () => {
    await ask(questionOf('Here is the schema', 7000), 'OK');
    await ask(questionOf('Here is the query plan', 7000), 'Info');
    await eventually(async () => assert.deepEqual(await recorded(), ['info']));
    assert.equal(await notices(), 0);

    await ask(questionOf('Here is the server log', 7000), 'Warning');
    await dashboard.frame.getByText(/turns? left at this rate.*would free about/).waitFor();
    await eventually(async () => assert.deepEqual([await notices(), await toasts().count()], [1, 0]));
    await workbench.screenshot('dashboard-warning');

    // A send above 80% compresses first, so it takes a long reply to reach the last level.
    server.set({
      reply: ({ system }) => (system?.startsWith('You summarise') ? undefined : prose(8000)),
    });
    await ask('Explain all of it', 'Critical');
    server.set({ reply: () => undefined });
    await toasts().waitFor();
    await eventually(async () => assert.deepEqual(await recorded(), ['info', 'warning', 'critical']));
    assert.equal(await notices(), 2);
    await workbench.screenshot('dashboard-critical');
    await workbench.runCommand('Notifications: Clear All Notifications');
  });

  it('compresses from its advice, and undoes', async () => {
    const full = await dashboard.tokens();
    await dashboard.button('Compress Context').click();
    await chat.button('Preview').click();
    await chat.button('Apply').click();
    const small = await dashboard.agreed('OK', BUDGET);
    const change = `${formatShort(full)} → ${formatShort(small)}`;
    await eventually(async () =>
      assert.equal((await dashboard.alerts())[0], `Critical: You compressed ${change}`),
    );
    assert.equal(await dashboard.figure('Compression statistics', 'Compressions'), '1');

    await dashboard.button('Undo Compression').click();
    await dashboard.agreed('Critical', BUDGET, (tokens) => assert.equal(tokens, full));
    await dashboard.frame.getByText(`Compressed ${change}, then undone`).waitFor();
    assert.ok(await dashboard.button('Undo Compression').isDisabled());
    await workbench.runCommand('Notifications: Clear All Notifications');
  });

  it('keeps its alerts across a reload, which adds none', async () => {
    const [history, tokens] = [await dashboard.alerts(), await dashboard.tokens()];
    await chat.reload();
    await dashboard.find();
    await dashboard.agreed('Critical', BUDGET, (now) => assert.equal(now, tokens));
    await dashboard.frame.getByText(/at this rate/).waitFor();
    assert.deepEqual(await dashboard.alerts(), history);
    assert.deepEqual([history.length, await notices(), await toasts().count()], [3, 2, 0]);

    await dashboard.choose('Alert level', 'Warning');
    await eventually(async () =>
      assert.deepEqual(await dashboard.alerts(), ['Warning: Carried on for 1 turn']),
    );
    await dashboard.choose('Alert level', 'All levels');
  });

  it('alerts again at a send while critical, without notifying again', async () => {
    await ask('And then?', 'Critical');
    await eventually(async () => assert.deepEqual((await recorded()).slice(2), ['critical', 'critical']));
    assert.equal(await toasts().count(), 0);
  });

  it('pins, leaves out and goes to an item by keyboard', async () => {
    const item = dashboard.frame.getByRole('group', { name: /^Here is the schema/ });
    const full = await dashboard.tokens();
    await item.getByRole('button', { name: 'Pin' }).press('Enter');
    await item.getByRole('button', { name: 'Pin', pressed: true }).waitFor();
    assert.match(await dashboard.section('What fills the window').innerText(), /Pins\s+7,0\d\d/);

    await item.getByRole('button', { name: 'Go To' }).press('Enter');
    await eventually(async () => {
      const box = await chat.questions().nth(1).boundingBox();
      assert.ok(box.y + box.height > 0 && box.y < 700);
    });

    await item.getByRole('button', { name: 'Leave Out' }).press('Space');
    await dashboard.agreed('Warning', BUDGET, (tokens) => assert.ok(tokens <= full - 7000));
    assert.equal(await dashboard.frame.evaluate(() => document.activeElement.id), 'contents-heading');
  });

  it('is current when shown again, and marks an error and a change of model', async () => {
    const before = await dashboard.tokens();
    await workbench.runCommand('File: New Untitled Text File');
    await eventually(async () => assert.ok(dashboard.frame.isDetached()));
    server.fail('modelNotFound');
    const { model } = await chat.ask('Anything else?');

    await dashboard.show();
    await dashboard.agreed('Warning', BUDGET, (tokens) => assert.notEqual(tokens, before));
    const timeline = dashboard.frame.getByRole('slider', { name: 'Context by turn' });
    await timeline.press('ArrowLeft');
    assert.match(
      await timeline.getAttribute('aria-valuetext'),
      RegExp(`^Turn 7, .* Model not found · Changed to ${model}$`),
    );
    await timeline.press('ArrowLeft');
    assert.match(
      await timeline.getAttribute('aria-valuetext'),
      /^Turn 6, .* Compressed .* · Compression undone$/,
    );
    await dashboard.checkLooks('chat', [1050], ['dark']);
  });

  it('sums what the server reported, and exports it safely', async () => {
    const served = server.requests.filter(({ status }) => status === 200);
    const input = served.reduce((sum, { usage }) => sum + usage.promptTokenCount, 0);
    assert.equal(await dashboard.figure('Spend and quota', 'Input'), formatShort(input));

    const file = path.join(chat.root, 'leeway-usage.csv');
    await dashboard.button('Export CSV').click();
    const name = chat.user.quickInput.locator('.quick-input-box input');
    await eventually(async () => assert.equal(await name.inputValue(), file));
    await chat.user.quickInput.getByRole('button', { name: 'OK' }).click();
    await eventually(async () => {
      const rows = (await readFile(file, 'utf8')).trim().split('\r\n').slice(1);
      assert.equal(rows.length, server.requests.length);
      assert.ok(rows.every((row) => row.includes(`,"'=Why does the migration`)));
      const cost = rows.reduce((sum, row) => sum + Number(row.split(',').at(-4)), 0);
      assert.equal(await dashboard.figure('Spend and quota', 'Estimated cost'), `${formatUsd(cost)}*`);
    });
  });

  it('shares its cap and its old ledger with the CLI, and asks before the cap is passed', async () => {
    const old = [
      { format: 'leeway-ledger', version: 1, nonce: 'a' },
      request({ at: Date.now(), costUsd: 7 }),
    ];
    const month = path.join(workbench.storage, 'ledger', `${new Date().toISOString().slice(0, 7)}.jsonl`);
    await mkdir(path.dirname(month), { recursive: true });
    await writeFile(month, old.map((line) => `${JSON.stringify(line)}\n`).join(''));
    await chat.reload();
    await dashboard.find();
    await workbench.updateSettings({ 'leeway.dailyCapUsd': 7 });
    await dashboard.frame.getByText(/Nearest limit: your daily cap, with \$7\.\d\d of \$7\.00/).waitFor();
    const env = { ...server.env, LEEWAY_HOME: workbench.sharedHome };
    await assert.rejects(
      promisify(execFile)(process.execPath, [CLI, 'ask', 'Hello'], { env }),
      /daily cap of \$7\.00/,
    );

    const before = server.requests.length;
    await chat.send('One more');
    await chat.see(/above your daily cap of \$7\.00\. Proceeding allows this send up to \$0\.\d\d in all/);
    await chat.checkLooks('daily-cap', ['light', 'dark']);
    await chat.button('Cancel', chat.frame.getByRole('alertdialog')).click();
    await chat.idle();
    assert.equal(server.requests.length, before);
    for (const answer of ['Proceed', 'I am on the free tier']) {
      await chat.requestOf(async () => {
        await chat.send('One more');
        await chat.button(answer).click();
      });
    }
    await dashboard.frame.getByText('· Free tier').waitFor();
    await eventually(async () =>
      assert.equal(await dashboard.figure('Spend and quota', 'Estimated cost'), '$7.00'),
    );
  });
});
