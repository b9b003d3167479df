import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { buildSync } from 'esbuild';
import { LeewayError } from '../../../src/core/util/errors';
import { openStorage } from '../../../src/storage';
import { WORKSPACE } from './entries';

/** Gives each test of the suite an empty home, and ends the writer processes that it started. */
export function useHome() {
  let folder: string;
  let home: string;
  let script: string;
  const writers: { kill(): Promise<unknown> }[] = [];

  before(() => {
    folder = mkdtempSync(join(tmpdir(), 'leeway-storage-'));
    script = join(folder, 'writer.js');
    buildSync({
      entryPoints: [join(__dirname, 'writer.ts')],
      outfile: script,
      bundle: true,
      platform: 'node',
    });
  });
  beforeEach(() => {
    home = mkdtempSync(join(tmpdir(), 'leeway-home-'));
  });
  afterEach(async () => {
    await Promise.all(writers.splice(0).map((writer) => writer.kill()));
    rmSync(home, { recursive: true });
  });
  after(() => rmSync(folder, { recursive: true }));

  const paths = () =>
    readdirSync(home, { recursive: true, encoding: 'utf8' }).map((name) => join(home, name));

  return {
    path: () => home,
    /** Each call stands for another process: they share nothing but the disk. */
    open: (workspace = WORKSPACE) => openStorage(home, workspace),
    paths,
    files: () => paths().filter((path) => statSync(path).isFile()),
    find: (name: string) => paths().find((path) => path.endsWith(name))!,

    /** Runs a job of writer.ts in a process of its own, with a limit on the size of its files if given. */
    startWriter(job: string, name = '', fileBlocks?: number) {
      const command = [process.execPath, script, home, job, name];
      if (fileBlocks) command.unshift('sh', '-c', `ulimit -f ${fileBlocks}; exec "$0" "$@"`);
      const child = spawn(command[0], command.slice(1), { stdio: ['ignore', 'pipe', 'inherit'] });
      const said: string[] = [];
      const output = createInterface(child.stdout).on('line', (line) => said.push(line));
      const ended = once(child, 'close').then(() => said);
      const kill = () => {
        child.kill('SIGKILL');
        return ended;
      };
      writers.push({ kill });
      return { started: once(output, 'line'), ended, kill };
    },
  };
}

export function refusal(words: RegExp) {
  return (error: unknown) => error instanceof LeewayError && words.test(error.message);
}
