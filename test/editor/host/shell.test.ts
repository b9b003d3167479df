import assert from 'node:assert/strict';
import { mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { mock } from 'node:test';
import * as vscode from 'vscode';
import { Instructions } from '../../../src/editor/workspace/instructions';
import { QUICK_MS } from '../../../src/editor/common/progress';
import { readConnectionSettings, readSettings } from '../../../src/editor/common/settings';
import { WorkspaceHost } from '../../../src/editor/workspace';
import { DEFAULT_SETTINGS } from '../../../src/core/types/settings';
import { eventually } from '../eventually';
import { configure, extension, folder, write } from './support';

const log = { info() {}, warn() {} };

/** Collects the messages of one kind of notification, which the API cannot read back. */
function notifications(method) {
  const { mock: spy } = mock.method(vscode.window, method, async () => undefined);
  return () => spy.calls.map((call) => call.arguments[0]);
}

describe('Leeway in the extension host', () => {
  before(() => extension.activate());

  afterEach(async () => {
    mock.restoreAll();
    await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
    for (const [name] of await vscode.workspace.fs.readDirectory(folder)) {
      await rm(path.join(folder.fsPath, name), { recursive: true });
    }
  });

  it('registers every command that it declares', async () => {
    const registered = await vscode.commands.getCommands();
    const declared = extension.packageJSON.contributes.commands.map(({ command }) => command);
    assert.deepEqual(
      declared.filter((command) => !registered.includes(command)),
      [],
    );
  });

  describe('settings', () => {
    it('takes nothing from the workspace, however it is written', async () => {
      const settings = {
        'leeway.model': 'dear-model',
        'leeway.dailyCapUsd': 1000,
        leeway: { baseUrl: 'http://127.0.0.1:1', confirmAboveUsd: 1000 },
        'leeway.vertex': { project: 'other' },
        'leeway.retry': { maxRetries: 10 },
        'editor.tabSize': 7,
      };
      await write('.vscode/settings.json', JSON.stringify(settings));
      await eventually(() => assert.equal(vscode.workspace.getConfiguration('editor').get('tabSize'), 7));
      assert.deepEqual(readSettings(), DEFAULT_SETTINGS);
      assert.equal(JSON.stringify(readConnectionSettings()), '{}');
    });

    it('warns once of an invalid value, and uses the default', async () => {
      const warnings = notifications('showWarningMessage');
      await configure('focusTokens', -5);
      await configure('dailyCapUsd', 3);
      assert.deepEqual(readSettings(), { ...DEFAULT_SETTINGS, dailyCapUsd: 3 });
      await configure('focusTokens', undefined);
      await configure('dailyCapUsd', undefined);
      assert.deepEqual(warnings(), [
        'The setting leeway.focusTokens must be a whole number of at least 1000. Leeway is using its default.',
      ]);
    });
  });

  describe('the workspace', () => {
    it('lends its encoding, exclusions and unsaved text', async () => {
      const host = new WorkspaceHost(log);
      host.readOptions();
      const exclude = { '**/build': true, '**/.git': false, '**/*.js': { when: '$(basename).ts' } };
      await write(
        '.vscode/settings.json',
        JSON.stringify({ 'files.encoding': 'shiftjis', 'files.exclude': exclude }),
      );
      await eventually(() => assert.equal(host.readOptions().encoding, 'shiftjis'));
      const [{ root, globs }] = host.readOptions().exclude;
      assert.equal(root, folder.fsPath);
      assert.deepEqual(
        Object.keys(exclude).filter((glob) => globs.includes(glob)),
        ['**/build'],
      );

      await vscode.workspace.getConfiguration('files').update('autoSave', 'off', true);
      const editor = await vscode.window.showTextDocument(await write('a.txt', 'saved'));
      assert.deepEqual(host.readOptions().unsaved, {});
      await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), 'un'));
      await eventually(() =>
        assert.deepEqual(host.readOptions().unsaved, { [editor.document.fileName]: 'unsaved' }),
      );
      host.dispose();
    });

    it('prefers GEMINI.md to AGENTS.md, and follows their changes', async () => {
      await write('AGENTS.md', 'For agents');
      const instructions = new Instructions(log, () => {});
      const becomes = (expected) =>
        eventually(async () => assert.deepEqual(await instructions.get(), expected));
      await becomes({ name: 'AGENTS.md', text: 'For agents' });
      await write('GEMINI.md', Buffer.from('\ufeffFür Gemini', 'utf16le'));
      await becomes({ name: 'GEMINI.md', text: 'Für Gemini' });
      await rm(path.join(folder.fsPath, 'GEMINI.md'));
      await rm(path.join(folder.fsPath, 'AGENTS.md'));
      await becomes(undefined);
      instructions.dispose();
    });

    it('follows a link within the workspace, and no link out of it', async () => {
      const warnings = notifications('showWarningMessage');
      const outside = await mkdtemp(path.join(tmpdir(), 'leeway-outside-'));
      await writeFile(path.join(outside, 'private.md'), 'Private');
      await write('docs/rules.md', 'Rules');
      await symlink(path.join(outside, 'private.md'), path.join(folder.fsPath, 'GEMINI.md'));
      await symlink('docs/rules.md', path.join(folder.fsPath, 'AGENTS.md'));
      const instructions = new Instructions(log, () => {});
      assert.deepEqual(await instructions.get(), { name: 'AGENTS.md', text: 'Rules' });
      assert.match(warnings()[0], /not using GEMINI.md as instructions. It is a link that leads outside/);
      await write('docs/rules.md', 'New rules');
      await eventually(async () => assert.equal((await instructions.get()).text, 'New rules'));
      instructions.dispose();
      await rm(outside, { recursive: true });
    });
  });

  it('shows the next request, with the instructions, in a document that cannot be saved', async () => {
    await write('GEMINI.md', 'Answer in haiku.');
    await eventually(async () => {
      await vscode.commands.executeCommand('leeway.showNextRequest');
      const { document } = vscode.window.activeTextEditor;
      assert.deepEqual([document.uri.scheme, document.languageId], ['leeway', 'jsonc']);
      const body = JSON.parse(document.getText().replace(/^\/\/.*$/gm, ''));
      assert.match(body.systemInstruction.parts[0].text, /Answer in haiku/);
    });
  });

  it('counts a file of a virtual file system, and says why it cannot count a folder', async () => {
    const provider = vscode.workspace.registerFileSystemProvider('memory', {
      onDidChangeFile: new vscode.EventEmitter().event,
      watch: () => ({ dispose() {} }),
      stat: ({ path }) => ({
        type: vscode.FileType[path.endsWith('.txt') ? 'File' : 'Directory'],
        ctime: 0,
        mtime: 0,
        size: 11,
      }),
      readDirectory: () => [],
      createDirectory() {},
      writeFile() {},
      delete() {},
      rename() {},
      readFile: () => Buffer.from('Hello world'),
    });
    const [results, errors] = [notifications('showInformationMessage'), notifications('showErrorMessage')];
    await vscode.commands.executeCommand('leeway.countTokens', vscode.Uri.parse('memory:/a.txt'));
    await vscode.commands.executeCommand('leeway.countTokens', vscode.Uri.parse('memory:/src'));
    provider.dispose();
    assert.deepEqual(results(), ['/a.txt: 2 tokens (<1% of the budget of 1,048,576)']);
    assert.deepEqual(errors(), ['In a virtual workspace, Leeway counts one file at a time.']);
  });

  it('shows neither a count nor an error once counting is cancelled', async () => {
    const source = new vscode.CancellationTokenSource();
    const progress = mock.method(vscode.window, 'withProgress', (_options, task) => {
      const counting = task({ report() {} }, source.token);
      source.cancel();
      return counting;
    });
    const shown = ['showInformationMessage', 'showErrorMessage'].map(notifications);
    // The progress is shown at once, as if the count were slow.
    const { setTimeout: wait } = globalThis;
    mock.method(globalThis, 'setTimeout', (run, ms, ...rest) =>
      ms === QUICK_MS ? void run() : wait(run, ms, ...rest),
    );
    await vscode.commands.executeCommand('leeway.countTokens', await write('a.txt', 'Hello world'));
    assert.equal(progress.mock.calls[0].arguments[0].cancellable, true);
    assert.deepEqual(
      shown.flatMap((messages) => messages()),
      [],
    );
  });

  it('names a file that cannot be imported or counted, with no stack', async () => {
    const errors = notifications('showErrorMessage');
    await vscode.commands.executeCommand('leeway.importChat', await write('bad.json', '{"not": "a chat"'));
    await vscode.commands.executeCommand('leeway.countTokens', vscode.Uri.joinPath(folder, 'gone.txt'));
    assert.match(errors()[0], /^Could not import bad\.json\. /);
    assert.match(errors()[1], /gone\.txt/);
    assert.doesNotMatch(errors().join('\n'), /\bat .*:\d+|could not finish/);
  });
});
