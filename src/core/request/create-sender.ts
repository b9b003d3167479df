import { ModelCatalogue } from '../models/catalogue';
import { LearnedLimits } from '../models/learned-limits';
import type { Ports, TokenizerPort } from '../ports';
import { UsageHistory } from '../usage/usage-history';
import { Pacer } from './pacer';
import type { Sender } from './send-attempt';

/** Joins what it takes to send through one model port, whose account the limits are learned for. */
export function createSender(
  ports: Pick<Ports, 'model' | 'ledger' | 'memory' | 'clock' | 'log' | 'settings'>,
  tokenizer: TokenizerPort,
): Sender {
  const { model: port, clock, log, settings } = ports;
  const accountId = async () => (await port.account())?.id ?? 'signed-out';
  const learned = new LearnedLimits(accountId, ports.memory, clock, log);
  const catalogue = new ModelCatalogue(port, learned, clock, settings);
  const ledger = new UsageHistory(ports.ledger, learned, accountId, clock, log);
  const pacer = new Pacer(learned, ledger, clock);
  return { port, tokenizer, catalogue, learned, ledger, pacer, clock, log, settings };
}
