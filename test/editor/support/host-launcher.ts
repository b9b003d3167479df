// Stands where `runTests` of @vscode/test-electron expects desktop VS Code, and runs the tests in code-server.
import { parseArgs } from 'node:util';
import { openSandbox } from './sandbox';

const TIME_LIMIT_MS = 15 * 60_000;

async function main(): Promise<number> {
  const { values, positionals } = parseArgs({ strict: false, allowPositionals: true });
  const { GEMINI_API_KEY, GOOGLE_GEMINI_BASE_URL } = process.env;
  const sandbox = await openSandbox({
    env: { GEMINI_API_KEY, GOOGLE_GEMINI_BASE_URL },
    settings: { 'chat.disableAIFeatures': false },
    runsExtensionTests: true,
  });
  try {
    const { page, url } = sandbox;
    const payload = ['extensionDevelopmentPath', 'extensionTestsPath'].map((name) => [
      name,
      `vscode-remote://${new URL(url).host}${encodeURI(String(values[name]))}`,
    ]);
    const query = new URLSearchParams({ folder: positionals[0]!, payload: JSON.stringify(payload) });
    return await new Promise<number>((resolve, reject) => {
      setTimeout(() => reject(new Error('The tests did not end in time.')), TIME_LIMIT_MS).unref();
      page.on('crash', () => reject(new Error('The browser crashed.')));
      Promise.all([
        page.exposeFunction('codeAutomationExit', resolve),
        page.exposeFunction('codeAutomationLog', (level: string, args: unknown[]) => {
          // The workbench logs its own progress at these levels.
          if (level !== 'trace' && level !== 'debug') console.log(...args);
        }),
      ])
        .then(() => page.goto(`${url}/?${query.toString()}`))
        .catch(reject);
    });
  } finally {
    await sandbox.close();
  }
}

main().then(
  (code) => (process.exitCode = code),
  (error) => {
    console.error(error);
    process.exitCode = 1;
  },
);
