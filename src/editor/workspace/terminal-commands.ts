import * as vscode from 'vscode';
import { TerminalOutput } from './terminal-output';

interface Run {
  execution: vscode.TerminalShellExecution;
  output: TerminalOutput;
  /** Missing while it runs. The shell may give no exit code. */
  end?: { exitCode: number | undefined };
}

/**
 * VS Code drops the output of a command that ends within milliseconds. The terminal still shows it, and gives
 * it only by way of the clipboard.
 */
async function copyLastOutput(): Promise<string> {
  const { clipboard } = vscode.env;
  const before = await clipboard.readText();
  try {
    // A command with no output copies nothing, and what the user had copied must not pass for it.
    await clipboard.writeText('');
    await vscode.commands.executeCommand('workbench.action.terminal.copyLastCommandOutput');
    return (await clipboard.readText()).trimEnd();
  } finally {
    await clipboard.writeText(before);
  }
}

/**
 * The last command of each terminal, for `@terminal`. VS Code gives a command's output only to those who
 * listen from its start, so this runs from activation. Nothing is stored, or sent unless it is attached.
 */
export class TerminalCommands implements vscode.Disposable {
  /** The one that started last comes last. */
  private readonly runs = new Map<vscode.Terminal, Run>();
  private readonly subscriptions = vscode.Disposable.from(
    vscode.window.onDidStartTerminalShellExecution((event) => void this.record(event)),
    vscode.window.onDidEndTerminalShellExecution(({ terminal, execution, exitCode }) => {
      const run = this.runs.get(terminal);
      if (run?.execution === execution) run.end = { exitCode };
    }),
    vscode.window.onDidCloseTerminal((terminal) => this.runs.delete(terminal)),
  );

  /** The active terminal's last command with its output, or else the latest of any terminal. */
  async describeLast(): Promise<string | undefined> {
    const { activeTerminal } = vscode.window;
    const own = activeTerminal && this.runs.get(activeTerminal);
    const run = own ?? [...this.runs.values()].at(-1);
    if (!run) return undefined;
    const { execution, output, end } = run;
    const outcome = end ? `Exit code: ${end.exitCode ?? 'unknown'}` : 'Still running';
    const text = output.text || (own?.end ? await copyLastOutput() : '');
    return `$ ${execution.commandLine.value}\n${text}\n[${outcome}]\n`;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async record({ terminal, execution }: vscode.TerminalShellExecutionStartEvent): Promise<void> {
    // Some shells report a bare Enter as a command.
    if (execution.commandLine.value.trim() === '') return;
    const output = new TerminalOutput();
    this.runs.delete(terminal);
    this.runs.set(terminal, { execution, output });
    for await (const data of execution.read()) output.add(data);
  }
}
