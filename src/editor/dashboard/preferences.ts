import type * as vscode from 'vscode';
import { filterSchema, type FilterChoice } from '../../protocol/dashboard';

const FILTER_KEY = 'leeway.dashboard.filter';
const DISMISSED_KEY = 'leeway.dashboard.dismissed';
const DEFAULT_FILTER: FilterChoice = { days: 30, alertLevel: 'all', alertChats: 'all' };

/** Older dismissals are of chats long left, whose insights no longer fire. */
const MOST_DISMISSALS = 500;

/** What the dashboard remembers, for every workspace alike, as the ledger is. */
export class Preferences {
  constructor(private readonly state: vscode.Memento) {}

  get filter(): FilterChoice {
    return filterSchema.catch(DEFAULT_FILTER).parse(this.state.get(FILTER_KEY));
  }

  get dismissed(): string[] {
    return this.state.get(DISMISSED_KEY, []);
  }

  async changeFilter(change: Partial<FilterChoice>): Promise<void> {
    await this.state.update(FILTER_KEY, { ...this.filter, ...change });
  }

  async dismiss(id: string): Promise<void> {
    await this.state.update(DISMISSED_KEY, [...this.dismissed, id].slice(-MOST_DISMISSALS));
  }

  async restoreDismissed(): Promise<void> {
    await this.state.update(DISMISSED_KEY, []);
  }
}
