import { setTimeout } from 'node:timers/promises';
import type { Frame, Locator } from 'playwright-core';
import { openWorkbench, type Workbench } from '../../test/editor/support/workbench';
import { drive } from '../../test/editor/workbench/editor-driver';
import { fillLedger } from '../../test/support/fill-ledger';
import { yearOfUse } from '../../test/unit/monitor/year';
import { withUpstream } from '../support/served-proxy';
import { CallerExtension } from './caller-extension';
import { LOG_QUESTION, type Input } from './inputs';
import { ANSWER, GREP_QUESTION, lastToolStepMs, type Server } from './server';
import type { Times } from './times';

const SETTINGS = { 'leeway.confirmAboveUsd': 100_000, 'leeway.dailyCapUsd': 100_000 };

interface Editor {
  workbench: Workbench;
  caller: CallerExtension;
  chat: Frame;
  server: Server;
}

/** In one start of the real editor, with the chat open. A time runs from the last key or click until the result shows. */
export function timeEditor(inputs: Input[], server: Server, times: Times): Promise<void> {
  const caller = new CallerExtension();
  return withUpstream(caller.listener, async (url) => {
    const workbench = await openWorkbench({ env: server.env, settings: SETTINGS, builtInExtensions: 'all' });
    try {
      await caller.install(workbench, url);
      await caller.run({ command: 'openChat' });
      const editor = { workbench, caller, chat: await workbench.webview('chat'), server };
      for (const input of inputs) await timeCommands(editor, input, times);
      for (const input of inputs) await timeRequests(editor, input, times);
      for (const input of inputs) await timeDashboard(editor, input, times);
    } catch (error) {
      await workbench.screenshot('interfaces-failed');
      throw error;
    } finally {
      await workbench.close();
    }
  });
}

/** Playwright's own waiting looks ever more rarely, which would add up to half a second. */
async function untilShown(locator: Locator): Promise<void> {
  const deadline = performance.now() + 90_000;
  while (!(await locator.first().isVisible())) {
    if (performance.now() > deadline) throw new Error(`Never shown: ${locator.toString()}`);
    await setTimeout(20);
  }
}

async function timeCommands({ workbench, caller, chat, server }: Editor, input: Input, times: Times) {
  const { folder, questions, log } = input;
  const { time, set } = times.of('Editor', input);
  const { page } = workbench;
  const user = drive(workbench);
  const box = chat.locator('textarea').last();
  async function ask(question: string): Promise<void> {
    await box.fill(question);
    await box.press('Enter');
    const asked = `[data-item]:has-text(${JSON.stringify(question)})`;
    await untilShown(chat.locator(`${asked} ~ [data-item]:has-text(${JSON.stringify(ANSWER)})`));
  }
  const idle = () => chat.getByRole('button', { name: 'Send', exact: true }).waitFor();

  let counted: Promise<unknown> | undefined;
  await time('count', async () => {
    counted = caller.run({ command: 'countTokens', path: folder });
    await untilShown(user.quickInput.getByText('Open as a Report'));
  });
  await user.quickInput.locator('.quick-input-box input').press('Escape');
  await counted;

  await caller.run({ command: 'newChat' });
  await time('firstAsk', async () => {
    await caller.run({ command: 'addToChat', path: folder });
    await ask(questions[0]);
  });
  await idle();
  await time('secondAsk', () => ask(questions[1]));
  await idle();
  await ask(GREP_QUESTION);
  set('grep', lastToolStepMs(server));
  await idle();

  await box.fill(questions[0]);
  // The draft reaches the extension after a pause in typing.
  await setTimeout(1000);
  await time('pack', () => caller.run({ command: 'copyContext', path: folder }));
  await user.notification(/^Copied/);

  await caller.run({ command: 'newChat' });
  await time('log', async () => {
    await caller.run({ command: 'addToChat', path: log });
    await ask(LOG_QUESTION);
  });
  await idle();

  await time('import', async () => {
    await caller.run({ command: 'importChat', path: input.chat });
    await untilShown(chat.getByText(`Message ${input.sizes.messages - 1}:`));
    await ask(questions[0]);
  });
  await idle();

  const exported = caller.run({ command: 'exportChat' });
  await user.pick('Markdown');
  const save = user.quickInput.locator('.quick-input-action .monaco-button').first();
  await user.quickInput.locator('.label-name').getByText('..', { exact: true }).waitFor();
  await user.quickInput.locator('.quick-input-box input').fill(`${input.chat}.md`);
  await time('export', () => Promise.all([exported, save.click()]));
  await page.locator('.notification-toast').getByText(`${input.size}.json.md`).waitFor();
  await workbench.runCommand('Notifications: Clear All Notifications');
}

async function timeRequests({ caller }: Editor, input: Input, times: Times): Promise<void> {
  for (const { feature, model, messages } of input.requests) {
    const { ms, text } = await caller.run({ model, messages });
    if (text !== ANSWER) throw new Error(`vscode.lm answered ${text}`);
    times.of('`vscode.lm`', input).set(feature, ms!);
  }
}

async function timeDashboard({ workbench, caller }: Editor, input: Input, times: Times): Promise<void> {
  await fillLedger(workbench.sharedHome, yearOfUse(Date.now(), input.sizes.records));
  await times.of('Editor', input).time('usage', async () => {
    await caller.run({ command: 'openDashboard' });
    await untilShown((await workbench.webview('dashboard')).getByRole('region', { name: 'Alert history' }));
  });
  await workbench.runCommand('View: Close All Editors');
}
