// A thread that only counts. It is a bundle of its own, since loading the worker's takes as long as starting a thread.
import { parentPort, workerData } from 'node:worker_threads';
import { loadTokenizer } from '../tokenizer';

const { count } = loadTokenizer(workerData as string);
parentPort!.on('message', (texts: string[]) => parentPort!.postMessage(texts.map((text) => count(text))));
