import { execFileSync } from 'node:child_process';
import path from 'node:path';

/** `npm test` builds once for all of its processes. */
let isBuilt = process.env.LEEWAY_TEST_BUILT !== undefined;

/** Builds the parts of dist/ that run without an editor. */
export function buildOnce(): void {
  if (isBuilt) return;
  execFileSync(process.execPath, ['esbuild.mjs', 'cli', 'worker', 'gemini', 'vocabulary'], {
    cwd: path.resolve(__dirname, '../..'),
  });
  isBuilt = true;
}
