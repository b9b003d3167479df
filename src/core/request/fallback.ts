import type { ModelCatalogue } from '../models/catalogue';
import type { LearnedLimits } from '../models/learned-limits';
import type { ModelInfo } from '../types';

/** The models that one call may move to. Each is offered once, and a dearer one only with the user's consent. */
export class Fallbacks {
  private readonly left: Set<string>;

  constructor(
    private readonly chosen: string,
    configured: string[],
    private readonly catalogue: ModelCatalogue,
    private readonly learned: LearnedLimits,
    private readonly confirmDearer: (model: string) => Promise<boolean>,
  ) {
    this.left = new Set(configured.filter((model) => model !== chosen));
  }

  async next(suits: (model: ModelInfo) => boolean = () => true): Promise<string | undefined> {
    for (const id of this.left) {
      const model = await this.catalogue.model(id);
      if (!suits(model)) continue;
      this.left.delete(id);
      if ((await this.learned.about(id)).unavailable) continue;
      if (!(await this.catalogue.mayCostMore(id, this.chosen)) || (await this.confirmDearer(id))) return id;
    }
    return undefined;
  }
}
