import type { Usage, Used } from '../types';

export const NOTHING_USED: Used = { requests: 0, input: 0, output: 0 };

export function withRequest({ requests, input, output }: Used, usage: Usage | undefined): Used {
  return {
    requests: requests + 1,
    input: input + (usage?.input ?? 0),
    output: output + (usage?.output ?? 0) + (usage?.thinking ?? 0),
  };
}
