import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';

function escapeHtml(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/**
 * Loads one of the bundled pages, which draws itself into `#root`. The policy admits the page's own script,
 * styles and fonts, and images that it holds itself, so no text that it shows can run code or reach the network.
 */
export function mountPage(
  webview: vscode.Webview,
  extensionUri: vscode.Uri,
  page: 'chat' | 'dashboard',
  title: string,
): void {
  const root = vscode.Uri.joinPath(extensionUri, 'dist', 'webview');
  const address = (type: string) => webview.asWebviewUri(vscode.Uri.joinPath(root, `${page}.${type}`));
  const nonce = randomUUID();
  const policy = [
    `default-src 'none'`,
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
    `img-src data:`,
    `base-uri 'none'`,
    `form-action 'none'`,
  ].join('; ');

  webview.options = { enableScripts: true, enableCommandUris: false, localResourceRoots: [root] };
  webview.html = `<!DOCTYPE html>
<html lang="${escapeHtml(vscode.env.language)}">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta name="l10n" content="${escapeHtml(JSON.stringify(vscode.l10n.bundle ?? {}))}">
    <title>${escapeHtml(title)}</title>
    <link rel="stylesheet" href="${address('css').toString()}">
  </head>
  <body>
    <div id="root"></div>
    <script nonce="${nonce}" src="${address('js').toString()}"></script>
  </body>
</html>`;
}
