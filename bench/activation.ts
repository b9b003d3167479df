import { openWorkbench } from '../test/editor/support/workbench';
import { drive } from '../test/editor/workbench/editor-driver';
import type { Row } from './support/benchmark';
import { median } from './support/timing';

const STARTS = 15;
/** A built-in extension that also activates at start-up, which shows how fast the machine is. */
const PEER = 'Merge Conflict';

/** Reads the figure that VS Code itself shows under Developer: Show Running Extensions. */
export async function run(): Promise<Row[]> {
  const workbench = await openWorkbench({ builtInExtensions: 'all' });
  const times: Record<string, number[]> = { Leeway: [], [PEER]: [] };
  try {
    for (let start = 0; start < STARTS; start++) {
      await workbench.reload();
      await drive(workbench).meter.getByText('1.05M').waitFor();
      await workbench.runCommand('Developer: Show Running Extensions');
      for (const [name, figures] of Object.entries(times)) {
        const row = workbench.page.locator('.runtime-extensions-editor .monaco-list-row', { hasText: name });
        figures.push(
          parseInt(
            await row
              .getByText(/\d+ms/)
              .innerText()
              .then((text) => text.replace(/^\D+/, '')),
          ),
        );
      }
      await workbench.runCommand('View: Close All Editors');
    }
  } finally {
    await workbench.close();
  }
  const own = median(times.Leeway);
  return [
    {
      what: `Activation, as VS Code reports it (median of ${STARTS})`,
      leeway: `${own} ms`,
      peers: `the built-in ${PEER}: ${median(times[PEER])} ms`,
      target: 'at most twice the peer',
      met: own <= 2 * median(times[PEER]),
    },
  ];
}
