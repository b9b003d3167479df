import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { openWorkbench } from '../test/editor/support/workbench';
import { fillLedger } from '../test/support/fill-ledger';
import { writeYearOfSessions } from '../test/support/gemini-cli-sessions';
import { yearOfUse } from '../test/unit/monitor/year';
import { CallerExtension } from './interfaces/caller-extension';
import type { Row } from './support/benchmark';
import { withUpstream } from './support/served-proxy';

const IDLE_MS = 12_000;

/** The extension host's load in the real editor, with 700 of Gemini CLI's sessions and a ledger of 100,000 records. */
export function run(): Promise<Row[]> {
  const caller = new CallerExtension();
  return withUpstream(caller.listener, async (url) => {
    const workbench = await openWorkbench({ builtInExtensions: 'all' });
    const rows: Row[] = [];
    async function measure(what: string, work: () => Promise<unknown>): Promise<void> {
      await caller.run({ load: true });
      await work();
      const { ms, cpuMs } = await caller.run({ load: true });
      const leeway = `longest block ${ms!.toFixed(0)} ms; ${cpuMs!.toFixed(0)} ms of CPU`;
      rows.push({ what, leeway, target: 'blocks of at most 50 ms', met: ms! <= 50 });
    }
    try {
      writeYearOfSessions(join(workbench.sharedHome, '../home'), Date.now(), 700, 45, 8000);
      await fillLedger(workbench.sharedHome, yearOfUse(Date.now()));
      await caller.install(workbench, url);
      await measure('Opening the chat, which loads the core', async () => {
        await caller.run({ command: 'openChat' });
        await (await workbench.webview('chat')).getByRole('meter').waitFor();
      });
      await setTimeout(3000);
      await measure(`No dashboard for ${IDLE_MS / 1000} s`, () => setTimeout(IDLE_MS));
      await measure('Opening the dashboard on a year of use', async () => {
        await caller.run({ command: 'openDashboard' });
        await (await workbench.webview('dashboard')).getByRole('row', { name: /^Gemini CLI/ }).waitFor();
      });
      const page = await workbench.webview('dashboard');
      await measure('Showing all of the year', async () => {
        await page.getByRole('combobox', { name: 'Period' }).selectOption({ label: 'Last 365 days' });
        await page.getByRole('slider', { name: 'Cost by week' }).waitFor();
      });
      await measure(`In view for ${IDLE_MS / 1000} s`, () => setTimeout(IDLE_MS));
      await workbench.runCommand('File: New Untitled Text File');
      await setTimeout(3000);
      await measure(`Hidden for ${IDLE_MS / 1000} s`, () => setTimeout(IDLE_MS));
      return rows;
    } finally {
      await workbench.close();
    }
  });
}
