import { describePlan } from '../context/plan-notices';
import type { Plan } from '../context/planner';
import type { ModelCatalogue } from '../models/catalogue';
import type { RawNotice } from '../types';
import type { UsageLedger } from '../usage/usage-ledger';
import { inEnglish } from '../util';

/** Tells what the plans of one send left out. Every retry is planned afresh, so each thing is told only once. */
export class PlanLog {
  private readonly told = new Set<string>();
  private recordedOverflow = false;

  constructor(
    private readonly chat: string | undefined,
    private readonly tell: (notice: RawNotice, cause?: string) => Promise<void>,
    private readonly catalogue: ModelCatalogue,
    private readonly ledger: UsageLedger,
  ) {}

  async report(plan: Plan): Promise<void> {
    const { notices, prevented } = describePlan(plan, await this.catalogue.audience());
    for (const { notice, cause } of notices) await this.tellOnce(notice, cause);
    if (!prevented || this.recordedOverflow) return;
    this.recordedOverflow = true;
    await this.ledger.record({ kind: 'overflow', chat: this.chat, how: 'prevented', ...prevented });
  }

  async tellOnce(notice: RawNotice, cause?: string): Promise<void> {
    const said = inEnglish([notice.text, notice.detail ?? '']);
    if (this.told.has(said)) return;
    this.told.add(said);
    await this.tell(notice, cause);
  }
}
