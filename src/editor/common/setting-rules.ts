import * as l10n from '@vscode/l10n';
import {
  DEFAULT_SETTINGS,
  STRATEGIES,
  THINKING_LEVELS,
  type AuthKind,
  type Price,
  type Settings,
} from '../../core/common';

/** The sign-in as the user's settings give it. What is missing may still come from the environment. */
export interface ConnectionSettings {
  auth?: AuthKind;
  project?: string;
  location?: string;
  baseUrl?: string;
}

export interface SettingProblem {
  /** Without the `leeway.` prefix. */
  setting: string;
  message: string;
}

export interface ParsedSettings {
  settings: Settings;
  readsGeminiCliUsage: boolean;
  /** Missing when any part is invalid, since a default could send the key somewhere that was not meant. */
  connection?: ConnectionSettings;
  problems: SettingProblem[];
}

/** Gives the user's value of a setting, or undefined when there is none. */
type Read = (setting: string) => unknown;

/** Settings are read at every start-up, so their rules are plain functions and zod loads later. */
interface Rule<T> {
  accepts: (value: unknown) => value is T;
  describeFault: (setting: string) => string;
}

export const MODEL_ID = /^[A-Za-z0-9][\w.@-]*$/;
export const PROJECT_ID = /^[a-z0-9][a-z0-9.:-]*$/;
export const LOCATION = /^[a-z][a-z0-9-]*$/;

const oneOf = <const T extends string>(values: readonly T[]): Rule<T> => ({
  accepts: (value): value is T => values.some((allowed) => allowed === value),
  describeFault: (setting) =>
    l10n.t('The setting leeway.{0} must be one of {1}.', setting, values.join(', ')),
});

const number = (
  holds: (value: number) => boolean,
  describeFault: (setting: string) => string,
): Rule<number> => ({
  accepts: (value): value is number => typeof value === 'number' && Number.isFinite(value) && holds(value),
  describeFault,
});

const text = (
  holds: (value: string) => boolean,
  describeFault: (setting: string) => string,
): Rule<string> => ({
  accepts: (value): value is string => typeof value === 'string' && holds(value),
  describeFault,
});

const between = (least: number, most: number) =>
  number(
    (value) => value >= least && value <= most,
    (setting) => l10n.t('The setting leeway.{0} must be a number from {1} to {2}.', setting, least, most),
  );

const wholeFrom = (least: number) =>
  number(
    (value) => Number.isSafeInteger(value) && value >= least,
    (setting) => l10n.t('The setting leeway.{0} must be a whole number of at least {1}.', setting, least),
  );

const modelId = () =>
  text(
    (value) => MODEL_ID.test(value),
    (setting) =>
      l10n.t('The setting leeway.{0} must be a model id, such as {1}.', setting, DEFAULT_SETTINGS.model),
  );

const dollars = () =>
  number(
    (value) => value >= 0,
    (setting) => l10n.t('The setting leeway.{0} must be a number of US dollars, 0 or more.', setting),
  );

const modelIds = (): Rule<string[]> => ({
  accepts: (value): value is string[] => Array.isArray(value) && value.every(modelId().accepts),
  describeFault: (setting) => l10n.t('The setting leeway.{0} must be a list of model ids.', setting),
});

const priceTable = (): Rule<Record<string, Price>> => ({
  accepts: (value): value is Record<string, Price> => isRecord(value) && Object.values(value).every(isPrice),
  describeFault: (setting) =>
    l10n.t(
      'The setting leeway.{0} must be an object that gives each model id its "input", "cached" and "output" price.',
      setting,
    ),
});

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function isPrice(value: unknown): boolean {
  if (!isRecord(value) || Object.keys(value).length !== 3) return false;
  return [value.input, value.cached, value.output].every(dollars().accepts);
}

/** Checks every setting. An invalid one is reported and replaced, and leaves the others as they are. */
export function parseSettings(read: Read): ParsedSettings {
  const problems: SettingProblem[] = [];
  const settings = parseChatSettings(read, problems);
  const onOrOff: Rule<boolean> = {
    accepts: (value) => typeof value === 'boolean',
    describeFault: (setting) => l10n.t('The setting leeway.{0} must be true or false.', setting),
  };
  const readsGeminiCliUsage =
    checker(read, problems, l10n.t('Leeway is using its default.'))('readGeminiCliUsage', onOrOff) ?? true;
  return { settings, readsGeminiCliUsage, connection: parseConnection(read, problems), problems };
}

