import { EventEmitter, once } from 'node:events';
import { rm } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { createVSIX } from '@vscode/vsce';
import type { Workbench } from '../../test/editor/support/workbench';
import { drive, makeFolder } from '../../test/editor/workbench/editor-driver';

/**
 * A command of Leeway's on a path, as the Explorer's menu runs it; a request through `vscode.lm`; or, with
 * `load`, the longest block of the extension host and its CPU time since it was last asked.
 */
type Job = { command: string; path?: string } | { model: string; messages: string[] } | { load: true };

interface Outcome {
  ms?: number;
  cpuMs?: number;
  text?: string;
  error?: string;
}

const manifest = {
  name: 'caller',
  publisher: 'bench',
  version: '1.0.0',
  engines: { vscode: '^1.106.0' },
  main: 'main.js',
  files: ['main.js'],
  activationEvents: ['onStartupFinished'],
};

/** It posts each outcome, and gets its next job as the response. */
const mainOf = (url: string) => `
  const vscode = require('vscode');
  const delay = require('node:perf_hooks').monitorEventLoopDelay({ resolution: 1 });
  let cpu = process.cpuUsage();
  async function run({ command, path, model, messages, load }) {
    if (load) {
      const [ms, { user, system }] = [delay.max / 1e6, process.cpuUsage(cpu)];
      delay.reset();
      delay.enable();
      cpu = process.cpuUsage();
      return { ms, cpuMs: (user + system) / 1000 };
    }
    if (command) {
      const uri = path && vscode.Uri.file(path);
      return void (await vscode.commands.executeCommand('leeway.' + command, ...(uri ? [uri, [uri]] : [])));
    }
    const { User, Assistant } = vscode.LanguageModelChatMessage;
    const turns = messages.map((text, at) => (at % 2 === 0 ? User(text) : Assistant(text)));
    const [chosen] = await vscode.lm.selectChatModels({ vendor: 'leeway', id: model });
    const start = performance.now();
    let text = '';
    for await (const piece of (await chosen.sendRequest(turns)).text) text += piece;
    return { ms: performance.now() - start, text };
  }
  exports.activate = () => void (async () => {
    for (let outcome; ; ) {
      const response = await fetch(${JSON.stringify(url)}, { method: 'POST', body: JSON.stringify(outcome ?? {}) });
      outcome = await run(await response.json()).catch((error) => ({ error: String(error) }));
    }
  })();`;

/** Another extension in the editor, which does what the benchmark tells it over loopback. */
export class CallerExtension {
  private readonly posts = new EventEmitter();
  private waiting?: ServerResponse;

  readonly listener = (request: IncomingMessage, response: ServerResponse): void => {
    this.waiting = response;
    void json(request).then((outcome) => this.posts.emit('outcome', outcome));
  };

  /** `url` is where `listener` is served. */
  async install(workbench: Workbench, url: string): Promise<void> {
    const cwd = await makeFolder({ 'package.json': JSON.stringify(manifest), 'main.js': mainOf(url) });
    const packagePath = join(cwd, 'caller.vsix');
    try {
      await createVSIX({
        cwd,
        packagePath,
        dependencies: false,
        skipLicense: true,
        allowMissingRepository: true,
      });
      await workbench.runCommand('Extensions: Install from VSIX...');
      await Promise.all([this.nextOutcome(), drive(workbench).chooseFile(packagePath)]);
    } finally {
      await rm(cwd, { recursive: true });
    }
  }

  async run(job: Job): Promise<Outcome> {
    this.waiting!.end(JSON.stringify(job));
    const outcome = await this.nextOutcome();
    if (outcome.error) throw new Error(outcome.error);
    return outcome;
  }

  private async nextOutcome(): Promise<Outcome> {
    return (await once(this.posts, 'outcome', { signal: AbortSignal.timeout(90_000) }))[0];
  }
}
