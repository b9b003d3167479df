import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, symlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { run } from './cache';
import { withoutEditorVariables } from './environment';
import { installCodeServer } from './install-code-server';

/** With these, the editor asks nothing of the network and opens nothing of its own. */
export const QUIET_SETTINGS = {
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'workbench.enableExperiments': false,
  'workbench.settings.enableNaturalLanguageSearch': false,
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'typescript.disableAutomaticTypeAcquisition': true,
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'git.openRepositoryInParentFolders': 'never',
  'remote.autoForwardPorts': false,
};

export interface CodeServerOptions {
  /** Holds the configuration, the user's data and the installed extensions. */
  profile: string;
  env: NodeJS.ProcessEnv;
  /** Without one, anybody who can reach the port gets a terminal. Only tests leave it out. */
  password?: string;
  port?: number;
  runsExtensionTests?: boolean;
  /** The only ones to load. By default, all. */
  builtInExtensions?: string[];
}

export interface CodeServer {
  url: string;
  /** Resolves when the server has ended, for whatever reason. */
  ended: Promise<unknown>;
  close(): Promise<void>;
}

/** Settings of machine scope are read from one file, and all others from the other. */
export async function writeSettings(profile: string, settings: object): Promise<void> {
  for (const scope of ['User', 'Machine']) {
    await mkdir(path.join(profile, 'data', scope), { recursive: true });
    await writeFile(path.join(profile, 'data', scope, 'settings.json'), JSON.stringify(settings, null, 2));
  }
}

/** What runs code-server on a profile, with no marketplace. */
async function commandFor({ profile, password, env }: CodeServerOptions) {
  const program = await installCodeServer();
  const config = path.join(profile, 'config.yaml');
  await mkdir(profile, { recursive: true });
  await writeFile(config, JSON.stringify(password ? { auth: 'password', password } : { auth: 'none' }), {
    mode: 0o600,
  });
  const common = [
    program.entry,
    `--config=${config}`,
    `--user-data-dir=${path.join(profile, 'data')}`,
    `--extensions-dir=${path.join(profile, 'extensions')}`,
  ];
  return { ...program, common, env: { ...withoutEditorVariables(env), EXTENSIONS_GALLERY: '{}' } };
}

export async function installExtension(profile: string, vsix: string): Promise<void> {
  const { node, common, env } = await commandFor({ profile, env: process.env });
  await run(node, [...common, '--install-extension', vsix, '--force'], { env });
}

export async function startCodeServer(options: CodeServerOptions): Promise<CodeServer> {
  const { node, common, env, automationArgs, builtInExtensions } = await commandFor(options);
  const { port = 0 } = options;
  const offline = ['--disable-telemetry', '--disable-update-check', '--disable-proxy'];
  const args = options.runsExtensionTests ? [...automationArgs] : [];
  if (options.builtInExtensions) {
    const chosen = path.join(options.profile, 'built-in');
    await mkdir(chosen);
    for (const name of options.builtInExtensions)
      await symlink(path.join(builtInExtensions, name), path.join(chosen, name));
    args.push(`--builtin-extensions-dir=${chosen}`);
  }
  // Its own process group, so that its extension hosts and watchers can be ended with it.
  const child = spawn(node, [...common, `--bind-addr=127.0.0.1:${port}`, ...offline, ...args], {
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const ended = once(child, 'exit');
  const kill = () => {
    try {
      process.kill(-child.pid!, 'SIGKILL');
    } catch {
      // The group has ended already.
    }
  };
  process.once('exit', kill);

  const url = await new Promise<string>((resolve, reject) => {
    let output = '';
    const listen = (chunk: Buffer) => {
      output = (output + chunk.toString()).slice(-10_000);
      const address = /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec(output)?.[1];
      if (address) resolve(address);
    };
    child.stdout.on('data', listen);
    child.stderr.on('data', listen);
    ended.then(() => reject(new Error(`code-server ended before it listened:\n${output}`)), reject);
  });

  return {
    url,
    ended,
    async close() {
      process.off('exit', kill);
      kill();
      await ended;
    },
  };
}

// Unless they are handled, these signals end the process without running its exit listeners.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.once(signal, () => process.exit(1));
