import type { Ledger } from '../ports';
import { Allowance, type AllowanceOptions } from './allowance';
import { Billing, type BillingPorts } from './billing';
import { UsageLedger } from './usage-ledger';

/** The spending limits. No billable request leaves without a reservation from one of its allowances. */
export class Spending {
  readonly ledger: UsageLedger;
  readonly billing: Billing;

  constructor(private readonly ports: BillingPorts & { ledger: Ledger }) {
    this.ledger = new UsageLedger(ports.ledger, ports.clock, ports.log);
    this.billing = new Billing(ports, this.ledger);
  }

  /** Starts the allowance of one send. */
  allow(options: AllowanceOptions = {}): Allowance {
    const { clock, settings } = this.ports;
    return new Allowance({ ledger: this.ledger, billing: this.billing, clock, settings }, options);
  }
}
