import { once } from 'node:events';
import { constants } from 'node:os';
import spawn from 'cross-spawn';
import { LeewayError, messageOf } from '../core/common';
import { variablesForChild } from '../proxy/environment';
import { openProxy, type ProxyFlags } from './proxy';
import { tell } from './terminal';

/** A terminal sends these to the command as well, and an agent takes a second Ctrl-C for "quit". */
const FROM_KEYBOARD: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];
const FORWARDED: NodeJS.Signals[] = [...FROM_KEYBOARD, 'SIGTERM', 'SIGHUP', 'SIGUSR2'];

/** As a shell reports them. */
const NOT_RUNNABLE = 126;
const NOT_FOUND = 127;
const KILLED_BY_SIGNAL = 128;

const NEVER_CAME =
  'No request came through Leeway, so nothing was protected. A client must take its address from ' +
  'GOOGLE_GEMINI_BASE_URL or GOOGLE_VERTEX_BASE_URL. Gemini CLI does so with an API key or Vertex AI chosen ' +
  'in /auth, but not with its Google login.';

/** Runs a command with its Gemini clients pointed at a proxy, and gives the command's exit code. */
export async function run([command = '', ...args]: string[], flags: ProxyFlags): Promise<number> {
  if (command.trim() === '') throw new LeewayError('The command is empty.');
  const { proxy, env, summary } = await openProxy(flags);
  const child = spawn(command, args, {
    stdio: 'inherit',
    env: { ...env, ...variablesForChild(proxy.url, env) },
  });
  const hasTerminal = process.stdin.isTTY || process.stderr.isTTY;
  for (const signal of FORWARDED)
    process.on(signal, () => (hasTerminal && FROM_KEYBOARD.includes(signal)) || child.kill(signal));

  try {
    const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
    await proxy.close();
    tell(proxy.requestCount === 0 ? NEVER_CAME : await summary());
    return code ?? KILLED_BY_SIGNAL + constants.signals[signal];
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    tell(`error: ${command} ${isMissing ? 'was not found.' : `could not be run (${messageOf(error)}).`}`);
    return isMissing ? NOT_FOUND : NOT_RUNNABLE;
  }
}