/** Makes a function that gives a setting's valid value, or undefined. An emptied setting counts as unset. */
function checker(read: Read, problems: SettingProblem[], consequence: string) {
  return <T>(setting: string, rule: Rule<T>): T | undefined => {
    const value = read(setting);
    if (value === undefined || value === null || value === '') return undefined;
    if (rule.accepts(value)) return value;
    problems.push({ setting, message: `${rule.describeFault(setting)} ${consequence}` });
    return undefined;
  };
}

function parseChatSettings(read: Read, problems: SettingProblem[]): Settings {
  const valueOf = checker(read, problems, l10n.t('Leeway is using its default.'));
  const defaults = DEFAULT_SETTINGS;
  const threshold = (name: keyof Settings['thresholds']) =>
    valueOf(`thresholds.${name}`, between(1, 100)) ?? defaults.thresholds[name];
  const [info, warning, compress, critical] = [
    threshold('info'),
    threshold('warning'),
    threshold('compress'),
    threshold('critical'),
  ];
  const rising = info <= warning && warning <= critical;
  if (!rising) {
    const message = l10n.t(
      'The alert thresholds must rise from info to warning to critical, but are {0}, {1} and {2}. Leeway is using their defaults.',
      info,
      warning,
      critical,
    );
    problems.push({ setting: 'thresholds', message });
  }

  const maxContextTokens = valueOf('maxContextTokens', wholeFrom(1000));
  const tier = valueOf('tier', oneOf(['auto', 'free', 'paid']));
  const retries = number(
    (value) => Number.isInteger(value) && value >= 0 && value <= 10,
    (setting) => l10n.t('The setting leeway.{0} must be a whole number from {1} to {2}.', setting, 0, 10),
  );
  return {
    model: valueOf('model', modelId()) ?? defaults.model,
    thinkingLevel: valueOf('thinkingLevel', oneOf(THINKING_LEVELS)) ?? defaults.thinkingLevel,
    fallbackModels: valueOf('fallbackModels', modelIds()) ?? defaults.fallbackModels,
    summaryModel: valueOf('summaryModel', modelId()) ?? defaults.summaryModel,
    ...(maxContextTokens !== undefined && { maxContextTokens }),
    focusTokens: valueOf('focusTokens', wholeFrom(1000)) ?? defaults.focusTokens,
    thresholds: rising ? { info, warning, compress, critical } : { ...defaults.thresholds, compress },
    compression: {
      strategy: valueOf('compression.strategy', oneOf(STRATEGIES)) ?? defaults.compression.strategy,
      preserveRecent:
        valueOf('compression.preserveRecent', wholeFrom(0)) ?? defaults.compression.preserveRecent,
      summaryRatio:
        valueOf('compression.summaryRatio', between(0.01, 0.9)) ?? defaults.compression.summaryRatio,
    },
    retry: {
      maxRetries: valueOf('retry.maxRetries', retries) ?? defaults.retry.maxRetries,
      backoffMultiplier:
        valueOf('retry.backoffMultiplier', between(1, 10)) ?? defaults.retry.backoffMultiplier,
    },
    confirmAboveUsd: valueOf('confirmAboveUsd', dollars()) ?? defaults.confirmAboveUsd,
    dailyCapUsd: valueOf('dailyCapUsd', dollars()) ?? defaults.dailyCapUsd,
    ...(tier !== undefined && tier !== 'auto' && { tier }),
    prices: valueOf('prices', priceTable()) ?? defaults.prices,
  };
}

function parseConnection(read: Read, problems: SettingProblem[]): ConnectionSettings | undefined {
  const before = problems.length;
  const valueOf = checker(read, problems, l10n.t('Leeway sends nothing until it is mended.'));
  const connection = {
    auth: valueOf('auth', oneOf(['apiKey', 'google', 'vertex', 'vertexExpress'])),
    project: valueOf(
      'vertex.project',
      text(
        (value) => PROJECT_ID.test(value),
        (setting) =>
          l10n.t(
            'The setting leeway.{0} must be a Google Cloud project id, such as my-project-123.',
            setting,
          ),
      ),
    ),
    location: valueOf(
      'vertex.location',
      text(
        (value) => LOCATION.test(value),
        (setting) =>
          l10n.t('The setting leeway.{0} must be a location, such as global or us-central1.', setting),
      ),
    ),
    baseUrl: valueOf(
      'baseUrl',
      text(
        (value) => /^\s*https?:\/\//i.test(value) && URL.canParse(value),
        (setting) =>
          l10n.t('The setting leeway.{0} must be an address that starts with https:// or http://.', setting),
      ),
    ),
  };
  return problems.length === before ? connection : undefined;
}
