import * as l10n from '@vscode/l10n';
import type { ModelCatalogue } from '../models/catalogue';
import type { LearnedLimits } from '../models/learned-limits';
import type { ModelInfo } from '../types';
import type { ProgressReporter } from './call';

/** The models that one call may move to. Each is offered once, and a dearer one only with the user's consent. */
export class Fallbacks {
  private readonly left: Set<string>;

  constructor(
    private readonly chosen: string,
    configured: string[],
    private readonly catalogue: ModelCatalogue,
    private readonly learned: LearnedLimits,
    private readonly progress: ProgressReporter,
  ) {
    this.left = new Set(configured.filter((model) => model !== chosen));
  }

  async next(suits: (model: ModelInfo) => boolean = () => true): Promise<string | undefined> {
    for (const id of this.left) {
      const model = await this.catalogue.model(id);
      if (!suits(model)) continue;
      this.left.delete(id);
      if (!(await this.learned.about(id)).unavailable && (await this.isAllowed(model))) return id;
    }
    return undefined;
  }

  private async isAllowed(model: ModelInfo): Promise<boolean> {
    if (!(await this.catalogue.mayCostMore(model.id, this.chosen))) return true;
    const text = l10n.t('{0} cannot take this request. {1} can, but may cost more.', this.chosen, model.id);
    return (await this.progress.confirm({ kind: 'dearerModel', text })) !== 'no';
  }
}
