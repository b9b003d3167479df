import { createRequire } from 'node:module';
import path from 'node:path';
import * as vscode from 'vscode';
import type { GeminiServer } from '../../gemini-server';

export const extension = vscode.extensions.getExtension('leeway.leeway')!;
export const folder = vscode.workspace.workspaceFolders![0]!.uri;

export function configure(setting: string, value: unknown): Thenable<void> {
  return vscode.workspace
    .getConfiguration('leeway')
    .update(setting, value, vscode.ConfigurationTarget.Global);
}

let serverModule;

/** A server in this process, which a test can script. It finds the vocabulary by its path, so is not bundled. */
export function startServer(): Promise<GeminiServer> {
  const from = path.join(extension.extensionPath, 'package.json');
  serverModule ??= createRequire(from)('tsx/cjs/api').require('./test/gemini-server/index.ts', from);
  return serverModule.startGeminiServer();
}

export async function write(name: string, text: string | Uint8Array): Promise<vscode.Uri> {
  const uri = vscode.Uri.joinPath(folder, name);
  await vscode.workspace.fs.writeFile(uri, Buffer.from(text));
  return uri;
}
