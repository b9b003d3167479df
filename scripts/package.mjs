// Usage: node scripts/package.mjs [FILE]. Builds, then writes the .vsix: by default, in the project's root.
import { mkdir, readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { installDependencies, root, runScript } from './setup.mjs';

const LIMIT_BYTES = 8_000_000;

installDependencies();
if (!runScript('esbuild.mjs')) process.exit(1);

const { name, version } = JSON.parse(await readFile(path.join(root, 'package.json'), 'utf8'));
const packagePath = path.resolve(process.argv[2] ?? path.join(root, `${name}-${version}.vsix`));
await mkdir(path.dirname(packagePath), { recursive: true });
const { createVSIX } = await import('@vscode/vsce');
await createVSIX({
  cwd: root,
  packagePath,
  dependencies: false,
  allowMissingRepository: true,
  // The README's links can be made absolute only once the manifest names a repository.
  rewriteRelativeLinks: false,
});

const { size } = await stat(packagePath);
if (size >= LIMIT_BYTES) {
  console.error(`The .vsix is ${size} bytes, and must stay under ${LIMIT_BYTES}.`);
  process.exit(1);
}
