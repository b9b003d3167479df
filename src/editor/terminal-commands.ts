import * as vscode from 'vscode';
import { TerminalOutput } from './terminal-output';

interface Run {
  execution: vscode.TerminalShellExecution;
  output: TerminalOutput;
  /** Missing while it runs. The shell may give no exit code. */
  end?: { exitCode: number | undefined };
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
  describeLast(): string | undefined {
    const { activeTerminal } = vscode.window;
    const run = (activeTerminal && this.runs.get(activeTerminal)) ?? [...this.runs.values()].at(-1);
    if (!run) return undefined;
    const { execution, output, end } = run;
    const outcome = end ? `Exit code: ${end.exitCode ?? 'unknown'}` : 'Still running';
    return `$ ${execution.commandLine.value}\n${output.text}\n[${outcome}]\n`;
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
