import { existsSync } from 'node:fs';
import { cp, mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type axe from 'axe-core';
import type { Frame, Page } from 'playwright-core';
import { root, run } from './cache';
import { installExtension } from './code-server';
import { openSandbox, type SandboxOptions } from './sandbox';

const THEMES = {
  light: { name: 'Default Light Modern', className: 'vs' },
  dark: { name: 'Default Dark Modern', className: 'vs-dark' },
  highContrast: { name: 'Default High Contrast', className: 'hc-black' },
  highContrastLight: { name: 'Default High Contrast Light', className: 'hc-light' },
};

export type Theme = keyof typeof THEMES;

export interface WorkbenchOptions extends Pick<SandboxOptions, 'settings' | 'env' | 'builtInExtensions'> {
  /** A folder or a `.code-workspace` file. By default, an empty folder. */
  folder?: string;
}

export interface Workbench {
  page: Page;
  folder: string;
  /** The extension's global storage, where its chats are. */
  storage: string;
  /** The folder that it shares with the CLI, where the ledger is. */
  sharedHome: string;
  /** Runs a command from the palette, by its full title: "Leeway: Open Chat". */
  runCommand(title: string): Promise<void>;
  /** The document of a visible webview. Hiding it or reloading the window ends the frame. */
  webview(name: 'chat' | 'dashboard'): Promise<Frame>;
  /** Merges into the user's settings. The editor notices a moment later. */
  updateSettings(settings: object): Promise<void>;
  setTheme(theme: Theme): Promise<void>;
  reload(): Promise<void>;
  /** Saves out/screenshots/NAME.png, and returns its path. */
  screenshot(name: string): Promise<string>;
  /** One line for each element that breaks a rule of axe-core. */
  axe(frame: Frame): Promise<string[]>;
  close(): Promise<void>;
}

/** Opens Leeway in a real workbench of its own. */
export async function openWorkbench(options: WorkbenchOptions = {}): Promise<Workbench> {
  const sandbox = await openSandbox({
    settings: { 'workbench.colorTheme': THEMES.dark.name, ...options.settings },
    env: options.env,
    builtInExtensions: options.builtInExtensions,
    prepare: process.env.LEEWAY_TEST_UNPACKAGED ? copyExtension : packagedExtension,
  });
  const { page, profile } = sandbox;
  const folder = options.folder ?? path.join(profile, 'workspace');
  try {
    if (!options.folder) await mkdir(folder);
    const query = new URLSearchParams({
      [folder.endsWith('.code-workspace') ? 'workspace' : 'folder']: folder,
    });
    await page.goto(`${sandbox.url}/?${query.toString()}`);
    await untilRestored(page);
  } catch (error) {
    await sandbox.close();
    throw error;
  }

  async function updateSettings(settings: object): Promise<void> {
    for (const scope of ['User', 'Machine']) {
      const file = path.join(profile, 'data', scope, 'settings.json');
      await writeFile(file, JSON.stringify({ ...JSON.parse(await readFile(file, 'utf8')), ...settings }));
    }
    // code-server does not watch the user's file, the only one that Leeway's settings are read from.
    // It does read the file again whenever it writes a setting there.
    if (!Object.keys(settings).some((name) => name.startsWith('leeway.'))) return;
    const file = path.join(profile, 'data/User/settings.json');
    const before = await readFile(file, 'utf8');
    await runCommand(page, 'View: Toggle Minimap');
    await eventually(
      'the settings to be read',
      async () => (await readFile(file, 'utf8')) !== before || undefined,
    );
  }

  return {
    page,
    folder,
    storage: path.join(profile, 'data/User/globalStorage/leeway.leeway'),
    sharedHome: path.join(profile, 'leeway'),
    runCommand: (title) => runCommand(page, title),
    webview: (name) => findWebview(page, name),
    updateSettings,
    async setTheme(theme) {
      await updateSettings({ 'workbench.colorTheme': THEMES[theme].name });
      await page.locator(`.monaco-workbench.${THEMES[theme].className}`).waitFor();
      // Webviews get the new colours by message, and their controls fade into them.
      await sleep(500);
    },
    async reload() {
      // Unlike the browser's reload, the command lets the workbench save its state first.
      await Promise.all([page.waitForEvent('load'), runCommand(page, 'Developer: Reload Window')]);
      await untilRestored(page);
    },
    async screenshot(name) {
      const file = path.join(root, 'out/screenshots', `${name}.png`);
      await page.screenshot({ path: file });
      return file;
    },
    axe: findViolations,
    close: () => sandbox.close(),
  };
}

async function copyExtension(profile: string): Promise<void> {
  const shipped = ['package.json', 'package.nls.json', 'dist', 'media', 'l10n'];
  for (const name of shipped.filter((name) => existsSync(path.join(root, name)))) {
    await cp(path.join(root, name), path.join(profile, 'extensions/leeway.leeway', name), {
      recursive: true,
      filter: (source) => !source.endsWith('.tmp'),
    });
  }
}

/** `npm test` packages and installs once for all files. A file that is run by itself does so for itself. */
async function packagedExtension(profile: string): Promise<void> {
  const installed = process.env.LEEWAY_TEST_EXTENSIONS;
  if (installed) return cp(installed, path.join(profile, 'extensions'), { recursive: true });
  const vsix = path.join(profile, 'leeway.vsix');
  await run(process.execPath, [path.join(root, 'scripts/package.mjs'), vsix]);
  await installExtension(profile, vsix);
}

async function untilRestored(page: Page): Promise<void> {
  await page.waitForFunction(() => performance.getEntriesByName('code/didStartWorkbench').length > 0);
  await page.locator('.monaco-workbench .part.statusbar').waitFor({ state: 'attached' });
}

/** Tries until `attempt` gives a value, since extensions and webviews load in their own time. */
async function eventually<T>(what: string, attempt: () => Promise<T | undefined>): Promise<T> {
  const deadline = Date.now() + 90_000;
  let cause: unknown;
  while (Date.now() < deadline) {
    try {
      const result = await attempt();
      if (result !== undefined) return result;
    } catch (error) {
      cause = error;
    }
    await sleep(100);
  }
  throw new Error(`Timed out waiting for ${what}.`, { cause });
}

async function runCommand(page: Page, title: string): Promise<void> {
  const palette = page.locator('.quick-input-widget');
  const row = palette.locator('.monaco-list-row .label-name').getByText(title, { exact: true }).first();
  await eventually(`the command "${title}"`, async () => {
    // The palette lists only the commands that were there when it opened.
    if (await palette.isVisible()) await page.keyboard.press('Escape');
    await page.keyboard.press('F1');
    await palette.locator('input[type=text]').fill(`>${title}`, { timeout: 3000 });
    // The palette closes when a webview takes the focus, which may happen at any moment.
    await row.click({ timeout: 5000, noWaitAfter: true });
    return true;
  });
}

function findWebview(page: Page, name: string): Promise<Frame> {
  return eventually(`the ${name} webview`, async () => {
    for (const outer of await page.locator('iframe.webview.ready:visible').all()) {
      const inner = await outer.contentFrame().locator('#active-frame').elementHandles();
      const frame = await inner[0]?.contentFrame();
      if (await frame?.locator(`script[src*="/webview/${name}.js"]`).count()) return frame!;
    }
    return undefined;
  });
}

async function findViolations(frame: Frame): Promise<string[]> {
  await frame.evaluate(await readFile(require.resolve('axe-core/axe.min.js'), 'utf8'));
  const { violations } = await frame.evaluate<axe.AxeResults>('axe.run(document)');
  return violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
  );
}
