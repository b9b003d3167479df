import { DEFAULT_SETTINGS } from '../core/common';
import { GeminiProxy } from '../proxy';
import { withoutOuterProxy, type Environment } from '../proxy/environment';
import { sharedHome } from '../runtime';
import { openLeeway, spendingSettings } from './open';
import { describeRun } from './proxy-summary';
import type { SpendingOptions } from './spending-options';

export interface ProxyFlags extends SpendingOptions {
  maxContext?: number;
  port?: number;
}

/** Starts the proxy of `run` and `serve`, and gives the variables that it took its upstream from. */
export async function openProxy(
  flags: ProxyFlags,
): Promise<{ proxy: GeminiProxy; env: Environment; summary: () => Promise<string> }> {
  const startedAt = Date.now();
  const settings = {
    ...DEFAULT_SETTINGS,
    ...(await spendingSettings(flags)),
    maxContextTokens: flags.maxContext,
  };
  const leeway = openLeeway(settings, { savesChats: false });
  const env = withoutOuterProxy(process.env);
  const proxy = await GeminiProxy.start({
    leeway,
    env,
    home: sharedHome(),
    project: process.cwd(),
    port: flags.port,
  });
  // The vocabulary loads while the client starts. If that fails, the first request says why.
  leeway.worker.count(['']).catch(() => undefined);
  return {
    proxy,
    env,
    summary: async () => describeRun(proxy.agents(), await leeway.ledger.read(startedAt).catch(() => [])),
  };
}
