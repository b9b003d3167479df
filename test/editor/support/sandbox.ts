import { once } from 'node:events';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { chromium, type Page } from 'playwright-core';
import { cacheFolder } from './cache';
import { QUIET_SETTINGS, startCodeServer, writeSettings } from './code-server';
import { endpointVariables, withoutGoogle } from './environment';
import { installChromium } from './install-chromium';

export const OFFLINE_BROWSER = [
  '--disable-gpu',
  '--disable-quic',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

/** Without a GPU every frame of an animation is drawn by the CPU, and each language server is a process. */
const FRUGAL_SETTINGS = {
  'workbench.reduceMotion': 'on',
  'editor.cursorBlinking': 'solid',
  'typescript.tsserver.useSyntaxServer': 'never',
  'typescript.validate.enable': false,
  'javascript.validate.enable': false,
};

/** These parts of the editor are a tenth of each start. */
const UNUSED_PARTS = { 'chat.disableAIFeatures': true, 'extensions.webWorker': false };

/** The editor has some ninety, and loading the others would be a sixth of each start. */
const USUAL_EXTENSIONS = [
  'theme-defaults',
  'theme-seti',
  'javascript',
  'typescript-basics',
  'json',
  'markdown-basics',
  'python',
];

export interface SandboxOptions {
  /** Those that are needed beside the themes and a few grammars. */
  builtInExtensions?: string[] | 'all';
  settings?: object;
  env?: object;
  runsExtensionTests?: boolean;
  /** Puts extensions in the profile before the server starts. */
  prepare?(profile: string): Promise<void>;
}

/** A throwaway code-server, and a blank page from which to open it. */
export interface Sandbox {
  url: string;
  profile: string;
  page: Page;
  close(): Promise<void>;
}

export async function openSandbox(options: SandboxOptions): Promise<Sandbox> {
  const cleanups: (() => unknown)[] = [];
  const close = async () => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  };
  try {
    const profile = await mkdtemp(path.join(tmpdir(), 'leeway-editor-'));
    cleanups.push(() => rm(profile, { recursive: true, force: true, maxRetries: 5 }));
    await writeSettings(profile, {
      ...QUIET_SETTINGS,
      'security.workspace.trust.enabled': false,
      'editor.accessibilitySupport': 'off',
      // A webview takes the focus when it has loaded, which would close a picker that a test has opened since.
      'workbench.quickOpen.closeOnFocusLost': false,
      ...FRUGAL_SETTINGS,
      ...(options.builtInExtensions !== 'all' && UNUSED_PARTS),
      ...options.settings,
    });

    // A test that names no server reaches this one, and never Google.
    const nowhere = createServer((_, response) => response.writeHead(404).end('This test has no server.'));
    await once(nowhere.listen(0, '127.0.0.1'), 'listening');
    cleanups.push(() => nowhere.close().closeAllConnections());

    // An empty home hides the user's Application Default Credentials and shell profile.
    const home = path.join(profile, 'home');
    await mkdir(home);
    await options.prepare?.(profile);
    const { builtInExtensions = [] } = options;
    const server = await startCodeServer({
      builtInExtensions:
        builtInExtensions === 'all' ? undefined : [...USUAL_EXTENSIONS, ...builtInExtensions],
      profile,
      runsExtensionTests: options.runsExtensionTests,
      env: {
        ...withoutGoogle(process.env),
        ...endpointVariables(`http://127.0.0.1:${(nowhere.address() as AddressInfo).port}`),
        NODE_EXTRA_CA_CERTS: undefined,
        HOME: home,
        XDG_CONFIG_HOME: home,
        XDG_DATA_HOME: home,
        LEEWAY_HOME: path.join(profile, 'leeway'),
        NODE_COMPILE_CACHE: path.join(cacheFolder, 'compiled'),
        ...options.env,
      },
    });
    cleanups.push(() => server.close());

    const browser = await chromium.launch({ executablePath: await installChromium(), args: OFFLINE_BROWSER });
    cleanups.push(() => browser.close());
    const context = await browser.newContext({
      viewport: { width: 1400, height: 900 },
      permissions: ['clipboard-read', 'clipboard-write'],
      // The server would compress the workbench's 17 MB anew for each page.
      extraHTTPHeaders: { 'Accept-Encoding': 'identity' },
    });
    context.setDefaultTimeout(90_000);
    return { url: server.url, profile, page: await context.newPage(), close };
  } catch (error) {
    await close();
    throw error;
  }
}
