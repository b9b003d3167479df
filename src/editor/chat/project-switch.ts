import * as vscode from 'vscode';
import type { EditorView, Project } from '../../core/common';
import type { ProjectChip } from '../../protocol/chat';
import { SerialTask } from '../common/serial-task';

const CHOICE_KEY = 'leeway.seesWorkspace';
/** Scrolling and selecting change the next request, but the meter need not follow every line. */
const VIEW_DELAY_MS = 400;

/** The lines of a range, from 1. One that ends at the start of a line does not include that line. */
export function linesOf({ start, end }: vscode.Range): [number, number] {
  return [start.line + 1, Math.max(start.line + 1, end.character === 0 ? end.line : end.line + 1)];
}

function viewOf({ document, selection, visibleRanges }: vscode.TextEditor): EditorView {
  const { start, end, active, isEmpty, isSingleLine } = selection;
  const columns: [number, number] | undefined = isSingleLine ? [start.character, end.character] : undefined;
  return {
    path: document.uri.fsPath,
    visible: [
      (visibleRanges[0] ?? selection).start.line + 1,
      (visibleRanges.at(-1) ?? selection).end.line + 1,
    ],
    cursor: active.line + 1,
    ...(!isEmpty && { selection: { lines: linesOf(selection), columns } }),
  };
}

/** A log or a report may have the focus, while the user means the file beside it. */
function fileEditor(): vscode.TextEditor | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  if (activeTextEditor?.document.isUntitled) return undefined;
  return [activeTextEditor, ...visibleTextEditors].find((editor) => editor?.document.uri.scheme === 'file');
}

/** Whether the model may see this workspace. The choice is kept in the editor's state, which no repository can set. */
export class ProjectSwitch implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  /** The choice has changed, or what the editor shows has while it is on. */
  readonly onDidChange = this.changed.event;
  private readonly viewChange = new SerialTask(() => {
    if (this.chip === 'on') this.changed.fire();
  }, VIEW_DELAY_MS);
  private readonly subscriptions = vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(() => this.viewChange.schedule()),
    vscode.window.onDidChangeTextEditorSelection(() => this.viewChange.schedule()),
    vscode.window.onDidChangeTextEditorVisibleRanges(() => this.viewChange.schedule()),
    this.viewChange,
    this.changed,
  );

  constructor(private readonly state: vscode.Memento) {}

  /** Missing in Restricted Mode, and with no folder on disk. */
  get chip(): ProjectChip | undefined {
    if (this.folders().length === 0) return undefined;
    const choice = this.state.get<boolean>(CHOICE_KEY);
    return choice === undefined ? 'unasked' : choice ? 'on' : 'off';
  }

  project(): Project | undefined {
    if (this.chip !== 'on') return undefined;
    const editor = fileEditor();
    return { folders: this.folders(), view: editor && viewOf(editor) };
  }

  async set(isOn: boolean): Promise<void> {
    const saving = this.state.update(CHOICE_KEY, isOn);
    this.changed.fire();
    await saving;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private folders(): Project['folders'] {
    const roots = (vscode.workspace.isTrusted && vscode.workspace.workspaceFolders) || [];
    return roots.flatMap(({ uri, name }) => (uri.scheme === 'file' ? { path: uri.fsPath, name } : []));
  }
}
