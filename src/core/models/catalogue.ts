import type { Account, Clock, ListedModel, ModelPort } from '../ports';
import type { ModelInfo, Price, Settings, Tier } from '../types';
import { BUNDLED_MODELS, describeModel } from './bundled-models';
import type { LearnedLimits } from './learned-limits';
import { limitsOf, type Limits } from './limits';
import { priceOf } from './prices';

const LIST_LIFETIME_MS = 3_600_000;
const FAILED_LIST_LIFETIME_MS = 60_000;

/** The models of the account in use, with their limits and prices. */
export class ModelCatalogue {
  private list?: { account: string; models: Promise<ListedModel[]>; staleAt: number };

  constructor(
    private readonly port: Pick<ModelPort, 'account' | 'listModels'>,
    private readonly learned: LearnedLimits,
    private readonly clock: Clock,
    private readonly settings: () => Settings,
    private readonly settledTier: () => Promise<Tier | undefined>,
  ) {}

  async models(): Promise<ModelInfo[]> {
    const listed = await this.listed();
    return Promise.all((listed.length > 0 ? listed : BUNDLED_MODELS).map((model) => this.describe(model)));
  }

  async model(id: string): Promise<ModelInfo> {
    return this.describe(await this.find(id));
  }

  async limits(id: string): Promise<Limits> {
    const vertex = (await this.port.account())?.auth.startsWith('vertex');
    return limitsOf(
      describeModel(await this.find(id)),
      await this.learned.about(id),
      this.settings().maxContextTokens,
      vertex,
    );
  }

  /** The likely tier, for advice and for sparing a small quota. Costs go by the settled one alone. */
  async tier(): Promise<Tier | undefined> {
    return (await this.settledTier()) ?? this.learned.tier();
  }

  /** The facts that advice on a failure or a limit depends on. */
  async audience(): Promise<Partial<Pick<Account, 'auth' | 'project'>> & { tier?: Tier }> {
    const account = await this.port.account();
    return { auth: account?.auth, project: account?.project, tier: await this.tier() };
  }

  /**
   * Moving to a model with an unknown price may cost more. Moving away from one is taken not to, since a retired
   * model has no price and would otherwise have no fallback.
   */
  async mayCostMore(model: string, than: string): Promise<boolean> {
    if (model === than) return false;
    const [price, present] = await Promise.all([model, than].map((id) => this.priceOf(id)));
    if (!present || (await this.settledTier()) === 'free') return false;
    return !price || price.input > present.input || price.output > present.output;
  }

  /** The limits of the model that would answer now: the chosen one or, while that cannot, a fallback that is no dearer. */
  async nextLimits(): Promise<Limits> {
    const { model, fallbackModels } = this.settings();
    for (const id of [model, ...fallbackModels]) {
      if (!(await this.learned.about(id)).unavailable && !(await this.mayCostMore(id, model)))
        return this.limits(id);
    }
    return this.limits(model);
  }

  private async find(id: string): Promise<ListedModel> {
    return (await this.listed()).find((model) => model.id === id) ?? { id };
  }

  private async describe(listed: ListedModel): Promise<ModelInfo> {
    return { ...describeModel(listed), price: await this.priceOf(listed.id) };
  }

  private async priceOf(id: string): Promise<Price | undefined> {
    return priceOf(id, 0, this.settings().prices, await this.learned.aliases());
  }

  /** Only the first use waits for the network; a stale list serves while the next one is fetched. */
  private async listed(): Promise<ListedModel[]> {
    const account = (await this.port.account())?.id;
    if (account === undefined) return [];
    const known = this.list?.account === account ? this.list : undefined;
    if (known && this.clock.now() < known.staleAt) return known.models;

    const fetching = this.port.listModels();
    const list = { account, models: known?.models ?? fetching, staleAt: Infinity };
    this.list = list;
    void fetching.then((models) => {
      list.staleAt = this.clock.now() + (models.length > 0 ? LIST_LIFETIME_MS : FAILED_LIST_LIFETIME_MS);
      if (models.length > 0) list.models = fetching;
    });
    return list.models;
  }
}
