import * as vscode from 'vscode';

const SCHEME = 'leeway';

/** Shows text in editors that cannot change it and never ask to save it. */
export class ReadOnlyDocuments implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: this.changed.event,
      provideTextDocumentContent: (uri) => this.texts.get(uri.path),
    }),
  );

  /** The name's extension chooses the language. Showing a name again replaces its text. */
  async show(name: string, text: string): Promise<void> {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: name });
    this.texts.set(name, text);
    this.changed.fire(uri);
    // `showTextDocument` would copy the text back to the extension host, and refuses more than 50 MB.
    await vscode.commands.executeCommand('vscode.open', uri, { preview: true });
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
