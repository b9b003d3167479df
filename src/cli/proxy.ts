import { DEFAULT_SETTINGS, formatCount, formatUsd, sum } from '../core/common';
import { GeminiProxy } from '../proxy';
import { withoutOuterProxy, type Environment } from '../proxy/environment';
import { sharedHome } from '../runtime';
import { openLeeway, spendingSettings } from './open';
import type { SpendingOptions } from './spending-options';

export interface ProxyFlags extends SpendingOptions {
  maxContext?: number;
  port?: number;
}

/** Starts the proxy of `run` and `serve`, and gives the variables that it took its upstream from. */
export async function openProxy(flags: ProxyFlags): Promise<{ proxy: GeminiProxy; env: Environment }> {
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
  return { proxy, env };
}

export function describeSavings(proxy: GeminiProxy): string {
  const agents = proxy.agents();
  const total = (key: keyof (typeof agents)[number]['totals']) => sum(agents, ({ totals }) => totals[key]);
  const [requests, recovered] = [total('requests'), total('recovered')];
  if (requests === 0) return 'Leeway saved nothing: no request to generate was answered.';
  const cost = `Estimated cost: ${formatUsd(total('costUsd'))}.`;
  if (total('shrunk') === 0)
    return `Leeway saved nothing: every request fitted (${formatCount(requests)}). ${cost}`;
  const saved = `Leeway made ${formatCount(total('shrunk'))} of ${formatCount(requests)} requests smaller, and saved ${formatCount(total('leftOutTokens'))} tokens.`;
  const recoveries = `It recovered from ${formatCount(recovered)} ${recovered === 1 ? 'rejection' : 'rejections'}. `;
  return `${saved} ${recovered > 0 ? recoveries : ''}${cost}`;
}
