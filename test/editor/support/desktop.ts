import path from 'node:path';
import { downloadAndUnzipVSCode } from '@vscode/test-electron';
import { messageOf } from '../../../src/core/util/errors';
import { cacheFolder } from './cache';

/** The executable of desktop VS Code, unless there is no display for it or it cannot be downloaded. */
export async function installDesktopEditor(): Promise<string | undefined> {
  const { DISPLAY, WAYLAND_DISPLAY, LEEWAY_EDITOR } = process.env;
  const hasDisplay = process.platform !== 'linux' || DISPLAY || WAYLAND_DISPLAY;
  if (!hasDisplay || LEEWAY_EDITOR === 'code-server') return undefined;
  try {
    return await downloadAndUnzipVSCode({ cachePath: path.join(cacheFolder, 'vscode') });
  } catch (error) {
    console.error(`Desktop VS Code could not be downloaded (${messageOf(error)}). Using code-server.`);
    return undefined;
  }
}
