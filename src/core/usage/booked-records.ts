import type { LedgerRecord, RecordOf, Tier } from '../types';

/** The outcome of a request that is under way, or whose process was killed. */
export const UNSETTLED = 'unsettled';

const RECORDS_BETWEEN_PAUSES = 4000;

/** The tier that a record shows its account to have been on. In format 1, `free` was only a guess. */
export function tierShownBy(record: RecordOf<'request' | 'tier'>): Tier | undefined {
  if (record.kind === 'tier') return record.tier;
  if (record.id === undefined || record.assumedPaid) return undefined;
  return record.free ? 'free' : 'paid';
}

/**
 * The ledger as users see it: each attempt once, as a request. A reservation stands for its attempt until it is
 * settled, and a cost that was assumed is decided by the next record that shows the account's tier.
 */
export async function bookedRecords(
  records: readonly LedgerRecord[],
  pause?: () => Promise<void>,
): Promise<LedgerRecord[]> {
  const booked: LedgerRecord[] = [];
  const closed = new Set<string>();
  const tiers = new Map<string, Tier>();
  for (let index = records.length - 1; index >= 0; index--) {
    if (index % RECORDS_BETWEEN_PAUSES === 0) await pause?.();
    const record = records[index]!;
    if (record.kind === 'release') closed.add(record.id);
    else if (record.kind === 'tier') tiers.set(record.account, record.tier);
    else if (record.kind === 'reservation') {
      if (closed.delete(record.id)) continue;
      booked.push(
        withKnownTier({ ...record, kind: 'request', outcome: UNSETTLED }, tiers.get(record.account)),
      );
    } else if (record.kind === 'request') {
      if (record.id !== undefined) closed.add(record.id);
      const tier = tierShownBy(record);
      if (tier) tiers.set(record.account, tier);
      booked.push(withKnownTier(record, tiers.get(record.account)));
    } else booked.push(record);
  }
  return withFreeTurns(booked.reverse());
}

/** A turn and a compression keep the price that was assumed at the time, so they follow their chat's last request. */
function withFreeTurns(records: LedgerRecord[]): LedgerRecord[] {
  const freeChats = new Set<string | undefined>();
  return records.map((record) => {
    if (record.kind === 'request') freeChats[record.free ? 'add' : 'delete'](record.chat);
    if (!freeChats.has(record.chat)) return record;
    if (record.kind === 'turn') return record.costUsd === 0 ? record : { ...record, costUsd: 0 };
    return record.kind === 'compression' ? { ...record, report: { ...record.report, costUsd: 0 } } : record;
  });
}

function withKnownTier(request: RecordOf<'request'>, tier: Tier | undefined): RecordOf<'request'> {
  if (!request.assumedPaid || !tier) return request;
  if (tier === 'paid') return { ...request, assumedPaid: undefined };
  const nothingAssumed = { assumedPaid: undefined, assumedPrice: undefined, heldUsd: undefined };
  return { ...request, ...nothingAssumed, free: true, costUsd: request.usage && 0 };
}
