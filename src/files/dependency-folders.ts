import { existsSync } from 'node:fs';
import { basename } from 'node:path';

const ALWAYS = new Set(
  `node_modules bower_components jspm_packages .pnpm-store .yarn site-packages __pypackages__ __pycache__ .venv
   .tox .nox .mypy_cache .pytest_cache .ruff_cache .gradle .terraform .dart_tool elm-stuff`.split(/\s+/),
);

/** A folder of these names may be the project's own, so it counts only with its package manager's file in it. */
const MARKERS = new Map([
  ['vendor', ['modules.txt', 'autoload.php', 'bundle']],
  ['Pods', ['Manifest.lock']],
  ['Carthage', ['Checkouts']],
  ['target', ['.rustc_info.json']],
]);

/** A Python environment can have any name. */
const ENVIRONMENT_MARKERS = ['pyvenv.cfg', 'conda-meta'];

/** Whether a package manager or another tool filled this folder. `holds` tells whether it has an entry. */
export function isDependencyFolder(
  folder: string,
  holds = (entry: string) => existsSync(`${folder}/${entry}`),
): boolean {
  const name = basename(folder);
  return ALWAYS.has(name) || (MARKERS.get(name) ?? ENVIRONMENT_MARKERS).some((entry) => holds(entry));
}
