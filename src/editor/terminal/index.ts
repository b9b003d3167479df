import * as vscode from 'vscode';
import type { Leeway } from '../../core';
import { GeminiProxy } from '../../proxy';
import { variablesForChild, withoutOuterProxy, type Environment } from '../../proxy/environment';
import { sharedHome } from '../../storage/shared-home';
import { viewOfAgent } from '../common/agent-view';
import type { MeterView } from '../common/meter-view';

/** Terminals whose Gemini clients go through Leeway. Each has a proxy of its own, so that their agents stay apart. */
export class ProtectedTerminals {
  private readonly proxies = new Map<vscode.Terminal, GeminiProxy>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    vscode.window.onDidChangeActiveTerminal(() => this.changed.fire()),
    vscode.window.onDidCloseTerminal((terminal) => void this.release(terminal)),
  );

  /** Another terminal has become the active one, or an agent's status has changed. */
  readonly onDidChange = this.changed.event;

  constructor(private readonly leeway: Leeway) {}

  /** Undefined unless the active terminal is a protected one. */
  meterView(): MeterView | undefined {
    const { activeTerminal } = vscode.window;
    const proxy = activeTerminal && this.proxies.get(activeTerminal);
    return proxy && viewOfAgent(proxy.agents()[0]);
  }

  async open(): Promise<void> {
    const env = withoutOuterProxy(terminalEnvironment());
    const proxy = await GeminiProxy.start({
      leeway: this.leeway,
      env,
      home: sharedHome(),
      project: vscode.workspace.workspaceFolders?.[0]?.uri.fsPath,
      onChange: () => this.changed.fire(),
    });
    const terminal = vscode.window.createTerminal({
      name: vscode.l10n.t('Leeway'),
      iconPath: new vscode.ThemeIcon('shield'),
      message: vscode.l10n.t(
        'Gemini clients that you start here go through Leeway, and keep to their token limits.',
      ),
      env: variablesForChild(proxy.url, env),
      // The proxy ends with the window, so a terminal that was restored would point at nothing.
      isTransient: true,
    });
    this.proxies.set(terminal, proxy);
    terminal.show();
  }

  async close(): Promise<void> {
    this.subscriptions.dispose();
    await Promise.all([...this.proxies.values()].map((proxy) => proxy.close()));
  }

  private async release(terminal: vscode.Terminal): Promise<void> {
    const proxy = this.proxies.get(terminal);
    this.proxies.delete(terminal);
    this.changed.fire();
    await proxy?.close();
  }
}

/** The variables that an ordinary terminal starts with, which say where its clients would have gone. */
function terminalEnvironment(): Environment {
  const platform = process.platform === 'win32' ? 'windows' : process.platform === 'darwin' ? 'osx' : 'linux';
  const settings = vscode.workspace.getConfiguration('terminal.integrated.env');
  const configured = Object.entries(settings.get<Record<string, string | null>>(platform) ?? {}).map(
    ([name, value]) =>
      [name, value?.replace(/\$\{env:(\w+)\}/g, (_, other: string) => process.env[other] ?? '')] as const,
  );
  return { ...process.env, ...Object.fromEntries(configured) };
}
