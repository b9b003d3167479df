import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { createBirpc, type BirpcReturn } from 'birpc';
import { LeewayError, messageOf, untilAborted } from '../core/util';
import type { ClientCalls, Method, WorkerCalls, WorkerData } from './protocol';

/**
 * Room for several copies of the largest file. From 2,048 on, V8 lets the heap grow fourfold between collections,
 * and a large folder's garbage would then take more memory than its index.
 */
const HEAP_MB = 2000;

interface Piece {
  field: string | undefined;
  items: unknown[];
}

export class ThreadDied extends Error {}

/** One life of the worker thread. It keeps the process alive only while a call waits for it. */
export class Thread {
  private readonly worker: Worker;
  private readonly rpc: BirpcReturn<WorkerCalls, ClientCalls>;
  private calls = 0;
  /** The calls in flight, each with the pieces of its result that have come ahead. */
  private readonly waiting = new Map<number, Piece[]>();
  private death: ThreadDied | undefined;

  constructor(workerData: WorkerData) {
    const worker = new Worker(join(workerData.distDir, 'worker.js'), {
      workerData,
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
      // The parent's flags, such as a loader or a debugger's port, are not meant for this thread.
      execArgv: [],
    });
    this.worker = worker;
    this.rpc = createBirpc<WorkerCalls, ClientCalls>(
      { items: (call, field, items) => void this.waiting.get(call)?.push({ field, items }) },
      {
        post: (message) => worker.postMessage(message),
        on: (listener) => void worker.on('message', listener),
        eventNames: ['abort'],
        timeout: -1,
      },
    );
    worker.on('error', (error) => this.die(messageOf(error)));
    worker.on('exit', (code) => this.die(`exit code ${code}`));
  }

  get isAlive(): boolean {
    return !this.death;
  }

  async call(method: Method, args: unknown[], signal?: AbortSignal): Promise<unknown> {
    signal?.throwIfAborted();
    if (this.death) throw this.death;
    const call = ++this.calls;
    const pieces: Piece[] = [];
    this.waiting.set(call, pieces);
    this.worker.ref();
    try {
      const outcome = await untilAborted(this.rpc.run(call, method, args), signal);
      if (outcome.kind === 'refused') throw new LeewayError(outcome.wording);
      return assemble(outcome.value, pieces);
    } finally {
      if (signal?.aborted && this.isAlive) void this.rpc.abort(call);
      this.waiting.delete(call);
      if (this.waiting.size === 0) this.worker.unref();
    }
  }

  stop(): void {
    this.die('stopped');
    void this.worker.terminate();
  }

  private die(cause: string): void {
    this.death ??= new ThreadDied(cause);
    this.rpc.$close(this.death);
  }
}

function assemble(value: unknown, pieces: Piece[]): unknown {
  for (const { field, items } of pieces) {
    const list = (field ? (value as Record<string, unknown>)[field] : value) as unknown[];
    list.push(...items);
  }
  return value;
}
