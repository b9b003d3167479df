import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import manifest from '../../../package.json';
import strings from '../../../package.nls.json';
import { DEFAULT_SETTINGS } from '../../../src/core/types/settings';
import { parseSettings } from '../../../src/editor/common/setting-rules';
import { TOOLTIP_COMMANDS } from '../../../src/editor/common/meter-view';

const root = path.join(__dirname, '../../..');
const { contributes } = manifest;
const declared = Object.fromEntries(
  contributes.configuration
    .flatMap((group) => Object.entries(group.properties))
    .map(([name, schema]) => [name.replace('leeway.', ''), schema]),
);

describe('the manifest', () => {
  it('has the defaults of the core', () => {
    const { settings, problems } = parseSettings((name) => declared[name].default);
    assert.deepEqual(problems, []);
    assert.deepEqual(settings, DEFAULT_SETTINGS);
  });

  it('declares exactly the settings that are read', () => {
    const read = ['notifications.critical'];
    parseSettings((name) => void read.push(name));
    assert.deepEqual(read.sort(), Object.keys(declared).sort());
  });

  it('lets no workspace set any setting, and documents each', () => {
    const page = readFileSync(path.join(root, 'docs/settings.md'), 'utf8');
    for (const [name, schema] of Object.entries(declared)) {
      assert.equal(schema.scope, 'application', name);
      assert.ok(schema.markdownDescription, name);
      assert.ok(page.includes(`\`${name}\``), name);
    }
  });

  it('accepts in the Settings editor just what is accepted at run time', () => {
    const numbers = [-1, 0, 0.005, 0.01, 0.9, 0.95, 1, 1.5, 10, 11, 100, 101, 999, 1000, 1e7];
    const words = [
      'auto',
      'free',
      'high',
      'vertex',
      'summary',
      'a b',
      'a/b',
      'Up',
      'https://a.test',
      'ftp://a.test',
    ];
    const price = { input: 1, cached: 0, output: 2 };
    const others = [
      true,
      [],
      ['a'],
      ['a b'],
      {},
      { a: price },
      { a: { input: 1 } },
      { a: { ...price, other: 1 } },
    ];
    for (const [name, schema] of Object.entries(declared)) {
      if (name === 'notifications.critical') continue;
      const inEditor = z.fromJSONSchema(schema);
      for (const value of [...numbers, ...words, ...others]) {
        const { problems } = parseSettings((read) => (read === name ? value : undefined));
        const accepted = problems.every((problem) => problem.setting !== name);
        assert.equal(accepted, inEditor.safeParse(value).success, `${name}: ${JSON.stringify(value)}`);
      }
    }
  });

  it('uses every localised string, and no missing one', () => {
    const used = [...JSON.stringify(manifest).matchAll(/"%([^%"]+)%"/g)].map((match) => match[1]);
    assert.deepEqual([...new Set(used)].sort(), Object.keys(strings).sort());
  });

  it('refers only to commands that it declares and files that exist', () => {
    const commands = contributes.commands.map(({ command }) => command);
    const text = JSON.stringify([contributes, strings]);
    const named = [...text.matchAll(/[cC]ommand(?:":"|:)(leeway\.\w+)/g)].map((match) => match[1]);
    for (const command of [...named, ...TOOLTIP_COMMANDS]) assert.ok(commands.includes(command), command);
    const files = JSON.stringify(manifest).match(/media\/[\w./-]+/g);
    for (const file of files) assert.ok(existsSync(path.join(root, file)), file);
  });
});
