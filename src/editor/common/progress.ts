import * as vscode from 'vscode';

/**
 * Quick work shows no notification. It would only flash, and the editor hides those that follow too many at once,
 * which may be the one with the result.
 */
export const QUICK_MS = 400;

/** Runs a task that the user can cancel from a notification. Undefined if they do. */
export async function withCancellableProgress<T>(
  title: string,
  task: (signal: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  const abort = new AbortController();
  const work = task(abort.signal);
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  const showProgress = () =>
    vscode.window.withProgress(options, (_progress, token) => {
      token.onCancellationRequested(() => abort.abort());
      return Promise.allSettled([work]);
    });
  const timer = setTimeout(() => void showProgress(), QUICK_MS);
  try {
    const result = await work;
    return abort.signal.aborted ? undefined : result;
  } catch (error) {
    if (!abort.signal.aborted) throw error;
    return undefined;
  } finally {
    clearTimeout(timer);
  }
}
