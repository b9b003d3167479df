import { AccountMemory } from '../models/account-memory';
import { ModelCatalogue } from '../models/catalogue';
import { LearnedLimits } from '../models/learned-limits';
import type { Ports, TokenizerPort } from '../ports';
import { Billing } from '../usage/billing';
import { UsageLedger } from '../usage/usage-ledger';
import { Pacer } from './pacer';
import type { Sender } from './send-attempt';

/** Joins what it takes to send through one model port, whose account the limits are learned for. */
export function createSender(
  ports: Pick<Ports, 'model' | 'ledger' | 'memory' | 'sharedMemory' | 'clock' | 'log' | 'settings'>,
  tokenizer: TokenizerPort,
): Sender {
  const { model: port, clock, log, settings } = ports;
  const accountId = async () => (await port.account())?.id ?? 'signed-out';
  const learned = new LearnedLimits(
    new AccountMemory('a learned limit', ports.memory, accountId, log),
    clock,
  );
  const ledger = new UsageLedger(ports.ledger, learned, accountId, clock, log);
  const tiers = new AccountMemory('the tier', ports.sharedMemory, accountId, log);
  const billing = new Billing(ports, tiers, ledger, learned);
  const settledTier = async () => (await billing.pricing()).tier;
  const catalogue = new ModelCatalogue(port, learned, clock, settings, settledTier);
  const pacer = new Pacer(learned, ledger, clock);
  return { port, tokenizer, catalogue, learned, ledger, billing, pacer, clock, log, settings };
}
