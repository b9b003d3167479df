import { sharedDailyCap, type ChatSession, type Leeway } from '../core';
import { DEFAULT_SETTINGS, type Host, type Logger, type Settings } from '../core/common';
import { connectionFromEnvironment } from '../gemini/connection';
import { fetchThroughProxy } from '../gemini/network';
import { withoutOuterProxy } from '../proxy/environment';
import { createLeeway, sharedHome } from '../runtime';
import { openStorage } from '../storage';
import { confirm } from './confirm';
import { describeNotice } from './notices';
import type { SpendingOptions } from './spending-options';
import { tell } from './terminal';

/** A chat's name means the same in every working folder. */
const WORKSPACE = 'cli';

/** With no --daily-cap, the cap is the one that is set in the editor. */
export async function spendingSettings({
  tier,
  confirmAbove,
  dailyCap,
}: SpendingOptions): Promise<Pick<Settings, 'tier' | 'confirmAboveUsd' | 'dailyCapUsd'>> {
  return {
    tier,
    confirmAboveUsd: confirmAbove ?? DEFAULT_SETTINGS.confirmAboveUsd,
    dailyCapUsd: dailyCap ?? (await sharedDailyCap(openStorage(sharedHome(), WORKSPACE).sharedMemory)),
  };
}

export function openLeeway(settings: Settings, { savesChats }: { savesChats: boolean }): Leeway {
  const { leeway } = createLeeway({
    distDir: __dirname,
    home: sharedHome(),
    origin: { source: 'cli', project: process.cwd() },
    workspace: WORKSPACE,
    savesChats,
    settings: () => settings,
    connect: async () => connectionFromEnvironment(withoutOuterProxy(process.env)),
    fetch: fetchThroughProxy(process.env),
    log: storageWarnings(),
  });
  return leeway;
}

/**
 * All else that the user needs to know reaches them as a notice. A cost that cannot be settled, or a limit that
 * cannot be stored, does not stop an answer, but the next run goes without it.
 */
function storageWarnings(): Logger {
  const told = new Set<string>();
  return {
    info: () => undefined,
    warn(message) {
      if (!/^Could not (?:record|read|store) /.test(message) || told.has(message)) return;
      told.add(message);
      tell(`warning: ${message}`);
    },
  };
}

/** A working folder is not a trusted workspace, so its GEMINI.md gives no instructions. */
export function hostFor({ yes = false }: { yes?: boolean }): Host {
  return {
    confirm: (question, signal) => confirm(question, yes, signal),
    readOptions: () => ({}),
    instructions: async () => undefined,
    background: false,
  };
}

/** Damage to a chat's log shows as notices that are not in it. A send reports them itself. */
export function tellDamage(session: ChatSession): void {
  const stored = new Set(session.entries().map(({ id }) => id));
  for (const item of session.items()) {
    if (item.kind === 'notice' && !stored.has(item.id)) tell(describeNotice(item.notice, true));
  }
}
