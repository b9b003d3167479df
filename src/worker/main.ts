import { parentPort, workerData } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import { LeewayError } from '../core/util';
import { analyse, type AnalysisJob } from '../files/analysis';
import { createPause } from '../files/pause';
import { loadTranslations } from '../translations';
import { createWorkerPort } from './worker-port';
import type { ClientCalls, WorkerCalls, WorkerData } from './protocol';
import { createServices } from './services';

const ITEMS_AT_ONCE = 2000;

const port = parentPort;
if (!port) throw new Error('This file runs only as a worker thread.');

loadTranslations();
const { distDir, home } = workerData as WorkerData;
const services = createServices(distDir, home);
const methods = {
  ...createWorkerPort(services),
  async analyse(jobs: AnalysisJob[]) {
    const pause = createPause();
    const results = [];
    for (const job of jobs) results.push(await analyse(job, services.count, pause));
    return results;
  },
};
const running = new Map<number, AbortController>();

const calls: WorkerCalls = {
  async run(call, method, args) {
    const controller = new AbortController();
    running.set(call, controller);
    try {
      const value: unknown = await Reflect.apply(methods[method], methods, [...args, controller.signal]);
      return { kind: 'done', value: await sendListsAhead(call, value) };
    } catch (error) {
      if (error instanceof LeewayError) return { kind: 'refused', wording: error.wording };
      throw error;
    } finally {
      running.delete(call);
    }
  },
  abort: (call) => running.get(call)?.abort(),
};

const client = createBirpc<ClientCalls, WorkerCalls>(calls, {
  post: (message) => port.postMessage(message),
  on: (listener) => port.on('message', listener),
  timeout: -1,
});

/** Sends a result's long lists a piece at a time, and gives what is left of it. */
async function sendListsAhead(call: number, value: unknown, field?: string): Promise<unknown> {
  if (Array.isArray(value)) {
    if (value.length <= ITEMS_AT_ONCE) return value;
    for (let at = 0; at < value.length; at += ITEMS_AT_ONCE) {
      await client.items(call, field, value.slice(at, at + ITEMS_AT_ONCE));
    }
    return [];
  }
  if (field || typeof value !== 'object' || value === null) return value;
  const rest: Record<string, unknown> = {};
  for (const [key, member] of Object.entries(value)) rest[key] = await sendListsAhead(call, member, key);
  return rest;
}
