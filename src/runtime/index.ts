import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Leeway } from '../core/leeway';
import type { ChatStore, Clock, Logger, ModelPort } from '../core/ports';
import type { Settings } from '../core/types';
import type * as Gemini from '../gemini';
import { accountOf, type Connection } from '../gemini/connection';
import { openStorage, type StorageOptions } from '../storage';
import { startWorker } from '../worker/client';

export { sharedHome } from '../storage/shared-home';

export interface RuntimeOptions extends StorageOptions {
  /** The folder of the built files. */
  distDir: string;
  /** Where chats and learned limits are stored. */
  home: string;
  workspace: string;
  /** Unless this is false, chats are stored as they happen. Usage always is. */
  savesChats?: boolean;
  settings: () => Settings;
  connect: () => Promise<Connection | undefined>;
  /** Left unset, requests use the global `fetch`. */
  fetch?: typeof fetch;
  log: Logger;
}

const SYSTEM_CLOCK: Clock = {
  now: () => Date.now(),
  sleep: (ms, signal) => setTimeout(ms, undefined, { signal }),
  random: () => Math.random(),
};

/** The SDK is large, so it is a bundle of its own that is loaded when a request first needs it. */
function lazyGemini({ distDir, connect, fetch }: RuntimeOptions): ModelPort {
  const path = join(distDir, 'gemini.js');
  let loaded: ModelPort | undefined;
  const port = () =>
    (loaded ??= (createRequire(path)(path) as typeof Gemini).createGemini(connect, { fetch }));
  return {
    account: async () => {
      const connection = await connect();
      return connection && accountOf(connection);
    },
    listModels: (signal) => port().listModels(signal),
    refusal: () => port().refusal(),
    countTokens: (model, parts, signal) => port().countTokens(model, parts, signal),
    generate: (request, onPart, signal) => port().generate(request, onPart, signal),
    bodyOf: (request) => port().bodyOf(request),
  };
}

/** Writing nothing, unlike deleting afterwards, leaves nothing behind when the process is killed. */
function withoutWrites(chats: ChatStore): ChatStore {
  const nothing = async () => undefined;
  return {
    list: (query) => chats.list(query),
    exists: (id) => chats.exists(id),
    delete: nothing,
    open(id) {
      const log = chats.open(id);
      return { read: (onEntry) => log.read(onEntry), append: nothing, lock: async () => nothing };
    },
  };
}

/** Joins the core to Gemini, the worker and the disk, in the same way for the editor and the CLI. */
export function createLeeway(options: RuntimeOptions): { leeway: Leeway; dispose: () => Promise<void> } {
  const { distDir, home, workspace, settings, log } = options;
  const storage = openStorage(home, workspace, options);
  const worker = startWorker(distDir, home);
  const ports = {
    ...storage,
    chats: options.savesChats === false ? withoutWrites(storage.chats) : storage.chats,
    model: lazyGemini(options),
    worker,
    clock: SYSTEM_CLOCK,
    log,
    settings,
  };
  return { leeway: new Leeway(ports), dispose: () => Promise.resolve(worker.dispose()) };
}
