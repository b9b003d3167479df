import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { connectionFromEnvironment } from '../src/gemini/connection';
import { cacheFolder, root } from '../test/editor/support/cache';
import {
  installExtension,
  QUIET_SETTINGS,
  startCodeServer,
  writeSettings,
} from '../test/editor/support/code-server';
import { installDesktopEditor } from '../test/editor/support/desktop';
import { endpointVariables, withoutEditorVariables, withoutGoogle } from '../test/editor/support/environment';
import { startGeminiServer } from '../test/gemini-server';

/** Resolves when the editor has been closed. */
export async function openEditor(folder: string, vsix: string): Promise<void> {
  const server = connectionFromEnvironment(process.env)
    ? undefined
    : await startGeminiServer({ chunkDelayMs: 30 });
  let env = process.env;
  if (server) {
    console.log(
      '\nGEMINI_API_KEY is not set, so Leeway is connected to a test server and its replies are simulated.',
    );
    console.log(
      'For real replies, get a key at https://aistudio.google.com/apikey, set it and start again.\n',
    );
    env = { ...withoutGoogle(env), ...endpointVariables(server.url), GEMINI_API_KEY: server.key };
  }

  const desktop = await installDesktopEditor();
  // Simulated chats and their usage are kept apart from real ones.
  const name = `${desktop ? 'desktop' : 'code-server'}${server ? '-simulated' : ''}`;
  const profile = path.join(cacheFolder, 'profiles', name);
  if (server) env = { ...env, LEEWAY_HOME: path.join(profile, 'leeway') };
  if (!existsSync(profile)) await writeSettings(profile, QUIET_SETTINGS);
  try {
    await (desktop ? openOnDesktop(desktop, profile, folder, env) : serve(vsix, profile, folder, env));
  } finally {
    await server?.close();
  }
}

async function openOnDesktop(executable: string, profile: string, folder: string, env: NodeJS.ProcessEnv) {
  const args = [
    folder,
    `--extensionDevelopmentPath=${root}`,
    `--user-data-dir=${path.join(profile, 'data')}`,
    `--extensions-dir=${path.join(profile, 'extensions')}`,
    // An unpacked download has no setuid helper, without which Electron's sandbox fails on many Linux systems.
    ...(process.platform === 'linux' ? ['--no-sandbox'] : []),
  ];
  const [code] = await once(
    spawn(executable, args, { env: withoutEditorVariables(env), stdio: 'ignore' }),
    'exit',
  );
  if (code !== 0)
    throw new Error('VS Code ended abnormally. LEEWAY_EDITOR=code-server serves it to a browser instead.');
}

async function serve(vsix: string, profile: string, folder: string, env: NodeJS.ProcessEnv) {
  const password = randomBytes(12).toString('hex');
  await installExtension(profile, vsix);
  const server = await startCodeServer({ profile, env, password, port: Number(env.PORT ?? 0) });
  console.log(`Open      ${server.url}/?${new URLSearchParams({ folder }).toString()}`);
  console.log(`Password  ${password}`);
  console.log('Then run "Leeway: Open Chat". Press Ctrl-C here to stop.');
  await server.ended;
  throw new Error('code-server ended unexpectedly.');
}
