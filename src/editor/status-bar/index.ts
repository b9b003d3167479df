import * as vscode from 'vscode';
import { bundledModel, limitsOf } from '../../core/common';
import type { CurrentChat } from '../chat/current-chat';
import { turnsLeft } from '../dashboard/monitors';
import type { LazyServices } from '../lazy-services';
import type { ModelList } from '../provider/model-list';
import { Remembered } from '../common/remembered';
import { onDidChangeSettings, readSettings } from '../common/settings';
import { showError } from '../common/show-error';
import { MeterItem } from './meter-item';
import { asLastMeasured, type MeterView, viewOfMeter, viewOfNoChat } from '../common/meter-view';

/** The meter follows the chat once that has started. Until then it shows what it showed last. */
export function registerStatusBar(
  { chat, terminals, context, accounts, log }: LazyServices,
  models: ModelList,
): vscode.Disposable {
  const item = new MeterItem();
  const last = new Remembered<MeterView>(context.workspaceState, 'leeway.meter', accounts);

  async function restingView(): Promise<MeterView | undefined> {
    if (!last.wasEverSet) return viewOfNoChat(await budgetOf(models));
    const view = (await last.get())?.value;
    return view && asLastMeasured(view);
  }

  async function showAtRest(): Promise<void> {
    if (chat.started) return;
    const view = await restingView();
    if (!view) await chat.get();
    else if (!chat.started) item.show(view);
  }

  const rest = () => void showAtRest().catch((error: unknown) => showError(error, log));
  chat.onStart(({ current }) => context.subscriptions.push(follow(current, item, last)));
  terminals.onStart((started) => started.onDidChange(() => item.showAgent(started.meterView())));
  item.show(viewOfMeter(undefined));
  return vscode.Disposable.from(
    item,
    accounts.onDidChange(rest),
    models.onDidChange(rest),
    onDidChangeSettings(rest),
  );
}

async function budgetOf(models: ModelList): Promise<number> {
  const offers = await models.list().catch(() => []);
  const { model, maxContextTokens } = readSettings();
  return (
    offers.find(({ id }) => id === model)?.maxInputTokens ??
    limitsOf(bundledModel(model), { quotas: [] }, maxContextTokens).budget.tokens
  );
}

function follow(current: CurrentChat, item: MeterItem, last: Remembered<MeterView>): vscode.Disposable {
  const update = () => {
    const { meter, session, reading } = current;
    const view = viewOfMeter(meter, meter && turnsLeft(session, meter), reading);
    item.show(view);
    // A figure from the middle of a send, or for a fallback model, would be wrong by the next start-up.
    const isSettled = session.activity.kind === 'idle' && meter?.model === readSettings().model;
    void last.set(() => ({ value: view, expiresAt: isSettled ? meter.budget.expiresAt : 0 }));
  };
  return vscode.Disposable.from(
    current.onDidMeasure(update),
    current.onDidChange(() => current.meter && update()),
    current.onChatEvent((event) => {
      if (event.kind !== 'activity') return;
      // A terminal stays the active one while it is hidden, so the meter follows whichever was used last.
      item.showAgent(undefined);
      update();
    }),
    current.onDidChangeSession(update),
  );
}
