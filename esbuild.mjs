// Usage: node esbuild.mjs [--debug] [TARGET...]. With no target, it builds all of dist/.
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { thirdPartyNotices } from './scripts/notices.mjs';
import { installDependencies, root, unlinkTemporaryClone } from './scripts/setup.mjs';

unlinkTemporaryClone();
installDependencies();
const { build, transform } = await import('esbuild');
const { joinStartUpPieces } = await import('./scripts/join-pieces.mjs');

const dist = path.join(root, 'dist');
const { values, positionals } = parseArgs({
  options: { debug: { type: 'boolean', default: false } },
  allowPositionals: true,
});

/** Large packages that few runs need. Each is a bundle of its own, so that start-up does not parse it. */
const ON_DEMAND = {
  'iconv-lite': 'encodings.js',
  unpdf: 'pdf.js',
  re2js: 're2.js',
  undici: 'proxy-agent.js',
  papaparse: 'csv.js',
  yauzl: 'zip.js',
  htmlparser2: 'xml.js',
  numfmt: 'number-formats.js',
  '@streamparser/json': 'json.js',
};

const loadOnDemand = {
  name: 'load-on-demand',
  setup(builder) {
    builder.onResolve({ filter: new RegExp(`^(${Object.keys(ON_DEMAND).join('|')})$`) }, (wanted) =>
      // A reader is itself loaded on first use, and its imports with it.
      wanted.kind === 'dynamic-import' || wanted.importer.includes(path.join('src', 'readers'))
        ? { path: `./${ON_DEMAND[wanted.path]}`, external: true }
        : undefined,
    );
  },
};

const forNode = {
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  external: ['vscode'],
  plugins: [loadOnDemand],
  supported: { 'dynamic-import': false },
  // The extension host logs an error when anything reads its `navigator`, as the SDK does.
  define: { navigator: 'undefined' },
};

const forWebview = {
  platform: 'browser',
  format: 'iife',
  target: 'es2023',
  loader: { '.ttf': 'file', '.woff2': 'file' },
  assetNames: '[name]',
};

/** Each target resolves to the source files that went into it. */
const targets = {
  extension: () => bundleInPieces('src/extension.ts', 'extension'),
  cli: () => bundleInPieces('src/cli/main.ts', 'cli'),
  async worker() {
    const entries = Object.entries({
      'src/worker/main.ts': 'worker.js',
      'src/worker/counting-thread.ts': 'counter.js',
      'src/gemini-cli/worker.ts': 'gemini-cli-usage.js',
      'src/import/worker.ts': 'import.js',
      ...ON_DEMAND,
    });
    return (await Promise.all(entries.map(([entry, output]) => bundle(entry, output, forNode)))).flat();
  },
  gemini: () => bundle('src/gemini/index.ts', 'gemini.js', forNode),
  chat: () => bundle('webview-ui/chat/main.tsx', 'webview/chat.js', forWebview),
  dashboard: () => bundle('webview-ui/dashboard/main.tsx', 'webview/dashboard.js', forWebview),
  async vocabulary() {
    const { packVocabulary } = await import('./scripts/pack-vocabulary.mjs');
    await packVocabulary(path.join(dist, 'vocabulary.bin'));
    return [];
  },
};

async function bundle(entry, output, options) {
  const { files, inputs } = await compile(entry, { ...options, outfile: path.join(dist, output) });
  await Promise.all(files.map((file) => replace(file.path, file.text.startsWith('#!'), file.contents)));
  return inputs;
}

/**
 * Each `import()` becomes a file of its own, so that start-up parses only what it runs. esbuild splits
 * only ES modules, and the extension host loads CommonJS, so each file is converted afterwards. A CommonJS
 * package that is loaded with `import()` then has only its `default` export.
 */
async function bundleInPieces(entry, name) {
  const { files, inputs, outputs } = await compile(entry, {
    ...forNode,
    format: 'esm',
    supported: {},
    splitting: true,
    outdir: dist,
    entryNames: name,
    chunkNames: `${name}-[hash]`,
    sourcemap: values.debug && 'inline',
  });
  const { format, platform, target, supported } = forNode;
  const options = { format, platform, target, supported, minify: !values.debug };
  const pieces = new Map(files.map((file) => [path.basename(file.path), file.text]));
  // Joining would lose the source maps.
  const joined = values.debug ? pieces : await joinStartUpPieces(`${name}.js`, pieces, outputs);
  for (const [piece, text] of joined) {
    // As a namespace, each import of the editor's API would copy all of its hundreds of members.
    const direct = text.replace(/import ?\* ?as ([\w$]+) from ?"vscode"/g, 'const $1=require("vscode")');
    const { code } = await transform(direct, { ...options, sourcemap: values.debug && 'inline' });
    await replace(path.join(dist, piece), code.startsWith('#!'), code);
  }
  for (const old of await readdir(dist)) {
    if (new RegExp(`^${name}-\\w+\\.js$`).test(old) && !pieces.has(old))
      await rm(path.join(dist, old), { force: true });
  }
  return inputs;
}

async function compile(entry, options) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    minify: !values.debug,
    sourcemap: values.debug,
    legalComments: 'none',
    metafile: true,
    write: false,
    logLevel: 'warning',
    ...options,
  });
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  return { files: outputFiles, inputs, outputs: metafile.outputs };
}

/** Renames into place, so that a running test or editor never reads half a bundle. */
async function replace(file, executable, contents) {
  const temporary = `${file}.${crypto.randomUUID()}.tmp`;
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(temporary, contents, { mode: executable ? 0o755 : 0o644 });
  await rename(temporary, file);
}

const unknown = positionals.filter((name) => !Object.hasOwn(targets, name));
if (unknown.length > 0) {
  console.error(`Unknown target: ${unknown.join(', ')}. The targets are ${Object.keys(targets).join(', ')}.`);
  process.exit(2);
}

await mkdir(dist, { recursive: true });
const names = positionals.length > 0 ? positionals : Object.keys(targets);
const results = await Promise.allSettled(names.map((name) => targets[name]()));
for (const [index, result] of results.entries()) {
  if (result.status === 'fulfilled') continue;
  // esbuild has printed its own errors already.
  console.error(`Could not build ${names[index]}.`, result.reason.errors ? '' : result.reason);
  process.exitCode = 1;
}

if (positionals.length === 0 && !process.exitCode) {
  const inputs = results.flatMap((result) => result.value);
  await replace(path.join(dist, 'THIRD_PARTY_NOTICES.txt'), false, await thirdPartyNotices(root, inputs));
}
