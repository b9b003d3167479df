import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import * as fc from 'fast-check';
import { maskSecrets } from '../../../src/files/mask';
import { restoreSecrets } from '../../../src/files/unmask';
import { noPause } from './fixtures';

const VALUES = ['k7Qw2Zx9Lm4R', 'p3Vn8Bt5Hs1J', 'd6Yc0Gf7Ua2E'];
const [ONE, TWO] = VALUES;
const masked = async (text) => (await maskSecrets(text, 'config', noPause)).text;

/** Makes the same edit to the real text and, as the model would, to the masked one. */
async function assertSurvives(original, edit) {
  const seen = await masked(original);
  assert.notEqual(seen, original);
  assert.deepEqual(await restoreSecrets(original, edit(seen), 'config'), {
    text: edit(original),
    unresolved: [],
  });
}

describe('restoring what was masked', () => {
  const code = `function connect() {\n  const password = '${ONE}';\n  return open({ apiKey: '${TWO}${ONE}' });\n}\n`;
  for (const [what, edit] of Object.entries({
    'lines are added': (text) => `// Connects.\n${text.replace('  return', '  log();\n  return')}`,
    'it is indented again': (text) => text.replaceAll('  ', '\t'),
    'its quotes change': (text) => text.replaceAll("'", '"'),
    'it is renamed': (text) => text.replace('const password', 'const login'),
    'it is moved': (text) => text.replace(/(.*\n) {2}const password(.*\n)/, 'const PASSWORD$2$1'),
    'another is deleted': (text) => text.replace(/ {2}const.*\n/, ''),
  })) {
    it(`keeps a value when ${what}`, () => assertSurvives(code, edit));
  }

  it('keeps each value in its own block, however the blocks are reordered or deleted', async () => {
    const layouts = [
      (name, value) => `${name}:\n  port: 5432\n  password: ${value}\n`,
      (name, value) => `[${name}]\nport = 5432\npassword = ${value}\n`,
      (name, value) => `  {\n    "password": "${value}",\n    "user": "${name}"\n  },\n`,
      (name, value) => `add({ user: '${name}', password: '${value}' });\n`,
    ];
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...layouts), fc.shuffledSubarray([0, 1, 2]), async (layout, order) => {
        const blocks = ['dev', 'test', 'prod'].map((name, at) => layout(name, VALUES[at]));
        const wanted = order.map((at) => blocks[at]).join('');
        const restored = await restoreSecrets(blocks.join(''), await masked(wanted), 'config');
        assert.deepEqual(restored, { text: wanted, unresolved: [] });
      }),
      { seed: 1, numRuns: 100 },
    );
  });

  it('gives a private key its lines back, with or without the blank ones after its mask', async () => {
    const pem = generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey.export({
      type: 'pkcs8',
      format: 'pem',
    });
    const original = `a\n${String(pem)}b\n`;
    await assertSurvives(original, (text) => `first\n${text}`);
    assert.equal((await restoreSecrets(original, 'a\n[masked]\nb\n', 'key')).text, original);
  });

  it("keeps the mask's own text where the file had it", () =>
    assertSurvives(`const label = '[masked]';\n${code}`, (text) => `${text}more();\n`));

  it('lists the lines whose value it cannot know', async () => {
    const two = `password = "${ONE}"\npassword = "${TWO}"\n`;
    assert.deepEqual((await restoreSecrets(two, 'x = 1\npassword = "[masked]"\n', 'a')).unresolved, [2]);
    assert.deepEqual((await restoreSecrets('', 'token = "[masked]"', 'a')).unresolved, [1]);
    assert.deepEqual(
      (await restoreSecrets(code, `${await masked(code)}salt = "[masked]"`, 'a')).unresolved,
      [5],
    );
  });
});
