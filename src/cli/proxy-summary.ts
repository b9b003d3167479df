import {
  addRequest,
  describeCost,
  formatCount,
  noTotals,
  sum,
  type AgentStatus,
  type LedgerRecord,
} from '../core/common';

/** The closing line of `run` and `serve`. The cost is the ledger's, so that it agrees with `leeway usage`. */
export function describeRun(agents: AgentStatus[], records: LedgerRecord[]): string {
  const total = (key: keyof AgentStatus['totals']) => sum(agents, ({ totals }) => totals[key]);
  const [answered, shrunk, recovered, failed] = [
    total('requests'),
    total('shrunk'),
    total('recovered'),
    total('failed'),
  ];
  const ids = new Set<string | undefined>(agents.map(({ id }) => id));
  const booked = noTotals();
  for (const record of records)
    if (record.kind === 'request' && ids.has(record.chat)) addRequest(booked, record);
  const { cost } = booked;
  return [
    answered === 0
      ? 'No request to generate was answered.'
      : shrunk === 0
        ? `Leeway changed nothing: every answered request fitted (${formatCount(answered)}).`
        : `Leeway made ${formatCount(shrunk)} of ${formatCount(answered)} answered requests smaller, and saved about ${formatCount(total('leftOutTokens'))} tokens.`,
    recovered > 0 &&
      `It recovered from ${formatCount(recovered)} ${recovered === 1 ? 'rejection' : 'rejections'} for size.`,
    failed > 0 && `${formatCount(failed)} ${failed === 1 ? 'request' : 'requests'} ended in an error.`,
    booked.input > 0 &&
      `Estimated cost: ${describeCost({ ...cost, listUsd: 0 })}${cost.listUsd > 0 ? ', if billed' : ''}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
