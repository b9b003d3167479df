export const STRATEGIES = ['auto', 'recent-first', 'summary', 'chunk-and-summarize', 'relevance'] as const;
export type StrategyName = (typeof STRATEGIES)[number];

export const THINKING_LEVELS = ['default', 'minimal', 'low', 'medium', 'high', 'xhigh'] as const;
export type ThinkingLevel = (typeof THINKING_LEVELS)[number];

export type Tier = 'free' | 'paid';

/** US dollars for a million tokens. Thinking is billed as output. */
export interface Price {
  input: number;
  cached: number;
  output: number;
}

/** Percentages of the budget. */
export interface Thresholds {
  info: number;
  warning: number;
  compress: number;
  critical: number;
}

export interface Settings {
  model: string;
  thinkingLevel: ThinkingLevel;
  fallbackModels: string[];
  summaryModel: string;
  maxContextTokens?: number;
  focusTokens: number;
  thresholds: Thresholds;
  compression: {
    strategy: StrategyName;
    /** How many of the newest messages a compression keeps before anything else, as far as they fit. */
    preserveRecent: number;
    /** The share of the compressed size that a summary may take. */
    summaryRatio: number;
  };
  retry: { maxRetries: number; backoffMultiplier: number };
  confirmAboveUsd: number;
  dailyCapUsd: number;
  /** Left unset, the tier is learned from the server's replies. */
  tier?: Tier;
  /** The user's own prices by model id, over the bundled table. */
  prices: Record<string, Price>;
}

export const DEFAULT_SETTINGS: Settings = {
  model: 'gemini-3.8-flash',
  thinkingLevel: 'default',
  fallbackModels: ['gemini-3.5-flash-lite'],
  summaryModel: 'gemini-3.5-flash-lite',
  focusTokens: 100_000,
  thresholds: { info: 50, warning: 70, compress: 80, critical: 90 },
  compression: { strategy: 'auto', preserveRecent: 6, summaryRatio: 0.2 },
  retry: { maxRetries: 3, backoffMultiplier: 2 },
  confirmAboveUsd: 1,
  dailyCapUsd: 10,
  prices: {},
};
