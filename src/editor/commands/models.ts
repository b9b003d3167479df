import * as vscode from 'vscode';
import type { Leeway } from '../../core';
import {
  formatShort,
  THINKING_LEVELS,
  type ModelInfo,
  type ThinkingLevel,
  type Tier,
} from '../../core/common';
import { withoutIcons } from '../common/plain-text';
import { MODEL_ID } from '../common/setting-rules';
import { readSettings, writeSetting } from '../common/settings';

type Choice = vscode.QuickPickItem & { value?: string };

export async function selectModel(leeway: Leeway): Promise<void> {
  const title = vscode.l10n.t('Select Model');
  const choice = await vscode.window.showQuickPick(modelChoices(leeway), {
    title,
    placeHolder: vscode.l10n.t('Prices are US dollars for a million tokens'),
    matchOnDescription: true,
  });
  if (!choice) return;
  const model =
    choice.value ??
    (await vscode.window.showInputBox({
      title,
      prompt: vscode.l10n.t('The id of a model that is not listed'),
      validateInput: (id) =>
        MODEL_ID.test(id.trim())
          ? undefined
          : vscode.l10n.t('A model id looks like {0}.', 'gemini-3.8-flash'),
    }));
  if (model) await writeSetting('model', model.trim());
}

async function modelChoices(leeway: Leeway): Promise<Choice[]> {
  const [models, tier] = await Promise.all([leeway.models(), leeway.tier()]);
  const choices = models.map((model) => ({
    label: withoutIcons(model.name),
    description: withoutIcons(model.id),
    detail: `${vscode.l10n.t('{0} window', formatShort(model.window))} · ${describePrice(model, tier)}`,
    value: model.id,
  }));
  return [...chosenFirst(choices, readSettings().model), { label: vscode.l10n.t('Another Model…') }];
}

function describePrice({ price }: ModelInfo, tier: Tier | undefined): string {
  if (!price) return vscode.l10n.t('price unknown');
  const [input, cached, output] = [dollars(price.input), dollars(price.cached), dollars(price.output)];
  const prices = vscode.l10n.t('{0} input, {1} cached, {2} output', input, cached, output);
  return tier === 'free' ? vscode.l10n.t('{0} on a paid tier', prices) : prices;
}

/** A price such as $0.075 would be misstated in whole cents. */
function dollars(price: number): string {
  return `$${price.toFixed(3).replace(/0$/, '')}`;
}

export async function selectThinkingLevel(): Promise<void> {
  const wording: Record<ThinkingLevel, [label: string, description: string]> = {
    default: [vscode.l10n.t('Default'), vscode.l10n.t('The model decides')],
    minimal: [vscode.l10n.t('Minimal'), vscode.l10n.t('The fastest and cheapest')],
    low: [vscode.l10n.t('Low'), vscode.l10n.t('For simple questions')],
    medium: [vscode.l10n.t('Medium'), vscode.l10n.t('For everyday work')],
    high: [vscode.l10n.t('High'), vscode.l10n.t('For hard problems')],
    xhigh: [vscode.l10n.t('Extra high'), vscode.l10n.t('For the hardest problems, on models that have it')],
  };
  const choices = THINKING_LEVELS.map((value) => ({
    label: wording[value][0],
    description: wording[value][1],
    value,
  }));
  const choice = await vscode.window.showQuickPick(chosenFirst(choices, readSettings().thinkingLevel), {
    title: vscode.l10n.t('Select Thinking Level'),
    placeHolder: vscode.l10n.t('Thinking is billed as output'),
  });
  if (choice) await writeSetting('thinkingLevel', choice.value);
}

/** The present value comes first, so that a stray Enter changes nothing. */
function chosenFirst(choices: Choice[], chosen: string): Choice[] {
  const separator = (label: string) => ({ label, kind: vscode.QuickPickItemKind.Separator });
  return [
    separator(vscode.l10n.t('current')),
    ...choices.filter((choice) => choice.value === chosen),
    separator(''),
    ...choices.filter((choice) => choice.value !== chosen),
  ];
}
