import {
  addRequest,
  counted,
  describeCost,
  formatCount,
  noTotals,
  sum,
  type AgentStatus,
  type LedgerRecord,
} from '../core/common';

/** The closing line of `run` and `serve`. */
export function describeRun(agents: AgentStatus[], records: LedgerRecord[]): string {
  const total = (key: keyof AgentStatus['totals']) => sum(agents, ({ totals }) => totals[key]);
  const [recovered, failed] = [total('recovered'), total('failed')];
  return [
    describeFitting(total('requests'), total('shrunk'), total('leftOutTokens')),
    recovered > 0 && `It recovered from ${counted(recovered, 'rejection')} for size.`,
    failed > 0 && `${counted(failed, 'request')} ended in an error.`,
    describeBookedCost(agents, records),
  ]
    .filter(Boolean)
    .join(' ');
}

function describeFitting(answered: number, shrunk: number, savedTokens: number): string {
  if (answered === 0) return 'No request to generate was answered.';
  if (shrunk === 0)
    return `Leeway changed nothing: every answered request fitted (${formatCount(answered)}).`;
  return `Leeway made ${formatCount(shrunk)} of ${formatCount(answered)} answered requests smaller, and saved about ${formatCount(savedTokens)} tokens.`;
}

/** It is the ledger's, so that it agrees with `leeway usage`. */
function describeBookedCost(agents: AgentStatus[], records: LedgerRecord[]): string | undefined {
  const booked = noTotals();
  for (const record of records)
    if (record.kind === 'request' && agents.some(({ id }) => id === record.chat)) addRequest(booked, record);
  if (booked.input === 0) return undefined;
  const { usd, free, unknown, listUsd } = booked.cost;
  return `Estimated cost: ${describeCost({ usd, free, unknown, listUsd: 0 })}${listUsd > 0 ? ', if billed' : ''}.`;
}
