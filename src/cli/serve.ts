import { once } from 'node:events';
import { variablesFor } from '../proxy/environment';
import { openProxy, type ProxyFlags } from './proxy';
import { print, tell } from './terminal';

/** Runs the proxy until a signal ends it. */
export async function serve(flags: ProxyFlags): Promise<void> {
  const { proxy, env, summary } = await openProxy(flags);
  const stopped = Promise.race(['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => once(process, signal)));
  const lines = Object.entries(variablesFor(proxy.url, env)).map(([name, value]) => assignment(name, value));
  tell('Leeway is listening. Set these where the client runs, and press Ctrl-C here to stop.');
  print(`${lines.join('\n')}\n`);
  await stopped;
  await proxy.close();
  tell(proxy.requestCount === 0 ? 'No request came through Leeway.' : await summary());
}

/** For PowerShell on Windows, and for a POSIX shell elsewhere. */
function assignment(name: string, value: string): string {
  if (process.platform === 'win32') return `$env:${name} = '${value.replaceAll("'", "''")}'`;
  return `export ${name}=${/^[\w:/.,-]+$/.test(value) ? value : `'${value.replaceAll("'", "'\\''")}'`}`;
}
