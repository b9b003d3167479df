import type { Clock, ListedModel, ModelPort } from '../ports';
import type { ModelInfo, Price } from '../types';
import { PRICED_MODELS, priceOf } from './prices';

const GEMINI_WINDOW = 1_048_576;
const LIST_LIFETIME_MS = 3_600_000;
const FAILED_LIST_LIFETIME_MS = 60_000;

/** Stands behind the API's list, which Vertex AI gives without limits. */
const BUNDLED: ListedModel[] = [
  ...PRICED_MODELS.map((id) => ({
    id,
    window: GEMINI_WINDOW,
    maxOutput: /carbon|argon/.test(id) ? 32_768 : 65_536,
  })),
  { id: 'gemma-4-31b-it', window: 262_144, maxOutput: 32_768 },
];

/** Gemini 4 takes input, thinking and output from one window, and so may any model that we do not know. */
export function sharesWindow(model: string): boolean {
  return !/^gemini-[1-3][.-]/.test(model);
}

/** From 3.5 on, a signature that is sent back brings its thoughts back as input tokens. */
export function replaysThoughts(model: string): boolean {
  return !/^gemini-([12][.-]|3-|3\.[0-4]-)/.test(model);
}

function nameOf(id: string): string {
  return id.replaceAll('-', ' ').replace(/\b[a-z]/g, (letter) => letter.toUpperCase());
}

function describe(listed: ListedModel, prices: Record<string, Price>): ModelInfo {
  const bundled = BUNDLED.find(({ id }) => id === listed.id);
  return {
    id: listed.id,
    name: listed.name ?? nameOf(listed.id),
    window: listed.window ?? bundled?.window ?? GEMINI_WINDOW,
    maxOutput: listed.maxOutput ?? bundled?.maxOutput,
    price: priceOf(listed.id, 0, prices),
  };
}

/** A model as the bundled table alone knows it. */
export function bundledModel(id: string): ModelInfo {
  return describe({ id }, {});
}

/** The models and their limits: the API's list over the bundled table. */
export class Catalogue {
  private list?: { account: string; models: Promise<ListedModel[]>; staleAt: number };

  constructor(
    private readonly port: ModelPort,
    private readonly clock: Clock,
  ) {}

  async models(account: string | undefined, prices: Record<string, Price>): Promise<ModelInfo[]> {
    const listed = await this.listed(account);
    return (listed.length > 0 ? listed : BUNDLED).map((model) => describe(model, prices));
  }

  async model(id: string, account: string | undefined, prices: Record<string, Price>): Promise<ModelInfo> {
    const listed = await this.listed(account);
    return describe(listed.find((model) => model.id === id) ?? { id }, prices);
  }

  /** Only the first use waits for the network; a stale list serves while the next one is fetched. */
  private async listed(account: string | undefined): Promise<ListedModel[]> {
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
