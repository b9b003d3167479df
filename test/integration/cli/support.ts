import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { withoutGoogle } from '../../editor/support/environment';
import { startGeminiServer, type GeminiServer } from '../../gemini-server';
import { buildOnce } from '../../support/build';

const root = path.resolve(__dirname, '../../..');
export const CLI = path.join(root, 'dist/cli.js');

interface Options {
  env?: object;
  stdin?: string | Buffer;
  /** A file descriptor to use in place of a pipe. */
  stdout?: number;
}

export interface Run {
  child: ChildProcess;
  /** What has been written so far. */
  output: { stdout: string; stderr: string };
  ended: Promise<{ code: number | null; stdout: string; stderr: string }>;
}

/** Gives each test of a suite its own server, working folder and data folder. */
export function useCli() {
  const cli = {
    server: undefined as unknown as GeminiServer,
    folder: '',
    get home() {
      return path.join(cli.folder, 'home');
    },

    write(name: string, contents: string | Buffer): void {
      mkdirSync(path.dirname(path.join(cli.folder, name)), { recursive: true });
      writeFileSync(path.join(cli.folder, name), contents);
    },

    /** Every file in the data folder, with its contents. */
    stored(): Record<string, string> {
      const files = readdirSync(cli.home, { recursive: true, withFileTypes: true }).filter((file) =>
        file.isFile(),
      );
      const paths = files.map((file) => path.join(file.parentPath, file.name));
      return Object.fromEntries(
        paths.map((file) => [path.relative(cli.home, file), readFileSync(file, 'utf8')]),
      );
    },

    start(args: string[], options: Options = {}): Run {
      const run = launch(process.execPath, [CLI, ...args], options);
      run.child.stdin!.on('error', () => undefined).end(options.stdin);
      return run;
    },

    run: (args: string[], options?: Options) => cli.start(args, options).ended,

    /** Runs a shell line on a real terminal, made by `script`. `leeway` in it is the command under test. */
    onTerminal(line: string): Run {
      const command = `leeway() { exec "$NODE" "$CLI" "$@"; }; ${line}`;
      const args =
        process.platform === 'linux'
          ? ['-qec', command, '/dev/null']
          : ['-q', '/dev/null', 'sh', '-c', command];
      return launch('script', args, { env: { SHELL: '/bin/sh', NODE: process.execPath, CLI } });
    },
  };

  function launch(program: string, args: string[], { env, stdout }: Options): Run {
    const child = spawn(program, args, {
      cwd: cli.folder,
      env: {
        ...withoutGoogle(process.env),
        ...cli.server.env,
        LEEWAY_HOME: cli.home,
        GEMINI_CLI_HOME: cli.folder,
        NODE_V8_COVERAGE: '',
        ...env,
      },
      stdio: ['pipe', stdout ?? 'pipe', 'pipe'],
    });
    const output = { stdout: '', stderr: '' };
    child.stdout?.setEncoding('utf8').on('data', (text) => (output.stdout += text));
    child.stderr!.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    return { child, output, ended: once(child, 'close').then(([code]) => ({ code, ...output })) };
  }

  before(buildOnce);
  beforeEach(async () => {
    cli.folder = mkdtempSync(path.join(tmpdir(), 'leeway-cli-'));
    mkdirSync(cli.home);
    cli.server = await startGeminiServer({ reply: () => 'The answer.' });
  });
  afterEach(async () => {
    await cli.server.close();
    rmSync(cli.folder, { recursive: true });
  });
  return cli;
}

export async function until(run: Run, condition: () => unknown): Promise<void> {
  while (!condition()) {
    if (run.child.exitCode !== null)
      throw new Error(`The command ended early: ${JSON.stringify(run.output)}`);
    await sleep(20);
  }
}

/** A log of about 12 tokens a line, in which each line can be told from the others. */
export function logOf(lines: number): string {
  return Array.from({ length: lines }, (_, index) => `entry ${index} was written to the journal\n`).join('');
}
