import * as vscode from 'vscode';
import type { ModelInfo } from '../../core/budget/meter';
import { messageOf } from '../../core/errors';
import { formatCount } from '../../core/format';
import type { Leeway } from '../../core/leeway';
import { describeBudget } from '../../core/monitor/describe';
import type { Logger } from '../../core/ports/system';

/** For a model whose output limit is unknown. Leeway only reports it, and sets no limit by it. */
const ASSUMED_OUTPUT_TOKENS = 8192;

/** Chat's picker hides a model that lacks `isUserSelectable`, which the stable API does not declare. */
type Offered = vscode.LanguageModelChatInformation & { isUserSelectable: true };

/** The models on offer to the rest of the editor, announced again whenever one of their budgets changes. */
export class ModelList implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  private announced = '[]';
  private expiry: NodeJS.Timeout | undefined;

  readonly onDidChange = this.changed.event;

  constructor(
    private readonly leeway: Leeway,
    private readonly log: Logger,
  ) {}

  /** Empty while signed out. */
  async list(): Promise<Offered[]> {
    const models = (await this.leeway.account()) ? await this.leeway.models() : [];
    const offers = await Promise.all(models.map((model) => this.offer(model)));
    const nextExpiry = Math.min(...offers.map(({ expiresAt }) => expiresAt ?? Infinity));
    clearTimeout(this.expiry);
    if (nextExpiry < Infinity) {
      this.expiry = setTimeout(() => this.refresh(), Math.max(0, nextExpiry - Date.now()) + 1000);
    }
    return offers.map(({ information }) => information);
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
    this.changed.dispose();
  }

  private async offer(model: ModelInfo): Promise<{ information: Offered; expiresAt?: number }> {
    const budget = await this.leeway.budget(model.id);
    const information: Offered = {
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
    return { information, expiresAt: budget.expiresAt };
  }
}
