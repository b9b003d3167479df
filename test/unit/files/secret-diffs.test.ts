import assert from 'node:assert/strict';
import { withoutSecretFiles } from '../../../src/files/secret-diffs';

const section = (paths, line) => `diff --${paths}\nindex 1..2 100644\n@@ -1 +1 @@\n-old\n+${line}\n`;

describe('a diff that is attached', () => {
  const before = section('git a/src/credentials/env.ts b/src/credentials/env.ts', 'diff --git a/.env b/.env');
  const after = section('git a/z.ts b/z.ts', 'last');

  for (const paths of [
    'git a/.env b/.env',
    'git .env.local .env.local',
    'git a/my app/server.pem b/my app/server.pem',
    'git "a/\\354\\204\\244/.env" "b/\\354\\204\\244/.env"',
    'git a/.env b/settings.txt',
    'cc deploy/secrets.yaml',
  ]) {
    it(`names "${paths}" without its lines, and keeps its neighbours`, () => {
      assert.equal(
        withoutSecretFiles(before + section(paths, 'WORD=quince') + after),
        `${before}diff --${paths}\n[Left out: it may hold secrets.]\n${after}`,
      );
    });
  }
});
