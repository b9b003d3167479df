import * as l10n from '@vscode/l10n';
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Tier } from '../../src/core/common';
import { describeCost } from './wording';

/** The account's tier, once it is settled. */
export const TierContext = createContext<Tier | undefined>(undefined);

/** A cost, which is called an assumption unless the account is known to be charged. */
export function Price({ usd }: { usd: number | undefined }) {
  const isAssumed = useContext(TierContext) !== 'paid' && usd;
  return <>{isAssumed ? l10n.t('{0} if billed', describeCost(usd)) : describeCost(usd)}</>;
}
