import * as vscode from 'vscode';
import type { Leeway } from '../../core';
import {
  describeBudget,
  formatCount,
  messageOf,
  type Budget,
  type Logger,
  type ModelInfo,
} from '../../core/common';
import type { Accounts } from '../common/accounts';
import type { Lazy } from '../common/lazy';
import { type Kept, Remembered } from '../common/remembered';
import { onDidChangeSettings } from '../common/settings';

/** For a model whose output limit is unknown. Leeway only reports it, and sets no limit by it. */
const ASSUMED_OUTPUT_TOKENS = 8192;

/** Chat's picker hides a model that lacks `isUserSelectable`, which the stable API does not declare. */
type Offered = vscode.LanguageModelChatInformation & { isUserSelectable: true };

/** The models on offer to the rest of the editor, announced again whenever one of their budgets changes. */
export class ModelList implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly remembered: Remembered<Offered[]>;
  private readonly subscriptions: vscode.Disposable[];
  private announced = '[]';
  private expiry: NodeJS.Timeout | undefined;

  readonly onDidChange = this.changed.event;

  constructor(
    private readonly core: Lazy<Leeway>,
    private readonly accounts: Pick<Accounts, 'connect' | 'onDidChange'>,
    state: vscode.Memento,
    private readonly log: Logger,
  ) {
    const refresh = () => this.refresh();
    this.remembered = new Remembered(state, 'leeway.models', accounts);
    this.subscriptions = [this.changed, accounts.onDidChange(refresh), onDidChangeSettings(refresh)];
    core.onStart((leeway) => {
      this.subscriptions.push({ dispose: leeway.onRecord(({ kind }) => kind === 'request' && refresh()) });
      refresh();
    });
  }

  /** Empty while signed out. The editor asks at every start-up, which the last list answers if it still holds. */
  async list(): Promise<Offered[]> {
    if (!(await this.accounts.connect())) return [];
    const remembered = this.core.started ? undefined : await this.remembered.get();
    const { value, expiresAt } = remembered ?? (await this.remembered.set(() => this.ask()));
    clearTimeout(this.expiry);
    if (expiresAt !== undefined) {
      this.expiry = setTimeout(() => this.refresh(), Math.max(0, expiresAt - Date.now()) + 1000);
    }
    return value;
  }

  refresh(): void {
    this.list().then(
      (models) => {
        const offered = JSON.stringify(models);
        if (offered === this.announced) return;
        this.announced = offered;
        this.changed.fire();
      },
      (error) => this.log.warn(`Could not list the models: ${messageOf(error)}`),
    );
  }

  dispose(): void {
    clearTimeout(this.expiry);
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private async ask(): Promise<Kept<Offered[]>> {
    const leeway = await this.core.get();
    const models = await leeway.models();
    const budgets = await Promise.all(models.map(({ id }) => leeway.budget(id)));
    const value = models.map((model, index) => offer(model, budgets[index]!));
    const expiries = budgets.flatMap(({ expiresAt }) => expiresAt ?? []);
    const expiresAt = expiries.length > 0 ? Math.min(...expiries) : undefined;
    return { value, expiresAt };
  }
}

function offer(model: ModelInfo, budget: Budget): Offered {
  return {
    id: model.id,
    name: model.name,
    family: model.id,
    version: model.id,
    detail: 'Leeway',
    tooltip: vscode.l10n.t('Takes {0} tokens: {1}.', formatCount(budget.tokens), describeBudget(budget)),
    maxInputTokens: budget.tokens,
    maxOutputTokens: model.maxOutput ?? ASSUMED_OUTPUT_TOKENS,
    capabilities: { imageInput: true, toolCalling: true },
    isUserSelectable: true,
  };
}
