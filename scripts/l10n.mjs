// Writes l10n/bundle.l10n.json: the English pattern of every call of `l10n.t` and of `phrase`.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { getL10nJson } from '@vscode/l10n-dev';
import { root } from './setup.mjs';

const sources = ['src', 'webview-ui']
  .flatMap((folder) =>
    readdirSync(path.join(root, folder), { recursive: true }).map((name) => path.join(root, folder, name)),
  )
  .filter((file) => /\.tsx?$/.test(file))
  .sort((a, b) => (a < b ? -1 : 1))
  .map((file) => ({
    extension: path.extname(file),
    // The extractor knows only the library's own function.
    contents: `import * as stored from '@vscode/l10n';\n${readFileSync(file, 'utf8').replace(/(?<!function )\bphrase\(/g, 'stored.t(')}`,
  }));

const bundle = await getL10nJson(sources);
writeFileSync(path.join(root, 'l10n/bundle.l10n.json'), `${JSON.stringify(bundle, null, 2)}\n`);
