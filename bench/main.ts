import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { messageOf } from '../src/core/util/errors';
import type { Benchmark, BenchOptions, Row } from './support/benchmark';
import { markdownTable } from './support/table';

const ALL = readdirSync(__dirname)
  .filter((file) => file.endsWith('.ts') && file !== basename(__filename))
  .map((file) => basename(file, '.ts'));

/** npm runs a script in the project's root, so a relative path is taken from where the user typed it. */
function existingPath(typed: string): string {
  const path = resolve(process.env.INIT_CWD ?? '.', typed);
  if (!existsSync(path)) throw new InvalidArgumentError(`${path} does not exist.`);
  return path;
}

function tableOf(rows: Row[]): string {
  const headings = ['What', 'Leeway', 'Peers', 'Target', 'Met'];
  const verdict = (met?: boolean) => (met === undefined ? '' : met ? 'yes' : 'NO');
  const body = rows.map(({ what, leeway, peers = '', target = '', met }) => [
    what,
    leeway,
    peers,
    target,
    verdict(met),
  ]);
  return markdownTable(headings, body);
}

async function runAll(names: string[], options: BenchOptions): Promise<void> {
  console.error('Building');
  execFileSync(process.execPath, ['esbuild.mjs'], { cwd: join(__dirname, '..'), stdio: ['ignore', 2, 2] });

  const rows: Row[] = [];
  const remarks = [`Node ${process.version} on ${availableParallelism()} cores of ${cpus()[0]?.model}.`];
  for (const name of names.length > 0 ? names : ALL) {
    console.error(`Running ${name}`);
    try {
      const found = await (require(`./${name}.ts`) as Benchmark).run(options);
      if (found.length === 0)
        remarks.push(`Passed over for want of data: ${name}. See --help for its options.`);
      rows.push(...found);
    } catch (error) {
      remarks.push(`Failed: ${name}. ${messageOf(error)}`);
      process.exitCode = 1;
    }
  }
  if (rows.length > 0) console.log(`${tableOf(rows)}\n`);
  console.log(remarks.join('\n'));
}

void new Command('npm run bench --')
  .description('Measures Leeway beside its peers, and prints one table.')
  .addArgument(new Argument('[names...]', 'the benchmarks to run, or else all').choices(ALL))
  .option(
    '--folder <dir>',
    'a repository: a large one for packing, and for grepping, which needs ripgrep; a small one for interfaces',
    existingPath,
  )
  .option('--large-folder <dir>', 'a large git clone, for interfaces', existingPath)
  .option('--ccusage <program>', "ccusage's native program, for usage", existingPath)
  .option('--loghub <dir>', "a folder of Loghub's systems, for logs", existingPath)
  .option('--notebook <file>', 'a Jupyter notebook with plots, for notebooks', existingPath)
  .option('--baseline <cli.js>', 'another build of the command, to compare large-files with', existingPath)
  .option('--recordings <file>', 'exchanges with Gemini as JSON Lines, for replay', existingPath)
  .option('--locomo <file>', 'LoCoMo dialogues as JSON, for recall', existingPath)
  .option('--swe-bench <file>', 'SWE-bench tasks as JSON Lines, for localisation', existingPath)
  .option(
    '--focus-tasks <file>',
    'questions and the lines that they need, as JSON Lines, for focus',
    existingPath,
  )
  .option('--repomix <script>', "repomix's command, for packing", existingPath)
  .option(
    '--repositories <dir>',
    "a folder of the tasks' git repositories, for localisation and focus",
    existingPath,
  )
  .option(
    '--history <clone>',
    'a git repository whose commits are made as edits, for editing; repeatable',
    (typed, all?: string[]) => [...(all ?? []), existingPath(typed)],
  )
  .option('--gemini-cli <file>', "Gemini CLI's script, bundle/gemini.js, for gemini-cli", existingPath)
  .action(runAll)
  .parseAsync();
