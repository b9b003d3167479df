// Usage: node scripts/start.mjs [FOLDER]. Opens an editor with Leeway in it, by default on this project.
import { statSync } from 'node:fs';
import path from 'node:path';
import { installDependencies, loadTypeScript, root, runScript } from './setup.mjs';

// npm runs scripts in the project's root, and keeps the user's own folder in INIT_CWD.
const folder = path.resolve(process.env.INIT_CWD ?? '', process.argv[2] ?? root);
if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
  console.error(`${folder} is not a folder.`);
  process.exit(2);
}

installDependencies();
const vsix = path.join(root, 'out/leeway-start.vsix');
if (!runScript('scripts/package.mjs', vsix)) process.exit(1);
try {
  await loadTypeScript('scripts/open-editor.ts').openEditor(folder, vsix);
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
